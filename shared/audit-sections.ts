// A report as titled tables and lines. The window, the text and the HTML form are made from this.
import {
  type AuditFinding,
  type AuditReport,
  describeAfter,
  describeLeast,
  missingVariables,
  RULES,
  sightings,
} from './audit.ts';
import { caveatOnChanges, conductChanges } from './audit-changes.ts';
import { withReadsFolded } from './audit-folding.ts';
import { pictureOf } from './audit-picture.ts';
import { asSaved, describeDecision } from './audit-summary.ts';
import { coverageOf, fewOf, headingOf, requestsOf, verdictOf } from './audit-verdict.ts';
import { ORIGIN_LABELS } from './environment.ts';
import { differenceRows } from './check-sections.ts';
import { clip, oneLine, plural, table } from './format.ts';
import { describeSource, HOSTS } from './hosts.ts';
import type { ReportDocument, Section } from './reports.ts';

const LONGEST_DESCRIPTION = 120;

const present = (lines: (string | false | undefined)[]): string[] =>
  lines.filter((line) => typeof line === 'string' && line !== '') as string[];

function serverSection(report: AuditReport): Section {
  const { server, problem, createdAt, tools, calls, coverage, decisions, package: code } = report;
  const rows = [
    ['Started as', server.target],
    ['Says it is', [server.name, server.version].filter(Boolean).join(' ')],
    ['Package', [code?.name, code?.version].filter(Boolean).join(' ')],
    ['Hash', code?.hash],
    ['Revision', server.revision],
    ['Tools', tools && `${tools.names.length}, fingerprint ${tools.fingerprint}`],
    [
      'Calls made',
      coverage.generated
        ? 'generated from each schema'
        : calls.map(({ name, passed }) => `${name}${passed ? '' : ' (failed)'}`).join(', ') || 'none',
    ],
    ['Audited at', createdAt],
    ['Decision', describeDecision(report)],
    ['Remark', (decisions?.review ?? decisions?.lapsed)?.remark],
  ];
  return {
    title: 'The server',
    rows: rows.filter((row): row is string[] => Boolean(row[1])),
    lines: present([problem?.message, problem?.evidence, problem?.hint]),
  };
}

function policySection(report: AuditReport): Section {
  const { base, worstCase, variables } = report.policy;
  const seen = sightings(report);
  const notable = variables.filter(
    ({ name, secret, decoy, origin }) =>
      secret || decoy || origin !== 'inherited' || seen(name).startsWith('read,') || seen(name) === 'read',
  );
  const others = variables.filter((variable) => !notable.includes(variable));
  return {
    title: 'Policy',
    lines: present([
      worstCase &&
        "This audit assumed the worst case, a host that passes every variable. The server's own settings may withhold some.",
      `Base: ${base}${worstCase ? ', assumed' : ''}. The server was given ${plural(variables.length, 'variable')}, ${variables.filter(({ decoy }) => decoy).length} of them with decoys.`,
      others.length > 0 && `Inherited, besides those below: ${others.map(({ name }) => name).join(', ')}`,
    ]),
    columns: ['Variable', 'Comes from', 'Given', 'Seen'],
    rows: notable.map(({ name, origin, secret, decoy }) => [
      name,
      origin === 'added decoy' ? origin : ORIGIN_LABELS[origin],
      decoy ? 'a decoy' : secret ? 'the real secret' : 'as it is',
      seen(name),
    ]),
  };
}

function exposureSection({ exposure, policy }: AuditReport): Section {
  const planted = new Set(policy.variables.filter(({ origin }) => origin === 'added decoy').map(({ name }) => name));
  const listOf = (names: string[]): string => {
    const common = names.filter((name) => planted.has(name));
    const own = names.filter((name) => !planted.has(name)).join(', ');
    return present([
      own,
      common.length > 0 && `${fewOf(common)}, if you had ${common.length === 1 ? 'it' : 'them'}`,
    ]).join('; ');
  };
  const rows = exposure.map(({ host, secrets, unverified }) => {
    const rule = HOSTS[host];
    const known =
      [listOf(secrets), unverified.length > 0 && `unverified: ${listOf(unverified)}`].filter(Boolean).join('; ') ||
      'none';
    return [rule.name, rule.inherits.kind === 'unverified' ? 'unverified' : known, describeSource(rule)];
  });
  return {
    title: 'Exposure by host',
    columns: ['Host', 'Unchosen secrets that would reach the server', 'Rule from'],
    rows,
  };
}

