// Turns what a stdio tap sees into capture entries.
import { StringDecoder } from 'node:string_decoder';
import { DEFAULTS } from '../../shared/defaults.ts';
import { noteEvent, placeholderFor, type Timeline, warn } from '../../shared/entries.ts';
import { toProblem } from '../../shared/failure.ts';
import type { Masker } from '../secrets/masker.ts';
import { resolveExecutable } from '../environment/executable.ts';
import { VariableMap } from '../environment/machine.ts';
import {
  findInArgument,
  findInCommand,
  type Finding,
  type NamedSecret,
  replaceFindings,
} from '../secrets/secret-rules.ts';
import { secretsInVariable } from '../environment/variable-rules.ts';
import { isUnfilled } from '../hosts/configs/templates.ts';
import { containerOf, valuesSetIn } from '../environment/container.ts';
import { currentMachine } from '../environment/machine.ts';
import { secretsOfProfile, secretsOfVariables } from '../storage/profile-texts.ts';
import { newProfile } from '../storage/profile-store.ts';
import type { LaunchPolicy } from '../../shared/sandbox-policy.ts';
import { LineSplitter } from '../base/line-splitter.ts';
import { Confinement } from '../connections/confinement.ts';
import type { Launcher } from '../process/launcher.ts';
import { StderrReader } from '../transports/stdio/stderr-reader.ts';
import { StdoutReader } from '../transports/stdio/stdout-reader.ts';
import { parseMessages } from '../transports/transport.ts';
import { utf8Check } from '../transports/utf8-check.ts';
import { TapCapture, type TapPlace } from './tap-capture.ts';
import { TAP_LAUNCH, type TappedLaunch } from './tap-files.ts';
import type { Channel, Ending, StdioLaunch, StdioObserver } from './tap-stdio.ts';

export interface StdioRecord extends StdioObserver {
  ended(ending: Ending): void;
  /** Starts the server in the sandbox, if it has a policy. */
  confined: Launcher | undefined;
}

export type TapLabels = Pick<TappedLaunch, 'name' | 'host' | 'entry'>;

/** Where the system looks for a command when there is no PATH. */
export const PATH_WHEN_UNSET = '/usr/bin:/bin';

export function executableOf({ command, cwd, variables }: StdioLaunch, platform = process.platform): string {
  const machine = { platform, cwd, variables: { PATH: PATH_WHEN_UNSET } };
  return resolveExecutable(command, VariableMap.from(variables, platform), cwd, machine);
}

const pairsOf = ({ variables }: StdioLaunch): [string, string][] => [...VariableMap.from(variables, process.platform)];

/** Secrets are replaced by position first, since a short one is not masked by value. */
export function maskLaunch(launch: StdioLaunch, masker: Masker): Omit<TappedLaunch, keyof TapLabels> {
  const hide = (name: string, text: string, findings: Finding[]): string =>
    masker.mask(
      replaceFindings(
        text,
        findings.filter(({ value }) => !isUnfilled(value)),
        (secret) => placeholderFor(masker.nameOf(secret) ?? name),
      ),
    );
  let executable: string | null;
  try {
    executable = masker.mask(executableOf(launch));
  } catch {
    executable = null;
  }
  return {
    command: hide('command', launch.command, findInCommand(launch.command)),
    arguments: launch.arguments.map((word, index) => {
      const { name, findings } = findInArgument(word, launch.arguments[index - 1]);
      return hide(name, word, findings);
    }),
    executable,
    cwd: masker.mask(launch.cwd),
    environment: Object.fromEntries(
      pairsOf(launch)
        .toSorted(([a], [b]) => (a < b ? -1 : 1))
        .map(([name, value]) => [name, hide(name, value, secretsInVariable(name, value, undefined))]),
    ),
  };
}

function secretsOfLaunch(launch: StdioLaunch): NamedSecret[] {
  const words = newProfile({ transport: 'stdio', command: launch.command, arguments: launch.arguments });
  const container = containerOf([launch.command, ...launch.arguments], { ...currentMachine(), cwd: launch.cwd });
  return [...secretsOfVariables([...pairsOf(launch), ...valuesSetIn(container)]), ...secretsOfProfile(words)].filter(
    ({ value }) => !isUnfilled(value),
  );
}

function describeEnding(ending: Ending, launch: StdioLaunch): string {
  if (!('error' in ending))
    return ending.signal ? `The server was ended by ${ending.signal}.` : `The server exited with code ${ending.code}.`;
  try {
    executableOf(launch);
    return `The server could not be started: ${ending.error.message}`;
  } catch (error) {
    const { message, evidence } = toProblem(error, String);
    return [message, evidence].filter(Boolean).join('\n');
  }
}

export async function recordStdio(
  launch: StdioLaunch,
  labels: TapLabels,
  place: TapPlace,
  masker: Masker,
  policy?: LaunchPolicy,
): Promise<StdioRecord> {
  masker.learn(secretsOfLaunch(launch));
  const capture = await TapCapture.open(place, masker);
  const guarded: Timeline = {
    message: () => 0,
    report(report) {
      capture.record(() => capture.timeline.report(report));
      return 0;
    },
  };
  const confinement = policy && new Confinement(policy, guarded, masker);
  const timeline: Timeline = {
    report: (report) => capture.timeline.report(report),
    message(message) {
      confinement?.noteMessage(message);
      return capture.timeline.message(message);
    },
  };
  const described: TappedLaunch = { ...labels, ...maskLaunch(launch, masker) };
  noteEvent(timeline, TAP_LAUNCH, JSON.stringify(described, null, 2));

  const tooLong = (): never => {
    throw new Error('A message was too large to record.');
  };
  const fromHost = (line: string): void => {
    const messages = parseMessages(line);
    for (const { text, value, batched } of messages)
      timeline.message({ dir: 'out', text, value, note: batched ? 'batched' : undefined });
    if (messages.length === 0 && line.trim() !== '') warn(timeline, 'stray input', line);
  };
  const hostLines = new LineSplitter(fromHost, DEFAULTS.maxMessageSize, tooLong);
  const unheard = { received() {}, lost() {}, closed() {} };
  const readers: Record<Channel, { push(text: string): void; end(): void }> = {
    stdin: { push: (text) => hostLines.push(text), end: () => fromHost(hostLines.take()) },
    stdout: new StdoutReader(timeline, unheard, DEFAULTS.maxMessageSize, tooLong),
    stderr: new StderrReader(timeline, undefined),
  };
  const decoders = { stdin: new StringDecoder(), stdout: new StringDecoder(), stderr: new StringDecoder() };
  const checks = { stdin: utf8Check(timeline, undefined, 'host'), stdout: utf8Check(timeline) };
  return {
    confined:
      confinement && ((start, machine) => confinement.launch({ ...start, executable: executableOf(launch) }, machine)),
    bytes: (channel, chunk) =>
      capture.record(() => {
        if (channel !== 'stderr') checks[channel](chunk);
        readers[channel].push(decoders[channel].write(chunk));
      }),
    note: (title, text) => capture.record(() => noteEvent(timeline, title, text)),
    ended(ending) {
      capture.record(() => Object.values(readers).forEach((reader) => reader.end()));
      capture.finish(describeEnding(ending, launch), 'error' in ending || ending.code ? 'error' : undefined);
    },
  };
}
