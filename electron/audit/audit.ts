// An audit from plan to report. The window and the command line both run this.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type AuditReport,
  type AuditRequest,
  type LeastOutcome,
  NOT_A_SANDBOX,
  type VariableRead,
} from '../../shared/audit.ts';
import { type Leak, noteEvent } from '../../shared/entries.ts';
import type { Variable } from '../../shared/environment.ts';
import { Failure, messageOf, toProblem } from '../../shared/failure.ts';
import { formatSize, plural } from '../../shared/format.ts';
import { compactJson } from '../../shared/json.ts';
import type { StdioOptions } from '../../shared/options.ts';
import type { Profile } from '../../shared/profile.ts';
import { launchable, type LaunchPlan } from '../connections/launch-plan.ts';
import { describeVariables } from '../connections/preview.ts';
import { type RunSetup, ServerRun } from '../connections/server-run.ts';
import type { Target } from '../protocol/open-session.ts';
import { maskCommand } from '../secrets/secret-places.ts';
import { maskedProfile } from '../storage/profile-texts.ts';
import { exercise, type Exercised, expectCalls, failureOf, type MadeCall, type Step } from '../trials/exercise.ts';
import { RememberedAnswers } from '../trials/remembered-answers.ts';
import { type Staged, stageDecoys, withHttpDecoys } from './decoys.ts';
import { exposureByHost, Findings } from './findings.ts';
import { MOST_OUTBOUND_BYTES, READ_WINDOW } from './hooks/records.ts';
import { findLeastEnvironment } from './least-environment.ts';
import { Trace } from './trace.ts';

/** The wait after each step, so that what a server does just after replying is put down to that step. */
const SETTLE_TIME = READ_WINDOW + 15;
const LIMITS = [
  NOT_A_SANDBOX,
  '"No read seen" does not prove that a variable was not read: native code, /proc and subprocesses in other languages are not watched, and a hostile server can evade tracing.',
  'A secret that is compressed, encrypted or hashed before it is written is not recognized.',
];

export interface AuditSetup {
  /** Made from `auditedProfile`. */
  plan: LaunchPlan;
  request: AuditRequest;
  run: RunSetup;
  programFolder: string;
  signal: AbortSignal;
  onStep: (step: string) => void;
}

export interface AuditOutcome {
  report: AuditReport;
  /** Neither is masked. */
  made: MadeCall[];
  escapes: Findings['escapes'];
}

interface Decoyed {
  target: Target;
  /** With their real values. */
  variables: Variable[];
  staged: Staged;
}

interface Watched {
  outcome: Exercised;
  took: number;
  trace: Trace | undefined;
  reads: VariableRead[];
  /** The variables that tracing set. */
  added: string[];
}

export function auditedProfile(profile: Profile, { worstCase }: AuditRequest): Profile {
  return {
    ...profile,
    knownSessionId: undefined,
    ownsSession: undefined,
    environment: { ...profile.environment, base: worstCase ? 'inherit' : profile.environment.base },
  };
}

function describeTools({ tools }: Exercised): AuditReport['tools'] {
  if (!tools) return undefined;
  const definitions = tools.map((tool) => compactJson(tool.exact().raw)).toSorted();
  return {
    names: tools.map(({ value }) => String(value.name)),
    details: [],
    definitions,
    fingerprint: `sha256:${createHash('sha256').update(definitions.join('\n')).digest('hex')}`,
  };
}

function listGaps({ tools = [], calls, others }: Exercised, trace: Trace | undefined, traced: boolean): string[] {
  const idle = tools.map(({ value }) => String(value.name)).filter((name) => !calls.some((call) => call.name === name));
  const untraced =
    'Reads and outbound traffic were not traced: no hook loaded in the server. Only Node and Python are traced, and not under python -I, -E or -S, or in a container.';
  return [
    idle.length > 0 && `${plural(idle.length, 'tool')} not called: ${idle.join(', ')}`,
    ...Object.entries(others).map(
      ([kind, count]) => count > 0 && `${plural(count, kind.slice(0, -1))} listed but not fetched`,
    ),
    !traced && (trace ? untraced : "An HTTP server's environment is its own, so nothing was traced."),
    trace?.incomplete &&
      `Tracing reached a limit (${formatSize(MOST_OUTBOUND_BYTES)} sent by one process, or too many reads), and missed what followed.`,
  ].filter((gap) => typeof gap === 'string');
}

/** The plan with fakes in place of the secrets that the request names. */
function withDecoys({ plan, request, run: { masker } }: AuditSetup): Decoyed {
  const { target } = launchable(plan);
  if ('http' in target) {
    if (request.least) throw new Failure('input', 'An HTTP server is given no environment, so it has no least one.');
    const http = withHttpDecoys(target.http, request, masker);
    const staged = stageDecoys(plan, [], { ...request, decoys: [], commonDecoys: false }, masker);
    return { target: { http }, variables: [], staged };
  }
  const variables = describeVariables(plan, masker, true);
  const staged = stageDecoys(plan, variables, request, masker);
  const environmentVariables = staged.environment.toRecord();
  const stdio = {
    ...target.stdio,
    arguments: staged.arguments,
    inheritEnvironmentVariables: false,
    environmentVariables,
  };
  return { target: { stdio }, variables, staged };
}