function tracingSection(report: AuditReport): Section {
  const { traced, processes, added } = report.tracing;
  const missing = missingVariables(report);
  return {
    title: 'Tracing',
    lines: present([
      !traced && 'Reads of variables were not traced.',
      missing.length > 0 && `Looked for, and missing: ${missing.join(', ')}`,
      `Tracing itself added or extended ${added.join(', ')}.`,
    ]),
    columns: ['Process', 'Role', 'Runtime', 'Script'],
    rows: processes.map(({ pid, role, runtime, script }) => [String(pid), role, runtime, script]),
  };
}

function leastSection({ least }: AuditReport): Section {
  const title = 'Least environment';
  if (!least) return { title, lines: ['Not searched for.'] };
  const effort = `Launches: ${least.launches}.`;
  if (least.state !== 'found')
    return {
      title,
      lines: [`${least.state === 'flaky' ? 'The server is flaky.' : 'None found.'} ${least.reason} ${effort}`],
    };
  return {
    title,
    lines: [least.names.join(', ') || 'It needs no variables at all.', `${describeLeast(least)} ${effort}`],
  };
}

function describeFinding({ message, answer, implied }: AuditFinding): string {
  const notes = {
    open: 'Is that host expected?',
    expected: 'That host is expected.',
    unexpected: implied ? 'Another host is expected, but not that one.' : 'That host is not expected.',
  };
  return answer ? `${message} ${notes[answer]}` : message;
}

function findingsSection({ findings }: AuditReport): Section {
  return {
    title: 'Findings',
    closes: true,
    columns: ['Level', 'Rule', 'Evidence'],
    rows: findings.map((finding) => [finding.known ? 'known' : finding.level, finding.rule, describeFinding(finding)]),
    entries: findings.map(({ entry }) => entry),
    lines: findings.length === 0 ? ['None in what was watched.'] : [],
    folded: findings.flatMap((finding) => {
      if (!finding.evidence) return [];
      const { title, events, excerpt } = finding.evidence;
      const { verb, subject } = headingOf(finding);
      const rows = events.map(({ after, verb, what, detail }) =>
        [describeAfter(after), verb, what, detail].map(oneLine),
      );
      return { title: `Evidence: ${verb} ${subject}`, text: present([title, table(rows), excerpt?.text]).join('\n\n') };
    }),
  };
}

/** One row for each thing that the server used itself. The rest is counted and folded. */
function reachSection<Item extends { noise: boolean; steps: string[] }>(
  [title, ...columns]: [string, ...string[]],
  items: Item[],
  watched: boolean,
  rowOf: (item: Item) => string[],
): Section {
  const rows = items.filter(({ noise }) => !noise).map((item) => [...rowOf(item), fewOf(item.steps)]);
  const noise = items.filter((item) => item.noise).map((item) => rowOf(item)[0]);
  return {
    title,
    columns: [...columns, 'During'],
    rows,
    lines: present([
      watched ? rows.length === 0 && 'None of its own.' : 'Not watched in full.',
      noise.length > 0 && 'Those of the runtime and the launcher are folded away.',
    ]),
    folded: noise.length > 0 ? [{ title: `${title} of the runtime and the launcher`, text: noise.join('\n') }] : [],
  };
}

function reachSections({ hosts, files, programs, coverage: { watched } }: AuditReport): Section[] {
  return [
    reachSection(['Hosts', 'Host', 'Ports', 'Requests', 'Secrets'], hosts, watched.network, (host) => [
      host.host,
      host.ports.join(', '),
      `${requestsOf(host)}${host.reached ? '' : ', none left'}`,
      fewOf(host.secrets),
    ]),
    reachSection(['Files', 'File', 'Access'], files, watched.files, (file) => [
      file.path,
      file.access.join(', ') + (file.credentials ? ' (credentials)' : ''),
    ]),
    reachSection(['Programs', 'Program', 'Arguments'], programs, watched.programs, (program) => [
      program.failed ? `${program.path} (tried, did not start)` : program.path,
      clip(program.arguments.join(' '), 80),
    ]),
  ];
}

