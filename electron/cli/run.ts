// Runs a script as a test.
import { mkdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Failure, messageOf } from '../../shared/failure.ts';
import { formatDuration, oneLine, table } from '../../shared/format.ts';
import { type Script, sendingSteps, type Step } from '../../shared/scripts.ts';
import { replaceFile } from '../base/whole-files.ts';
import { cannotWrite } from '../base/write-failure.ts';
import { writeCaptureTo } from '../capture/named-capture.ts';
import { DemoLauncher } from '../connections/demo-launcher.ts';
import { currentMachine } from '../environment/machine.ts';
import { NEEDS_WINDOW } from '../scripts/app-steps.ts';
import { type TestCase, toJunit } from '../scripts/junit.ts';
import { Precheck } from '../scripts/precheck.ts';
import { referencesOf, splitStepReference } from '../scripts/references.ts';
import { ScriptConnections, type ScriptSetup } from '../scripts/script-connections.ts';
import { parseScript, readScriptText } from '../scripts/script-file.ts';
import { describeLaunches, profileOfServer, secretsTypedIn } from '../scripts/script-plans.ts';
import { labelOf } from '../scripts/step-marks.ts';
import { StepRunner } from '../scripts/step-runner.ts';
import TOUR from '../scripts/tour.porthole.yaml?raw';
import { OutboundMasker } from '../secrets/outbound-masker.ts';
import { dataFolder } from '../storage/data-folder.ts';
import { loadLimits } from '../storage/stored-limits.ts';
import { leakWarner } from './diagnostics.ts';
import { FailingLines } from './failing-lines.ts';
import { usageError } from './grammar/command.ts';
import { TARGET_FLAGS } from './grammar/target.ts';
import { onInterrupt } from './interruption.ts';
import { terminalOAuthHooks } from './oauth-hooks.ts';
import { type Context, type Round, TargetServer } from './planning.ts';
import { namesTarget } from './target.ts';
import { EXIT } from './terminal.ts';

type Trial = Omit<TestCase, 'name'>;

const UNTRIED: Trial = { took: 0, failures: [], remarks: [] };

function loadScript({ invocation }: Context): { script: Script; folder: string } {
  const { operand, flags } = invocation;
  if ((operand === undefined) !== (flags.tour === true)) throw usageError('run takes a SCRIPT, or --tour.');
  if (flags['dry-run'] && (flags.check || flags.junit || flags.capture || namesTarget(invocation)))
    throw usageError('--dry-run only shows the script, so it takes no TARGET, --check, --junit or --capture.');
  if (flags.html !== undefined && (flags.check || flags['dry-run']))
    throw usageError('--html shows the results of a whole run, so it goes with neither --check nor --dry-run.');
  if (
    flags.html !== undefined &&
    [operand, flags.capture, flags.junit].some(
      (other) => other !== undefined && resolve(other) === resolve(flags.html ?? ''),
    )
  )
    throw usageError(`--html needs a file of its own, and ${flags.html} is in use.`);
  if (flags.hide && flags.html === undefined) throw usageError('--hide goes with --html.');
  if (flags.answer) throw usageError('--answer does not apply to run: each step lists its own answers.');
  const stray = Object.keys(flags).find((flag) => flag in TARGET_FLAGS);
  if (stray && !namesTarget(invocation))
    throw usageError(`--${stray} goes with a TARGET. The options of the script's own servers are in the script.`);
  if (operand === undefined) return { script: parseScript(TOUR, 'The tour'), folder: process.cwd() };
  return { script: parseScript(readScriptText(operand), operand), folder: dirname(resolve(operand)) };
}

function connectionsFor(
  context: Context,
  script: Script,
  folder: string,
  { sink, onReport }: Pick<ScriptSetup, 'sink' | 'onReport'>,
): ScriptConnections {
  const { invocation, terminal, programFolder } = context;
  const machine = currentMachine();
  const names = Object.keys(script.servers);
  const target = namesTarget(invocation) ? new TargetServer(context) : undefined;
  if (target && names.length > 1)
    throw usageError(`A TARGET takes the place of one server, and this script has ${names.length}.`);
  target?.warnOfInheritedSecrets(target.plan());
  loadLimits(dataFolder(machine), (message) => terminal.note(message));
  const profiles = new Map(
    Object.entries(script.servers).map(([name, settings]) => [
      name,
      target?.profile ?? profileOfServer(name, settings, folder),
    ]),
  );
  for (const [name, { transport, environment }] of target ? [] : profiles) {
    if (transport === 'stdio' && !['defaults', 'empty'].includes(environment.base))
      terminal.note(`warning: envBase ${environment.base} may give your secrets to ${terminal.secrets.mask(name)}.`);
  }
  return new ScriptConnections({
    masker: terminal.secrets,
    programFolder,
    isUnconfined: () => invocation.flags.unconfined === true,
    sink,
    profiles,
    refused: target?.refused,
    onReport,
    onStrayLeak: leakWarner(terminal),
    model: script.model,
    hooks: () => (invocation.flags.reload ? 'stack traces' : undefined),
    machine: () => Promise.resolve(machine),
    demo: new DemoLauncher(programFolder, dataFolder(machine)),
    oauthHooks(name) {
      const profile = profiles.get(name);
      return profile?.oauth && terminalOAuthHooks(terminal, profile.endpoint, machine);
    },
  });
}

