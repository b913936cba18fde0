// An audit from plan to report. The window, the command line and scripts all run this.
import type { AuditReport, AuditRequest, Coverage, Decisions, LeastOutcome, SecretRoute } from '../../shared/audit.ts';
import { summaryOf } from '../../shared/audit-summary.ts';
import { noteEvent } from '../../shared/entries.ts';
import type { Variable } from '../../shared/environment.ts';
import { Failure, messageOf } from '../../shared/failure.ts';
import { plural } from '../../shared/format.ts';
import type { StdioOptions } from '../../shared/options.ts';
import type { Profile } from '../../shared/profile.ts';
import { namesFile } from '../../shared/sandbox-policy.ts';
import { launchable, type LaunchPlan } from '../connections/launch-plan.ts';
import { describeVariables } from '../connections/preview.ts';
import { noteRefusals, refuseUnconfined } from '../connections/refusals.ts';
import { type RunSetup, ServerRun } from '../connections/server-run.ts';
import type { Launcher } from '../process/launcher.ts';
import type { Target } from '../protocol/open-session.ts';
import { withFileName } from '../sandbox/reach.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { exercise, type Exercised, expectCalls, failureOf, type MadeCall } from '../trials/exercise.ts';
import { callsFor, generatedAnswerer } from '../trials/generated-calls.ts';
import { Inputs } from '../trials/inputs.ts';
import { RememberedAnswers } from '../trials/remembered-answers.ts';
import type { CodeFile } from '../storage/audit-records.ts';
import { describeCode } from './audited-code.ts';
import { chooseConfinement, createSandbox } from './confinement.ts';
import { type Staged, stageDecoys, stageNothing, withHttpDecoys } from './decoys.ts';
import { filesAbsent, filesRun } from './files-run.ts';
import { Findings } from './findings.ts';
import { findLeastEnvironment } from './least-environment.ts';
import type { Observed } from './observed.ts';
import { reportOf, serverOf } from './report.ts';
import { checkDefinitions, Conduct } from './tool-review.ts';
import { Trace } from './trace.ts';
import { Watcher } from './watcher.ts';

const USUAL_LINGER = 1000;

export interface AuditSetup {
  /** Made from `auditedProfile`. */
  plan: LaunchPlan;
  request: AuditRequest;
  run: RunSetup;
  /** The user gave answers beforehand, so none is made up. */
  hasAnswers?: boolean;
  programFolder: string;
  /** Where a launcher's downloads are kept. The usual one, unless it is given. */
  dataFolder?: string;
  signal: AbortSignal;
  /** When it is stopped, it reports what it has seen rather than throwing. */
  keepsStopped?: boolean;
  /** Answers to "is this host expected?", for the rows in Traffic. Which of them apply may depend on who the server says it is. */
  answers?: (server: AuditReport['server']) => Decisions;
  onStep: (step: string) => void;
}

export interface AuditOutcome {
  report: AuditReport;
  /** Neither is masked. */
  made: MadeCall[];
  escapes: Findings['escapes'];
  /** The server's program, its manifest, and the user's files that it read or ran. */
  code: CodeFile[];
  /** The real paths of the files that it would have read, had they existed. */
  absent: string[];
  /** The real paths of the user's files in which secrets were found. */
  secretFiles: string[];
}

interface Decoyed {
  target: Target;
  /** With their real values. */
  variables: Variable[];
  staged: Staged;
}

/** All that a report is made from. */
export interface Examination extends Decoyed, Pick<Coverage, 'confinement' | 'whyNone' | 'generated' | 'took'> {
  outcome: Exercised;
  findings: Findings;
  observed: Observed;
  conduct: Conduct;
  /** Neither exists for an HTTP server. */
  sandbox?: Sandbox;
  trace?: Trace;
  least?: LeastOutcome;
}

export function auditedProfile(profile: Profile, { worstCase }: AuditRequest): Profile {
  return {
    ...profile,
    knownSessionId: undefined,
    ownsSession: undefined,
    // An audit makes its own sandbox, from its request.
    sandbox: undefined,
    environment: { ...profile.environment, base: worstCase ? 'inherit' : profile.environment.base },
  };
}