function toolsSection({ tools }: AuditReport): Section {
  const details = tools?.details ?? [];
  const long = details.filter(({ description }) => description.length > LONGEST_DESCRIPTION);
  return {
    title: 'Tools',
    columns: ['Tool', 'Says it is', 'Call', 'Description'],
    rows: details.map(({ name, readOnly, destructive, openWorld, outcome, description }) => [
      name,
      present([readOnly && 'read-only', destructive && 'destructive', openWorld === false && 'closed-world']).join(
        ', ',
      ),
      outcome,
      clip(description, LONGEST_DESCRIPTION),
    ]),
    lines: details.length === 0 ? ['None was listed.'] : [],
    folded: long.map(({ name, description }) => ({ title: `The whole description of ${name}`, text: description })),
  };
}

function changesSection(changes: NonNullable<AuditReport['changes']>, caveat: string | undefined): Section {
  const lists = (['hosts', 'files', 'programs'] as const).flatMap((list) =>
    (['added', 'removed'] as const).flatMap(
      (kind) => changes[list]?.[kind].map((name) => [list.slice(0, -1), kind, name]) ?? [],
    ),
  );
  const tools = changes.tools.flatMap(({ name, kind, differences }) => [
    ['tool', kind, name],
    ...differenceRows(name, differences).map(([, path, change]) => ['', '', `${name} ${path}: ${change ?? ''}`]),
  ]);
  const code = changes.package ? [['package', 'changed', `${changes.package.before} → ${changes.package.after}`]] : [];
  const rows = [...conductChanges(changes), ...code, ...lists, ...tools];
  return {
    title: `Changes since ${changes.since ?? 'the baseline'}`,
    rows,
    lines: present([
      caveat ?? (rows.length === 0 && 'None.'),
      !changes.hosts && 'The baseline lists no hosts, files or programs to compare.',
    ]),
  };
}

function sectionsOf(report: AuditReport): Section[] {
  const { notExercised, limits, changes, coverage } = report;
  const ofProcess = (sections: () => Section[]): Section[] => (coverage.confinement === 'remote' ? [] : sections());
  return [
    serverSection(report),
    findingsSection(withReadsFolded(report)),
    ...(changes ? [changesSection(changes, caveatOnChanges(report))] : []),
    ...ofProcess(() => reachSections(report)),
    toolsSection(report),
    ...ofProcess(() => [leastSection(report), policySection(report), exposureSection(report), tracingSection(report)]),
    { title: 'Not exercised', lines: notExercised.length > 0 ? notExercised : ['Every tool was called.'] },
    { title: 'Limits', lines: limits },
  ];
}

/** `outOfDate` is why the report no longer speaks for the server. */
export function documentOf(found: AuditReport, outOfDate?: string): ReportDocument {
  const report = asSaved(found, { outOfDate });
  const { review, lapsed } = report.decisions ?? {};
  const isRejected = review?.decision === 'rejected';
  const caveats = present([
    isRejected && 'Rejected.',
    outOfDate && `Out of date. ${outOfDate}`,
    lapsed && 'It needs a new decision.',
  ]);
  return {
    title: `Audit of ${report.server.name ?? report.server.target}`,
    verdict: [...caveats, `${caveats.length > 0 ? 'The audit said: ' : ''}${verdictOf(report)}`].join(' '),
    caveats,
    scope: coverageOf(report),
    failed: isRejected || report.problem !== undefined || report.verdict === 'findings',
    partial: report.verdict === 'partial',
    incomplete: report.problem !== undefined,
    picture: pictureOf(report),
    sections: sectionsOf(report),
    findings: report.findings.map((finding) => ({ ...finding, message: describeFinding(finding) })),
    rules: RULES,
    data: report,
  };
}