/** Launches the server once, under the hooks if it is a process, and puts each thing seen down to its step. */
async function watch(
  setup: AuditSetup,
  { target, staged }: Decoyed,
  run: ServerRun,
  findings: Findings,
): Promise<Watched> {
  const { plan, request, signal, onStep } = setup;
  const { timeline } = run;
  const trace = 'stdio' in target ? new Trace(setup.programFolder) : undefined;
  const step: Step = async (name, work) => {
    onStep((findings.during = name));
    try {
      return await work();
    } finally {
      if (name !== 'shutdown') await sleep(SETTLE_TIME);
      const known = trace?.reads.length;
      await trace?.collect(name, (outbound) =>
        findings.noteOutbound(outbound, trace.processes.get(outbound.pid)?.role === 'launcher', timeline),
      );
      for (const read of trace?.reads.slice(known) ?? []) findings.noteRead(read, timeline);
    }
  };
  const added = trace?.variablesFor(staged.environment) ?? {};
  const hooked = (stdio: StdioOptions): StdioOptions => ({
    ...stdio,
    arguments: [...(trace?.argumentsFor(stdio.command) ?? []), ...stdio.arguments],
    environmentVariables: { ...stdio.environmentVariables, ...added },
  });
  const traced = { ...plan, explain: undefined, target: 'stdio' in target ? { stdio: hooked(target.stdio) } : target };
  const startedAt = performance.now();
  const outcome = await exercise(run, traced, request.calls, signal, step).finally(() => trace?.remove());
  // What the runtime reads only because tracing set it is not the server's doing.
  const reads = (trace?.reads ?? []).filter(
    ({ variable }) => variable === null || !Object.hasOwn(added, variable) || staged.environment.has(variable),
  );
  return { outcome, took: performance.now() - startedAt, trace, reads, added: Object.keys(added) };
}

function reportOf(
  { plan, request, run: { masker } }: AuditSetup,
  { target, variables, staged }: Decoyed,
  { outcome, trace, reads, added, took }: Watched,
  findings: Findings,
  least: LeastOutcome | undefined,
): AuditReport {
  const processes = [...(trace?.processes.values() ?? [])];
  const traced = processes.some(({ role }) => role === 'server');
  const { name, version } = outcome.details?.serverInfo ?? {};
  const report: AuditReport = {
    porthole: 'audit',
    format: 1,
    createdAt: new Date().toISOString(),
    verdict: findings.all.some(({ level }) => level !== 'note') ? 'findings' : 'partial',
    coverage: {
      confinement: 'stdio' in target ? 'none' : 'remote',
      allowedHosts: [],
      watched: { variables: traced, files: false, network: false, programs: false },
      generated: false,
      secrets: staged.variables.filter(({ secret }) => secret).map((variable) => variable.name),
      took,
    },
    hosts: [],
    files: [],
    programs: [],
    server: {
      target:
        'stdio' in target
          ? maskCommand([target.stdio.command, ...staged.arguments], masker).join(' ')
          : maskedProfile({ ...plan.profile, endpoint: target.http.endpoint }, masker).endpoint,
      name: typeof name === 'string' ? name : undefined,
      version: typeof version === 'string' ? version : undefined,
      revision: outcome.details?.negotiatedProtocolVersion,
    },
    problem: outcome.failure && toProblem(outcome.failure, masker.mask),
    policy: { base: plan.profile.environment.base, worstCase: request.worstCase, variables: staged.variables },
    exposure: 'stdio' in target ? exposureByHost(variables) : [],
    findings: findings.all,
    tracing: { traced, processes, added },
    reads,
    least,
    leastEnvironment: least?.state === 'found' ? least.names : null,
    tools: describeTools(outcome),
    calls: outcome.calls.map((call) => ({ name: call.name, passed: !failureOf(call) })),
    notExercised: listGaps(outcome, trace, traced),
    limits: LIMITS,
  };
  return JSON.parse(masker.maskJson(JSON.stringify(report))) as AuditReport;
}

export async function runAudit(setup: AuditSetup): Promise<AuditOutcome> {
  const { plan, request } = setup;
  const answers = new RememberedAnswers(setup.run.answerer);
  const onLeak = (leak: Leak): void => {
    findings.noteLeak(leak);
    setup.run.onLeak?.(leak);
  };
  const run = new ServerRun({ ...setup.run, answerer: answers.ask, onLeak }, { renews: false });
  const { timeline, masker } = run;
  expectCalls(run, request.calls);
  const decoyed = withDecoys(setup);
  const { target, variables, staged } = decoyed;
  const findings = new Findings(staged.variables, masker);
  findings.notePolicy(plan, variables, request.worstCase);
  const decoys = plural(staged.variables.filter(({ decoy }) => decoy).length, 'decoy');
  noteEvent(timeline, 'audit started', `${decoys}, ${plural(request.calls.length, 'chosen call')}`);
  try {
    const watched = await watch(setup, decoyed, run, findings);
    const { outcome } = watched;
    for (const call of outcome.calls) {
      const failure = failureOf(call);
      if (failure) findings.noteFailedCall(call.name, failure, call.reply?.entry);
    }
    const least =
      'stdio' in target && request.least && !outcome.failure
        ? await findLeastEnvironment(setup, { ...watched, stdio: target.stdio, staged, timeline, answers })
        : undefined;
    const report = reportOf(setup, decoyed, watched, findings, least);
    noteEvent(timeline, 'audit finished', plural(report.findings.length, 'finding'));
    return { report, made: outcome.calls, escapes: findings.escapes };
  } catch (error) {
    noteEvent(timeline, 'audit finished', messageOf(error));
    throw error;
  }
}
