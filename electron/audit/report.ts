// Turns an examination into a report that holds no secret.
import { type AuditReport, type Coverage, NOT_A_SANDBOX } from '../../shared/audit.ts';
import { applyDecisions } from '../../shared/audit-verdict.ts';
import { toProblem } from '../../shared/failure.ts';
import { plural } from '../../shared/format.ts';
import { fileOf } from '../../shared/sandbox-policy.ts';
import { PLANTED_FILES } from '../sandbox/decoy-files.ts';
import { maskCommand } from '../secrets/secret-places.ts';
import type { CodeFile } from '../storage/audit-records.ts';
import { maskedProfile } from '../storage/profile-texts.ts';
import { type Exercised, failureOf } from '../trials/exercise.ts';
import type { AuditSetup, Examination } from './audit.ts';
import { exposureByHost } from './exposure.ts';
import { describeTools } from './tool-review.ts';

const isTraced = ({ trace }: Examination): boolean =>
  [...(trace?.processes.values() ?? [])].some(({ role }) => role === 'server');

function limitsOf({ confinement, sandbox }: Examination): string[] {
  const hidden =
    'A secret or a file that is encrypted, hashed or scrambled before it is sent or written is not recognized. Nor is one that is compressed, unless that is a whole request body, or a whole written file in gzip.';
  if (confinement === 'remote')
    return ['What an HTTP server does with a secret on its own machine cannot be seen.', hidden];
  return [
    confinement === 'none'
      ? NOT_A_SANDBOX
      : 'A server may behave well only while it is watched, or act only on real input, on real replies or later.',
    '"No read seen" does not prove that a variable was not read: reads are traced only in Node and Python, and a hostile server can evade that.',
    hidden,
    ...(sandbox?.searchedAllSettings === false
      ? ['Some files of settings were too large or too many to search, so any secret in them was shown as it is.']
      : []),
  ];
}

function listGaps(examination: Examination, tools: AuditReport['tools']): string[] {
  const { outcome, trace, confinement, whyNone } = examination;
  const toolsThat = (state: string, words: string): string | false => {
    const names = tools?.details.filter((tool) => tool.outcome === state).map(({ name }) => name) ?? [];
    return names.length > 0 && `${plural(names.length, 'tool')} ${words}: ${names.join(', ')}`;
  };
  const untraced = `${confinement === 'none' ? 'Reads and outbound traffic' : 'Reads of variables'} were not traced: no hook loaded in the server. Only Node and Python are traced, and not under python -I, -E or -S, or in a container.`;
  return [
    outcome.stopped && 'The audit was stopped, so what the server would have done next was not seen.',
    !tools && !outcome.stopped && 'No tool was called, since the server listed none before it failed.',
    toolsThat('not called', 'not called'),
    examination.generated &&
      toolsThat('failed', 'refused made-up input or a stand-in’s reply, and so may have stopped early'),
    examination.generated && toolsThat('partly failed', 'gave an error for some of the made-up inputs'),
    toolsThat('hung', 'gave no answer in time, and had to be stopped'),
    toolsThat('stopped', 'still running when the audit was stopped'),
    toolsThat('crashed', 'ended the server'),
    outcome.unfinished.length > 0 && `These did not finish: ${outcome.unfinished.join(', ')}`,
    ...Object.entries(outcome.others).map(
      ([kind, count]) => count > 0 && `${plural(count, kind.slice(0, -1))} listed but not fetched`,
    ),
    whyNone && `There was no sandbox. ${whyNone}`,
    !isTraced(examination) && (trace ? untraced : "An HTTP server's environment is its own, so nothing was traced."),
  ].filter((gap) => typeof gap === 'string');
}

