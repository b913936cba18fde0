// An audit from plan to report. The window and the command line both run this.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AuditReport, type AuditRequest, NOT_A_SANDBOX } from '../../shared/audit.ts';
import { type Leak, noteEvent, type Timeline } from '../../shared/entries.ts';
import { Failure, toProblem } from '../../shared/failure.ts';
import { formatSize, plural } from '../../shared/format.ts';
import { compactJson, jsonObjectProblem } from '../../shared/json.ts';
import type { Profile } from '../../shared/profile.ts';
import type { Masker } from '../secrets/masker.ts';
import { secretsInArguments } from '../secrets/argument-secrets.ts';
import { launchable, type LaunchPlan } from '../connections/launch-plan.ts';
import { describeVariables } from '../connections/preview.ts';
import { stageDecoys, withHttpDecoys } from './decoys.ts';
import { exercise, type Exercised, type Step } from '../trials/exercise.ts';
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
  masker: Masker;
  /** Gives the timeline for the run, and tells of the leaks in what is recorded to it. */
  record: (onLeak: (leak: Leak) => void) => Timeline;
  programFolder: string;
  signal: AbortSignal;
  onStep: (step: string) => void;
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

export async function runAudit(setup: AuditSetup): Promise<AuditReport> {
  const { plan, request, masker, signal, onStep } = setup;
  const { target: given, options } = launchable(plan);
  const target = 'http' in given ? { http: withHttpDecoys(given.http, request, masker) } : given;
  const isProcess = 'stdio' in target;
  if (!isProcess && request.least)
    throw new Failure('input', 'An HTTP server is given no environment, so it has no least one.');
  for (const { name, toolArguments } of request.calls) {
    const fault = jsonObjectProblem(toolArguments);
    if (fault) throw new Failure('input', `The input for ${name} ${fault}.`);
    masker.learn(secretsInArguments(toolArguments));
  }
  const variables = isProcess ? describeVariables(plan, masker, true) : [];
  const staged = stageDecoys(
    plan,
    variables,
    isProcess ? request : { ...request, decoys: [], commonDecoys: false },
    masker,
  );
  const findings = new Findings(staged.variables, masker);
  findings.notePolicy(plan, variables, request.worstCase);
  const timeline = setup.record((leak) => findings.noteLeak(leak));
  noteEvent(
    timeline,
    'audit started',
    `${plural(staged.variables.filter(({ decoy }) => decoy).length, 'decoy')}, ${plural(request.calls.length, 'chosen call')}`,
  );

  const trace = isProcess ? new Trace(setup.programFolder) : undefined;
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
  const stdio = isProcess
    ? {
        ...target.stdio,
        arguments: staged.arguments,
        inheritEnvironmentVariables: false,
        environmentVariables: { ...staged.environment.toRecord(), ...added },
      }
    : undefined;
  const startedAt = performance.now();
  const watched = stdio && trace && { ...stdio, arguments: [...trace.argumentsFor(stdio.command), ...stdio.arguments] };
  const outcome = await exercise(
    watched ? { stdio: watched } : target,
    { options, timeline, machine: plan.machine, signal },
    request.calls,
    step,
  ).finally(() => trace?.remove());
  const took = performance.now() - startedAt;
  for (const { name, failure, entry } of outcome.calls) if (failure) findings.noteFailedCall(name, failure, entry);

  // What the runtime reads only because tracing set it is not the server's doing.
  const reads = (trace?.reads ?? []).filter(
    ({ variable }) => variable === null || !Object.hasOwn(added, variable) || staged.environment.has(variable),
  );
  const least =
    stdio && request.least && !outcome.failure
      ? await findLeastEnvironment(setup, { stdio, options, staged, outcome, took, reads, timeline })
      : undefined;
  const processes = [...(trace?.processes.values() ?? [])];
  const traced = processes.some(({ role }) => role === 'server');
  const { name, version } = outcome.details?.serverInfo ?? {};
  const report: AuditReport = {
    porthole: 'audit',
    format: 1,
    createdAt: new Date().toISOString(),
    server: {
      target: isProcess ? [target.stdio.command, ...staged.arguments].join(' ') : target.http.endpoint,
      name: typeof name === 'string' ? name : undefined,
      version: typeof version === 'string' ? version : undefined,
      revision: outcome.details?.negotiatedProtocolVersion,
    },
    problem: outcome.failure && toProblem(outcome.failure, masker.mask),
    policy: { base: plan.profile.environment.base, worstCase: request.worstCase, variables: staged.variables },
    exposure: isProcess ? exposureByHost(variables) : [],
    findings: findings.all,
    tracing: { traced, processes, added: Object.keys(added) },
    reads,
    least,
    leastEnvironment: least?.state === 'found' ? least.names : null,
    tools: describeTools(outcome),
    calls: outcome.calls.map((call) => ({ name: call.name, passed: !call.failure })),
    notExercised: listGaps(outcome, trace, traced),
    limits: LIMITS,
  };
  noteEvent(timeline, 'audit finished', plural(report.findings.length, 'finding'));
  return JSON.parse(masker.maskJson(JSON.stringify(report))) as AuditReport;
}