/** The plan with fakes in place of its secrets. */
function withDecoys({ plan, request, run: { masker } }: AuditSetup): Decoyed {
  const { target } = launchable(plan);
  masker.learn(plan.secrets);
  expectCalls(new ServerRun({ masker }), request.calls);
  if ('http' in target) {
    if (request.least) throw new Failure('input', 'An HTTP server is given no environment, so it has no least one.');
    const http = withHttpDecoys(target.http, request, masker);
    return { target: { http }, variables: [], staged: stageNothing(plan, request) };
  }
  const variables = describeVariables(plan, masker, true);
  const staged = stageDecoys(plan, variables, request, masker);
  const stdio = {
    ...target.stdio,
    arguments: staged.arguments,
    inheritEnvironmentVariables: false,
    environmentVariables: staged.environment.toRecord(),
  };
  return { target: { stdio }, variables, staged };
}

class Audit {
  private readonly decoyed: Decoyed;
  private readonly findings: Findings;
  private readonly conduct: Conduct;
  private readonly answers: RememberedAnswers;
  private readonly inputs = new Inputs();
  /** Made-up input is safe only while nothing real can be reached. */
  private readonly generated: boolean;
  private readonly makesUpAnswers: boolean;
  private readonly run: ServerRun;
  private readonly watcher: Watcher;
  private readonly trace: Trace | undefined;
  private readonly expected: SecretRoute[];
  private sandbox: Sandbox | undefined;
  /** What the server last said of itself. */
  private details: Exercised['details'];

  constructor(
    private readonly setup: AuditSetup,
    private readonly setting: Pick<Coverage, 'confinement' | 'whyNone'>,
  ) {
    const { plan, request, run, onStep } = setup;
    const { masker } = run;
    const isSealed = !['none', 'remote'].includes(setting.confinement) && !request.allowHosts?.length;
    this.generated = isSealed && request.calls.length === 0;
    this.decoyed = withDecoys(setup);
    this.findings = new Findings(this.decoyed.staged);
    this.findings.notePolicy(plan, this.decoyed.variables, request.worstCase);
    this.conduct = new Conduct(masker);
    this.makesUpAnswers = this.generated && !setup.hasAnswers;
    this.answers = new RememberedAnswers(this.makesUpAnswers ? generatedAnswerer(this.inputs) : run.answerer);
    this.run = new ServerRun(
      {
        ...run,
        by: 'audit',
        answerer: this.answers.ask,
        launcher: this.launch,
        onLeak: (leak) => {
          this.watcher.noteLeak(leak);
          run.onLeak?.(leak);
        },
      },
      { renews: false, opened: () => (this.details = this.run.connection.session?.details) },
    );
    this.trace = 'stdio' in this.decoyed.target ? new Trace(setup.programFolder) : undefined;
    this.expected = [...(request.secretHosts ?? [])];
    this.watcher = new Watcher({
      findings: this.findings,
      masker,
      timeline: this.run.timeline,
      trace: this.trace,
      decisions: () => this.decisions(),
      usersFileAt: (path) => this.sandbox?.usersFileAt(path),
      settle: async () => this.sandbox?.settle(),
      onStep: ({ name }) => onStep(name),
      afterStep: (step) => this.conduct.note(step),
    });
  }

  async perform(): Promise<AuditOutcome> {
    const { timeline } = this.run;
    const startedAt = Date.now();
    const decoys = plural(this.decoyed.staged.variables.filter(({ decoy }) => decoy).length, 'decoy');
    const calls = this.generated ? 'generated calls' : plural(this.setup.request.calls.length, 'chosen call');
    noteEvent(timeline, 'audit started', `${decoys}, ${calls}`);
    try {
      const examination = await this.examine();
      const code = describeCode(this.sandbox ? filesRun(this.sandbox, examination.observed) : [], startedAt);
      const report = reportOf(this.setup, examination, code);
      noteEvent(timeline, 'audit finished', plural(summaryOf(report).failing, 'finding'));
      const secretFiles = this.sandbox?.filesWithSecrets ?? [];
      const absent = this.sandbox ? filesAbsent(this.sandbox, examination.observed) : [];
      return { report, made: examination.outcome.calls, escapes: this.findings.escapes, code, absent, secretFiles };
    } catch (error) {
      noteEvent(timeline, 'audit finished', messageOf(error));
      throw error;
    } finally {
      await this.trace?.remove();
      await this.sandbox?.dispose();
    }
  }

  private decisions(): Decisions {
    const { setup, decoyed, details } = this;
    const { expected = [], unexpected = [] } = setup.answers?.(serverOf(setup, decoyed.target, details)) ?? {};
    return { expected: [...this.expected, ...expected], unexpected };
  }

