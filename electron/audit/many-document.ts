// The audits of many servers as one report.
import { type AuditReport, type AuditVerdict, RULES } from '../../shared/audit.ts';
import { withReadsFolded } from '../../shared/audit-folding.ts';
import { type NotRun, resultOf, standingOf, summaryOf } from '../../shared/audit-summary.ts';
import { coverageOf, verdictOf, hostsOf } from '../../shared/audit-verdict.ts';
import { plural } from '../../shared/format.ts';
import { failingFindings, type ReportDocument, type ReportFinding, type Section } from '../../shared/reports.ts';

export interface AuditRow {
  /** The same from run to run, for baselines. */
  key: string;
  name: string;
  /** The name of the host whose config has it. */
  host?: string;
  file?: string;
  line?: number;
  report?: AuditReport;
  /** Why the report no longer speaks for the server. */
  outOfDate?: string;
  notRun?: NotRun;
}

const titleOf = ({ name, host }: AuditRow): string => (host ? `${name} (${host})` : name);

function cellsOf(row: AuditRow): string[] {
  const { report, notRun, outOfDate } = row;
  if (!report) return [titleOf(row), notRun?.label ?? 'not audited', '', notRun?.reason ?? ''];
  const summary = summaryOf(report);
  const sentence = outOfDate ?? summary.problem ?? summary.sentence;
  return [titleOf(row), standingOf(summary, outOfDate !== undefined).label, summary.toolsCalled, sentence];
}

function sectionOf(row: AuditRow, report: AuditReport): Section {
  const { package: found, decisions } = report;
  const hosts = hostsOf(report);
  const review = decisions?.review;
  return {
    title: titleOf(row),
    lines: [
      row.outOfDate && `Out of date. ${row.outOfDate}`,
      `${verdictOf(report)} ${coverageOf(report)}`,
      found && `Package: ${[found.name, found.version, found.hash].filter(Boolean).join(' ')}`,
      hosts.length > 0 && `Hosts: ${hosts.join(', ')}`,
      review && `Decision: ${review.decision}, ${review.at}. ${review.remark}`,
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
  for (const { report, outOfDate } of rows) {
    const result = report ? resultOf(summaryOf(report)).label : 'not audited';
    const kind = outOfDate ? 'out of date' : report?.verdict === 'findings' ? 'with findings' : result;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  const parts = Array.from(counts, ([kind, count]) => `${count} ${kind}`);
  return rows.length > 0 ? `${plural(rows.length, 'server')}: ${parts.join(', ')}.` : 'No server was found.';
}

/** `unread` tells of configs and entries that could not be read, whose servers have no row. */
export function manyDocument(rows: AuditRow[], unread: ReportFinding[] = []): ReportDocument {
  const findings = [...unread, ...rows.flatMap(findingsOf)];
  const failed = failingFindings({ findings }).length > 0;
  const allClean = rows.length > 0 && rows.every(({ report, outOfDate }) => report?.verdict === 'clean' && !outOfDate);
  const verdict: AuditVerdict = failed ? 'findings' : allClean ? 'clean' : 'partial';
  const unreadRows = unread.map(({ file = '', message }) => [file, message]);
  return {
    title: 'Audit of servers',
    verdict: tally(rows),
    // A server that breaks the protocol after it has started fails, as it does when it is audited alone.
    failed: failed || rows.some(({ report }) => report?.problem && report.server.revision),
    incomplete: rows.some(({ report, notRun }) => report?.problem ?? notRun?.label === 'not run'),
    sections: [
      { title: 'Servers', columns: ['Server', 'Verdict', 'Tools called', 'What was seen'], rows: rows.map(cellsOf) },
      ...(unread.length > 0 ? [{ title: 'Could not be read', rows: unreadRows }] : []),
      ...rows.flatMap((row) => (row.report ? sectionOf(row, row.report) : [])),
    ],
    findings,
    rules: { ...RULES, unreadable: 'A config or an entry could not be read, and was not audited.' },
    data: { porthole: 'audit', format: 1, createdAt: new Date().toISOString(), verdict, servers: rows, findings },
  };
}
