// --reload for call, run and check: the whole command again after each save.
import { EventEmitter } from 'node:events';
import { dirname, resolve } from 'node:path';
import { asFailure, isRefusal } from '../../shared/failure.ts';
import { plural } from '../../shared/format.ts';
import { JsonNode } from '../../shared/json.ts';
import type { Profile } from '../../shared/profile.ts';
import { deferred } from '../base/waiting.ts';
import { changesBetweenAnswers, rowOf } from '../capture/answer-changes.ts';
import { comparableAnswer } from '../capture/comparable-answer.ts';
import { planLaunch } from '../connections/launch-plan.ts';
import { currentMachine } from '../environment/machine.ts';
import type { BuildPlace } from '../reload/build.ts';
import type { Sources } from '../reload/project.ts';
import { type Cause, ReloadLoop } from '../reload/reload-loop.ts';
import { usageError } from './grammar/command.ts';
import { onInterrupt, takeInterruptsFrom } from './interruption.ts';
import { type Context, type Round, TargetServer } from './planning.ts';
import { jsonFlag } from './printing.ts';
import { notesOn, sourcesFor } from './reload-sources.ts';
import { namesTarget } from './target.ts';
import { EXIT } from './terminal.ts';

const MOST_SHOWN_CHANGES = 10;
/** A file's time comes from a clock that lags ours by up to this much. */
const FILE_CLOCK_LAG = 10;
/** After a save, how long the old server has to hear that its call is cancelled, and to exit. */
const EXIT_PATIENCE = 1200;

async function profilesOfScript(path: string | undefined): Promise<Profile[]> {
  if (path === undefined) throw usageError('run --reload takes a SCRIPT.');
  const { parseScript, readScriptText } = await import('../scripts/script-file.ts');
  const { profileOfServer } = await import('../scripts/script-plans.ts');
  const { servers } = parseScript(readScriptText(path), path);
  return Object.entries(servers).map(([name, settings]) => profileOfServer(name, settings, dirname(resolve(path))));
}

async function watchedBy(context: Context): Promise<{ sources: Sources; place: BuildPlace }> {
  const { invocation, terminal } = context;
  const { command, operand, flags } = invocation;
  const isRun = command?.name === 'run';
  if (flags.save !== undefined || flags['dry-run'])
    throw usageError('--reload goes with neither --save nor --dry-run.');
  if (command?.name === 'check' && operand !== undefined) throw usageError('--reload needs a server, not a capture.');
  const machine = currentMachine();
  const plans =
    isRun && !namesTarget(invocation)
      ? (await profilesOfScript(operand)).map((profile) => planLaunch(profile, machine, () => undefined))
      : [new TargetServer(context).plan()];
  for (const { secrets } of plans) terminal.secrets.learn(secrets);
  const sources = sourcesFor(
    context,
    plans.map(({ profile }) => profile),
  );
  if (isRun && operand) sources.others?.push({ folder: sources.folder, entries: [], paths: [resolve(operand)] });
  return { sources, place: { machine, target: plans.length === 1 ? plans[0]?.target : undefined } };
}

function comparer({ terminal }: Context): Round['compare'] {
  const answers = new Map<string, JsonNode>();
  const failed = new Set<string>();
  return (key, result) => {
    const answer = result && comparableAnswer(JsonNode.of(terminal.shown.maskJson(result.raw)));
    const earlier = answers.get(key);
    if (!answer || answer.get('isError')?.raw === 'true') {
      failed.add(key);
      return earlier && 'failed, where it worked before';
    }
    answers.set(key, answer);
    if (!earlier) return failed.has(key) ? 'fixed' : undefined;
    const changes = changesBetweenAnswers(earlier, answer, [], terminal.shown);
    const rows = changes.slice(0, MOST_SHOWN_CHANGES).map(rowOf);
    const lines = rows.map(([path, before, after]) => `  ${path}: ${before} -> ${after}`);
    return changes.length === 0 ? 'same' : [`changed in ${plural(changes.length, 'value')}`, ...lines].join('\n');
  };
}

export async function repeatOnSave(context: Context, perform: (context: Context) => Promise<number>): Promise<number> {
  const { terminal } = context;
  const { sources, place } = await watchedBy(context);
  const round: Round = { compare: comparer(context) };
  const interrupts = new EventEmitter();
  // Standard input can be read only once.
  const { flags } = context.invocation;
  flags.args = jsonFlag('args', flags.args);
  const ending = deferred<number>();
  const interrupt = (): void => void interrupts.emit('SIGINT');

  async function once(cause: Cause | undefined, signal: AbortSignal): Promise<void> {
    if (cause) terminal.note(terminal.shown.mask(`[reload] ${cause.sentence}.`));
    await loop.prepare(cause, place, signal);
    interrupts.removeAllListeners();
    let impatience: NodeJS.Timeout | undefined;
    const giveUp = (): void => {
      interrupt();
      // A server that is stuck in a call never sees its input close. After Ctrl+C, the user says how long to wait.
      if (interruptions === 0) impatience = setTimeout(interrupt, EXIT_PATIENCE);
    };
    signal.addEventListener('abort', giveUp);
    const [startedAt, endSpan] = [Date.now(), loop.authorship.begin('server')];
    const status = await perform({ ...context, round }).catch((error: unknown) => {
      terminal.complain(error);
      return isRefusal(asFailure(error)) ? EXIT.usage : EXIT.failed;
    });
    signal.removeEventListener('abort', giveUp);
    clearTimeout(impatience);
    // Whoever has read the outcome may save at once, while the server is still being ended.
    endSpan(terminal.wroteAt > startedAt ? terminal.wroteAt - FILE_CLOCK_LAG : undefined);
    // No save mends a wrong command line.
    if (terminal.closed || (!cause && status === EXIT.usage)) ending.resolve(status);
    else if (!cause && !signal.aborted) terminal.note('[reload] Waiting for a save. Ctrl+C ends.');
  }

  const loop = new ReloadLoop(sources, { ...notesOn(context), reload: once });
  let interruptions = 0;
  onInterrupt(() => (interruptions++ === 0 ? ending.resolve(EXIT.interrupted) : interrupt()));
  takeInterruptsFrom(interrupts);
  await loop.ready;
  if (interruptions === 0) void loop.enqueue((signal) => once(undefined, signal));
  const status = await ending.promise;
  await loop.close();
  return status;
}