function trialsOn(
  connections: ScriptConnections,
  checking: boolean,
  signal: AbortSignal,
  round: Round | undefined,
  outbound: OutboundMasker,
): (step: Step, index: number) => Promise<Trial> {
  const stepRunner = new StepRunner(connections);
  const precheck = new Precheck(stepRunner, signal);
  /** The ids of the steps that were left to the window. */
  const leftOut = new Set<string | undefined>();
  const needsLeftOut = (step: Step): boolean =>
    referencesOf(step).some(({ source, body }) => source === 'step' && leftOut.has(splitStepReference(body)?.[0]));
  return async (step, index) => {
    if (step.kind === 'app' || needsLeftOut(step)) {
      leftOut.add(step.id);
      return { ...UNTRIED, skipped: step.kind === 'app' ? NEEDS_WINDOW : 'Not run: it needs a value from an App.' };
    }
    if (connections.server(step.server).unreachable) return { ...UNTRIED, skipped: 'Its server could not be reached.' };
    if (!checking) {
      const { took, failures, leaks, remark, answer, advice, problem } = await stepRunner.perform(
        step,
        labelOf(step, index),
        signal,
      );
      const causes = failures.length > 0 ? [problem?.evidence, problem?.hint] : [];
      const { lastResult } = stepRunner;
      // A later failure may quote a token that only this result gives away.
      if (lastResult) outbound.study(lastResult.raw);
      const comparison = lastResult && round?.compare(step.key, lastResult)?.replace(/^same$/, '');
      return {
        took,
        failures,
        remarks: [...causes, advice, remark, answer, comparison || undefined, ...leaks].filter(
          (text) => text !== undefined,
        ),
      };
    }
    const { verdict, reason, leaks = [] } = await precheck.forecast(step, index);
    return {
      ...UNTRIED,
      failures: verdict === 'fails' ? [reason] : [],
      skipped: verdict === 'unsure' ? reason : undefined,
      remarks: leaks,
    };
  };
}

function statusOf({ failures, skipped }: Trial): 'passed' | 'failed' | 'skipped' {
  return failures.length > 0 ? 'failed' : skipped === undefined ? 'passed' : 'skipped';
}

function describeCase(tried: TestCase): string {
  const { name, took, failures, skipped, remarks } = tried;
  const heading = `${statusOf(tried).replace('failed', 'FAILED').padEnd(8)} ${name}${took ? ` (${formatDuration(took)})` : ''}`;
  return [
    heading,
    ...[...failures, skipped, ...remarks].flatMap((text) => text?.replace(/^/gm, ' '.repeat(12)) ?? []),
  ].join('\n');
}

function writeJunit(path: string, title: string, cases: TestCase[]): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, toJunit(title, cases));
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

export async function run(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const { flags } = invocation;
  const { mask } = terminal.secrets;
  const { script, folder } = loadScript(context);
  terminal.secrets.learn(secretsTypedIn(script));
  if (flags['dry-run']) {
    const servers = describeLaunches(script, folder, terminal.secrets);
    const text = servers.map(
      ({ title, rows = [] }) => `${oneLine(title)}\n${table(rows.map((row) => ['', ...row.map(oneLine)]))}`,
    );
    const steps = sendingSteps(script.steps).map(([index, step]) =>
      oneLine(`${labelOf(step, index)}: ${step.kind} ${step.subject}`),
    );
    if (flags.json) await terminal.printJson(JSON.stringify({ servers, steps }));
    else await terminal.write(mask([...text, steps.join('\n')].join('\n\n')));
    return EXIT.fine;
  }
  if (sendingSteps(script.steps).length === 0) throw new Failure('input', `${invocation.operand} has no steps to run.`);

  const title = mask(script.title);
  const named = flags.capture === undefined ? undefined : await writeCaptureTo(resolve(flags.capture), title);
  const page =
    flags.html === undefined ? undefined : new (await import('./run-page.ts')).RunPage(context, flags.html, named);
  const capture = page?.writer ?? named;
  const failingLines = new FailingLines(terminal);
  const connections = connectionsFor(context, script, folder, { sink: capture, onReport: failingLines.note });
  const signal = onInterrupt(() => void connections.close());
  const outbound = new OutboundMasker();
  const tryStep = trialsOn(connections, flags.check === true, signal, context.round, outbound);
  const unlessInterrupted = (error: unknown): Trial | undefined =>
    signal.aborted ? undefined : { ...UNTRIED, failures: [mask(messageOf(error))] };
  const cases: TestCase[] = [];
  let unreachable = false;
  for (const [index, step] of sendingSteps(script.steps)) {
    const trial = signal.aborted ? undefined : await tryStep(step, index).catch(unlessInterrupted);
    const name = oneLine(mask(labelOf(step, index)));
    const tried = outbound.maskData({ name, ...(trial ?? { ...UNTRIED, skipped: 'Interrupted.' }) });
    cases.push(tried);
    unreachable ||= connections.hasUnreachable;
    if (!flags.json) await terminal.write(describeCase(tried));
  }
  await connections.close();
  await failingLines.printed;
  await connections.setup.demo.stop();
  capture?.close();

  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const tried of cases) counts[statusOf(tried)]++;
  const steps = cases.map((tried) => ({ status: statusOf(tried), ...tried }));
  if (flags.json) await terminal.printJson(JSON.stringify({ title, ...counts, steps }));
  else await terminal.write(`\n${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped.`);
  if (flags.junit !== undefined) writeJunit(flags.junit, title, cases);
  if (capture?.failure) throw new Failure('storage', capture.failure);
  if (signal.aborted) return EXIT.interrupted;
  await page?.save(script, folder);
  return unreachable ? EXIT.unreachable : counts.failed > 0 ? EXIT.failed : EXIT.fine;
}
