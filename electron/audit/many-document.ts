// The audits of many servers as one report.
import { type AuditReport, type AuditVerdict, RULES } from '../../shared/audit.ts';
import { withReadsFolded } from '../../shared/audit-folding.ts';
import {
  asSaved,
  describeDecision,
  sentenceOf,
  type Staleness,
  standingOf,
  summaryOf,
} from '../../shared/audit-summary.ts';
import { coverageOf, verdictOf, hostsOf } from '../../shared/audit-verdict.ts';
import { plural } from '../../shared/format.ts';
import { failingFindings, type ReportDocument, type ReportFinding, type Section } from '../../shared/reports.ts';

export interface AuditRow extends Staleness {
  /** The same from run to run, for baselines. */
  key: string;
  name: string;
  /** The name of the host whose config has it. */
  host?: string;
  file?: string;
  line?: number;
  report?: AuditReport;
}

/** What a list of findings alone would not show. */
const NEEDS_NOTICE = ['rejected', 'not run', 'out of date', 'decide again', 'stopped'];
const AFTER_A_COUNT: Partial<Record<string, string>> = {
  'decide again': 'needing a new decision',
  'needs input': 'needing input',
};

const titleOf = ({ name, host }: AuditRow): string => (host ? `${name} (${host})` : name);

function labelOf(row: AuditRow): string {
  return row.report ? standingOf(summaryOf(row.report), row).label : (row.notRun?.label ?? 'not audited');
}

function cellsOf(row: AuditRow): string[] {
  const summary = row.report && summaryOf(row.report);
  const seen = summary ? sentenceOf(summary, row) : (row.notRun?.reason ?? '');
  return [titleOf(row), labelOf(row), summary?.toolsCalled ?? '', seen];
}

function sectionOf(row: AuditRow, report: AuditReport): Section {
  const { package: found, decisions } = report;
  const hosts = hostsOf(report);
  const decision = describeDecision(asSaved(report, row));
  return {
    title: titleOf(row),
    lines: [
      row.notRun && `Not run. ${row.notRun.reason} This is its audit of ${report.createdAt}.`,
      row.outOfDate && `Out of date. ${row.outOfDate}`,
      `${verdictOf(report)} ${coverageOf(report)}`,
      report.problem?.hint,
      found && `Package: ${[found.name, found.version, found.hash].filter(Boolean).join(' ')}`,
      hosts.length > 0 && `Hosts: ${hosts.join(', ')}`,
      decision && `Decision: ${decision}. ${(decisions?.review ?? decisions?.lapsed)?.remark ?? ''}`,
    ].filter((line) => typeof line === 'string'),
    rows: withReadsFolded(report)
      .findings.filter(({ level }) => level !== 'note')
      .map(({ level, known, rule, message }) => [known ? 'known' : level, rule, message]),
  };
}

function findingsOf(row: AuditRow): ReportFinding[] {
  return (row.report?.findings ?? []).map((finding) => ({
    ...finding,
    evidence: undefined,
    entry: undefined,
    id: `${row.key}:${finding.id}`,
    server: row.name,
    message: `${row.name}: ${finding.message}`,
    ...(finding.file ? {} : { file: row.file, line: row.line }),
  }));
}

function tally(rows: AuditRow[]): string {
  const counts = new Map<string, number>();
  for (const label of rows.map(labelOf)) {
    const kind = /^\d/.test(label) ? 'with findings' : (AFTER_A_COUNT[label] ?? label.replace(/,.*/, ''));
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  const parts = Array.from(counts, ([kind, count]) => `${count} ${kind}`);
  return rows.length > 0 ? `${plural(rows.length, 'server')}: ${parts.join(', ')}.` : 'No server was found.';
}

/** `unread` tells of configs and entries that could not be read, whose servers have no row. */
export function manyDocument(rows: AuditRow[], unread: ReportFinding[] = []): ReportDocument {
  const findings = [...unread, ...rows.flatMap(findingsOf)];
  const failed = failingFindings({ findings }).length > 0;
  const servers = rows.map((row) => ({
    ...row,
    report: row.report && asSaved(row.report, row),
    standing: labelOf(row),
  }));
  const allClean = rows.length > 0 && servers.every(({ report }) => report?.verdict === 'clean');
  const caveats = rows
    .filter((row) => row.report && NEEDS_NOTICE.includes(labelOf(row)))
    .map((row) => `${titleOf(row)}: ${labelOf(row)}.`);
  const verdict: AuditVerdict = failed ? 'findings' : allClean ? 'clean' : 'partial';
  const unreadRows = unread.map(({ file = '', message }) => [file, message]);
  return {
    title: 'Audit of servers',
    verdict: tally(rows),
    caveats,
    partial: !allClean,
    // A server that breaks the protocol after it has started fails, as it does when it is audited alone.
    failed:
      failed || rows.some((row) => labelOf(row) === 'rejected' || (row.report?.problem && row.report.server.revision)),
    incomplete: rows.some(({ report, notRun }) => report?.problem ?? notRun?.label === 'not run'),
    sections: [
      { title: 'Servers', columns: ['Server', 'Verdict', 'Tools called', 'What was seen'], rows: rows.map(cellsOf) },
      ...(unread.length > 0 ? [{ title: 'Could not be read', rows: unreadRows }] : []),
      ...rows.flatMap((row) => (row.report ? sectionOf(row, row.report) : [])),
    ],
    findings,
    rules: { ...RULES, unreadable: 'A config or an entry could not be read, and was not audited.' },
    data: { porthole: 'audit', format: 1, createdAt: new Date().toISOString(), verdict, servers, findings },
  };
}
