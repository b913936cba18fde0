// A report as titled tables and lines. The window, the text and the HTML form are made from this.
import { type AuditReport, missingVariables, RULES, sightings } from './audit.ts';
import { verdictOf } from './audit-verdict.ts';
import { ORIGIN_LABELS } from './environment.ts';
import { plural } from './format.ts';
import { describeSource, HOSTS } from './hosts.ts';
import { failingFindings, type ReportDocument, type Section } from './reports.ts';

const present = (lines: (string | false | undefined)[]): string[] =>
  lines.filter((line) => typeof line === 'string' && line !== '') as string[];

function serverSection({ server, problem, createdAt, tools, calls }: AuditReport): Section {
  const rows = [
    ['Started as', server.target],
    ['Says it is', [server.name, server.version].filter(Boolean).join(' ')],
    ['Revision', server.revision],
    ['Tools', tools && `${tools.names.length}, fingerprint ${tools.fingerprint}`],
    ['Calls made', calls.map(({ name, passed }) => `${name}${passed ? '' : ' (failed)'}`).join(', ') || 'none'],
    ['Audited at', createdAt],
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
      `Base: ${base}${worstCase ? ', assumed as the worst case' : ''}. The server was given ${plural(variables.length, 'variable')}, ${variables.filter(({ decoy }) => decoy).length} of them with decoys.`,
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

function exposureSection({ exposure }: AuditReport): Section {
  const rows = exposure.map(({ host, secrets, unverified }) => {
    const rule = HOSTS[host];
    const known =
      [secrets.join(', '), unverified.length > 0 && `unverified: ${unverified.join(', ')}`]
        .filter(Boolean)
        .join('; ') || 'none';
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
      !traced && 'The server was not traced.',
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
    lines: [
      least.names.join(', ') || 'It needs no variables at all.',
      `With this it starts, lists the same tools and passes the chosen calls. ${effort}`,
    ],
  };
}

export function sectionsOf(report: AuditReport): Section[] {
  const { findings, notExercised, limits, exposure } = report;
  const rows = findings.map(({ level, known, rule, message }) => [known ? 'known' : level, rule, message]);
  const environment =
    exposure.length > 0
      ? [leastSection(report), policySection(report), exposureSection(report), tracingSection(report)]
      : [];
  return [
    serverSection(report),
    {
      title: 'Findings',
      columns: ['Level', 'Rule', 'Evidence'],
      rows,
      entries: findings.map(({ entry }) => entry),
      lines: rows.length === 0 ? ['None.'] : [],
    },
    ...environment,
    { title: 'Not exercised', lines: notExercised.length > 0 ? notExercised : ['Every tool was called.'] },
    { title: 'Limits', lines: limits },
  ];
}

export function documentOf(report: AuditReport): ReportDocument {
  return {
    title: `Environment audit of ${report.server.name ?? report.server.target}`,
    verdict: verdictOf(report),
    failed: report.problem !== undefined || failingFindings(report).length > 0,
    incomplete: report.problem !== undefined,
    sections: sectionsOf(report),
    findings: report.findings,
    rules: RULES,
    data: report,
  };
}