  private readonly launch: Launcher = async (launch, machine) => {
    const sandbox = this.sandbox as Sandbox;
    const child = await sandbox.launcher(launch, machine);
    // A key in a server's settings is there for it to use, like one that is set for it.
    for (const name of sandbox.ownSecrets) this.findings.chosen.add(name);
    this.expected.push(...sandbox.fileRoutes);
    return child;
  };

  private async examine(): Promise<Examination> {
    const { setup, decoyed, findings, trace, watcher, generated, conduct, setting } = this;
    const { target, staged } = decoyed;
    const startedAt = performance.now();
    if (trace && setting.confinement !== 'remote') {
      const refused = setup.plan.refused?.() ?? [];
      noteRefusals(this.run.timeline, refused, setup.request.allowHosts ?? []);
      // Without a sandbox, only the secrets in its files stay real.
      if (setting.confinement === 'none') refuseUnconfined(refused.filter(namesFile));
      this.sandbox = await createSandbox(setup, setting.confinement, staged, refused, trace.folder, watcher.observe);
      if (!this.sandbox.watches.network) trace.watchOutbound();
    }
    const { sandbox } = this;
    const hooked = 'stdio' in target ? { stdio: this.withHooks(target.stdio) } : target;
    const plan = { ...setup.plan, explain: undefined, target: hooked };
    const outcome = await exercise(this.run, plan, staged.calls, setup.signal, {
      step: watcher.step,
      generate: generated ? (kind, item) => callsFor(kind, item, this.inputs) : undefined,
      linger: trace ? (setup.request.linger ?? USUAL_LINGER) : 0,
      keepsStopped: setup.keepsStopped,
    });
    watcher.stop();
    if (outcome.failure?.details.issues?.some(({ field }) => field === 'secretHosts')) throw outcome.failure;
    const took = performance.now() - startedAt;
    for (const call of generated ? [] : outcome.calls) {
      const failure = call.ended !== 'stopped' && failureOf(call);
      if (!failure) continue;
      const isUnlisted = !call.ended && outcome.tools?.every(({ value }) => value.name !== call.name);
      const why = isUnlisted ? 'The server listed no tool of that name.' : failure;
      findings.noteFailedCall(call.name, why, call.reply?.entry);
    }
    if (trace?.gap) findings.noteGap('variables', trace.gap);
    await checkDefinitions(outcome, findings);
    const first = {
      outcome,
      took,
      staged,
      reads: trace?.reads ?? [],
      timeline: this.run.timeline,
      generated,
      sentKeys: findings.all.flatMap(({ rule, chosen, variable }) => (rule === 'sent' && chosen && variable) || []),
      // Only some generated calls are repeated, so the answers in their first order would not fit.
      answerer: () => (this.makesUpAnswers ? generatedAnswerer(new Inputs()) : this.answers.repeat()),
    };
    const least =
      'stdio' in target && setup.request.least && !outcome.failure && !outcome.stopped
        ? await findLeastEnvironment(setup, { ...first, stdio: target.stdio, launcher: sandbox?.launcher }).catch(
            this.unlessKept,
          )
        : undefined;
    const { observed } = watcher;
    return { ...decoyed, ...setting, generated, took, outcome, findings, observed, conduct, sandbox, trace, least };
  }

  /** A search that is stopped leaves the audit before it whole. */
  private readonly unlessKept = (error: unknown): undefined => {
    if (!(this.setup.keepsStopped && this.setup.signal.aborted)) throw error;
  };

  private withHooks(stdio: StdioOptions): StdioOptions {
    const { trace, setup, setting, decoyed } = this;
    // The demo names a host and opens a file of credentials only where that is harmless.
    const forDemo = setup.plan.profile.demo &&
      setting.confinement !== 'none' && { PORTHOLE_DEMO_REACH: this.generated ? 'files' : 'network' };
    return {
      ...stdio,
      arguments: [...(trace?.argumentsFor(stdio.command) ?? []), ...stdio.arguments],
      environmentVariables: {
        ...stdio.environmentVariables,
        ...trace?.variablesFor(decoyed.staged.environment),
        ...forDemo,
      },
    };
  }
}

export async function runAudit(setup: AuditSetup): Promise<AuditOutcome> {
  const secretHosts = setup.request.secretHosts?.map((route) => withFileName(route, setup.plan.machine));
  return new Audit({ ...setup, request: { ...setup.request, secretHosts } }, await chooseConfinement(setup)).perform();
}
