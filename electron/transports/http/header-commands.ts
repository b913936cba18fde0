// Headers whose values a command prints, such as a short-lived token.
import { DEFAULTS } from '../../../shared/defaults.ts';
import { type HeaderList, MASKED, type Timeline } from '../../../shared/entries.ts';
import { asFailure, cancelled, Failure } from '../../../shared/failure.ts';
import { formatDuration, formatSize } from '../../../shared/format.ts';
import { isRecord, tryParseJson } from '../../../shared/json.ts';
import { type HeaderCommand, headerFault, type HttpOptions, stdioOptions } from '../../../shared/options.ts';
import { unlessAborted, withDeadline } from '../../base/waiting.ts';
import type { Machine } from '../../environment/machine.ts';
import { compilePolicy } from '../../environment/policy.ts';
import { prepareLaunch } from '../../process/launch.ts';
import { startProcess } from '../../process/launcher.ts';
import { findSecrets, type NamedSecret } from '../../secrets/secret-rules.ts';
import { readText } from './reading.ts';

const LARGEST_OUTPUT = 65_536;

const printedIn = (output: string, name: string): unknown => (name === '' ? tryParseJson(output) : { [name]: output });

function secretsIn(output: string, name: string): Pick<NamedSecret, 'name' | 'value'>[] {
  const printed = printedIn(output, name);
  return Object.entries(isRecord(printed) ? printed : {}).flatMap(([header, value]) =>
    typeof value === 'string' && value !== '' && value.search(MASKED) === -1
      ? // As a credential, so that `Bearer X` makes X known.
        [...findSecrets('token', value), { value }].map((found) => ({ name: header, value: found.value }))
      : [],
  );
}

/** The complaints never repeat the output, which is a secret. */
function headersIn(output: string, name: string): HeaderList {
  if (output === '') throw new Error('It printed nothing.');
  if (output.search(MASKED) !== -1) throw new Error('What it printed is a placeholder, and not the value.');
  const printed = printedIn(output, name);
  if (!isRecord(printed) || !Object.values(printed).every((value) => typeof value === 'string'))
    throw new Error('It has no header name, so it must print a JSON object of names and text values.');
  const headers = Object.entries(printed as Record<string, string>);
  if (headers.some((header) => headerFault(...header)))
    throw new Error('It printed a line break or another character that headers cannot carry.');
  return headers;
}

export class HeaderCommands {
  private latest: Promise<HeaderList> | undefined;
  private readonly lifetime = new AbortController();

  constructor(
    private readonly options: HttpOptions,
    private readonly timeline: Pick<Timeline, 'report'>,
    private readonly machine: Machine,
  ) {}

  /** The commands run at the first call, and again after a failure or `expire`. */
  current(): Promise<HeaderList> {
    return (this.latest ??= this.runAll().catch((error: unknown) => {
      this.latest = undefined;
      throw error;
    }));
  }

  /** Takes what `current` gave, so that requests that were refused together share one new run. */
  expire(refused: Promise<HeaderList>): void {
    if (this.latest === refused) this.latest = undefined;
  }

  async close(): Promise<void> {
    this.lifetime.abort(cancelled());
    await this.latest?.catch(() => {});
  }

  private async runAll(): Promise<HeaderList> {
    const headers: HeaderList = [];
    for (const command of this.options.headerCommands) headers.push(...(await this.run(command)));
    return headers;
  }

  private async run({ name, words }: HeaderCommand): Promise<HeaderList> {
    try {
      const { output, failure } = await this.outcomeOf(words);
      // Also after a failure, whose stderr may repeat the output, as under `set -x`.
      this.timeline.report({ kind: 'secrets', secrets: secretsIn(output, name) });
      if (failure) throw failure;
      return headersIn(output, name);
    } catch (error) {
      const { code, message, details } = asFailure(error);
      if (code === 'cancelled') throw error;
      throw new Failure('spawn', `The header command${name && ` for ${name}`} failed. ${message}`, {
        hint: 'Try it in a terminal. It cannot ask for input here, so sign in to its tool first.',
        ...details,
      });
    } finally {
      // Only now, since the command may spell out what it prints.
      const text = `Run for ${name || 'headers'}.`;
      this.timeline.report({ kind: 'event', title: 'header command', text, command: words });
    }
  }

  private async outcomeOf([command, ...args]: string[]): Promise<{ output: string; failure?: Failure }> {
    const { options, machine, lifetime } = this;
    lifetime.signal.throwIfAborted();
    const settings = { command, arguments: args, workingDirectory: options.workingDirectory };
    // One helper that was written for Claude Code may serve several servers, and tells them apart by these.
    const named = [
      { name: 'CLAUDE_CODE_MCP_SERVER_NAME', value: options.name ?? '' },
      { name: 'CLAUDE_CODE_MCP_SERVER_URL', value: options.endpoint },
    ];
    const launch = prepareLaunch(
      stdioOptions.parse({ ...settings, ...compilePolicy('inherit', named, machine) }),
      machine,
    );
    const child = await startProcess(launch, machine);
    child.stdin.end();
    const limit = options.connectionTimeout || DEFAULTS.connectionTimeout;
    const late = (): Failure =>
      new Failure('timeout', `It did not finish within the connectionTimeout of ${formatDuration(limit)}.`);
    const long = (): Error => new Error(`It printed more than ${formatSize(LARGEST_OUTPUT)}.`);
    const finished = Promise.all([
      readText(child.stdout, LARGEST_OUTPUT, long),
      readText(child.stderr, LARGEST_OUTPUT, long),
      child.exited,
    ]);
    const [output, evidence, { code, signal }] = await withDeadline(limit, lifetime.signal, late, (deadline) =>
      unlessAborted(finished, deadline),
    ).finally(() => child.end(0));
    const ending = signal ? `It was ended by ${signal}.` : `It exited with code ${code}.`;
    return { output: output.trim(), failure: code === 0 ? undefined : new Failure('spawn', ending, { evidence }) };
  }
}