function coverageOf({ request }: AuditSetup, examination: Examination): Coverage {
  const { confinement, whyNone, generated, took, sandbox, observed, trace, staged, findings, outcome } = examination;
  const watched = (watcher: 'files' | 'network' | 'programs'): boolean =>
    sandbox?.watches[watcher] === true && !observed.gaps.has(watcher);
  const variables = staged.variables.filter(({ decoy }) => decoy).map(({ name }) => name);
  const added = staged.variables.filter(({ origin }) => origin === 'added decoy').map(({ name }) => name);
  return {
    confinement,
    whyNone,
    allowedHosts: request.allowHosts ?? [],
    watched: {
      variables: isTraced(examination) && !trace?.gap,
      files: watched('files'),
      network: watched('network'),
      programs: watched('programs'),
    },
    gaps: [...observed.gaps, ...(isTraced(examination) && trace?.gap ? ['variables'] : [])],
    generated,
    fetched: outcome.fetched,
    unfinished: outcome.unfinished,
    stopped: outcome.stopped,
    secrets: [...new Set([...findings.chosen, ...variables, ...(sandbox?.decoyFiles ?? [])].map(fileOf))],
    planted: [...added, ...(sandbox ? PLANTED_FILES : [])],
    unreplaced: confinement === 'none' ? sandbox?.fileSecrets : undefined,
    took: Math.round(took),
  };
}

function packageOf({ sandbox }: Examination): AuditReport['package'] {
  const facts = sandbox?.packageFacts();
  return facts && { ...facts, name: facts.name ?? '' };
}

export function serverOf(
  { plan, run: { masker } }: AuditSetup,
  target: Examination['target'],
  details: Exercised['details'],
): AuditReport['server'] {
  const { name, version } = details?.serverInfo ?? {};
  return {
    target:
      'stdio' in target
        ? maskCommand([target.stdio.command, ...target.stdio.arguments], masker).join(' ')
        : maskedProfile({ ...plan.profile, endpoint: target.http.endpoint }, masker).endpoint,
    name: typeof name === 'string' ? name : undefined,
    version: typeof version === 'string' ? version : undefined,
    revision: details?.negotiatedProtocolVersion,
  };
}

export function reportOf(setup: AuditSetup, examination: Examination, code: CodeFile[]): AuditReport {
  const { plan, request, run } = setup;
  const { outcome, findings, staged, trace, least, conduct, observed, target, variables } = examination;
  const { inventory } = observed;
  const tools = describeTools(outcome, run.masker);
  for (const fact of conduct.falseHints(tools?.details ?? [], findings.all)) findings.add(fact);
  if (inventory.overflowed) findings.noteGap('lists', 'It used too many hosts, files or programs to list them all');
  const added = Object.keys(trace?.variablesFor(staged.environment) ?? {});
  const report: AuditReport = {
    porthole: 'audit',
    format: 1,
    createdAt: new Date().toISOString(),
    verdict: 'partial',
    server: serverOf(setup, target, outcome.details),
    package: packageOf(examination),
    code: code.map(({ path, hash }) => ({ path, hash })),
    problem: outcome.failure && toProblem(outcome.failure, run.masker.mask),
    coverage: coverageOf(setup, examination),
    findings: findings.all,
    hosts: [...inventory.hosts.values()],
    files: [...inventory.files.values()],
    programs: [...inventory.programs.values()],
    policy: { base: plan.profile.environment.base, worstCase: request.worstCase, variables: staged.variables },
    exposure: 'stdio' in target ? exposureByHost(variables, staged, plan.machine) : [],
    tracing: { traced: isTraced(examination), processes: [...(trace?.processes.values() ?? [])], added },
    // What the runtime reads only because tracing set it is not the server's doing.
    reads: (trace?.reads ?? []).filter(
      ({ variable }) => variable === null || !added.includes(variable) || staged.environment.has(variable),
    ),
    least,
    leastEnvironment: least?.state === 'found' ? least.names : null,
    tools,
    calls: outcome.calls.map((call) => ({ name: call.name, passed: !failureOf(call) })),
    notExercised: listGaps(examination, tools),
    limits: limitsOf(examination),
  };
  const expected = [...(request.secretHosts ?? []), ...(examination.sandbox?.fileRoutes ?? [])];
  const decided = applyDecisions(report, { expected, unexpected: [] });
  return JSON.parse(run.masker.maskJson(JSON.stringify(decided))) as AuditReport;
}
