// How a server's stored audit changes with a run, an answer or a decision, and what it then shows.
import type { AuditReport, Decisions, Review, SecretRoute } from '../../shared/audit.ts';
import { applyDecisions, routeOf } from '../../shared/audit-verdict.ts';
import { Failure } from '../../shared/failure.ts';
import { failingFindings } from '../../shared/reports.ts';
import { whyOld } from '../../shared/stamp.ts';
import { type Baseline, baselineSchema, compareWithBaseline } from '../reports/baseline.ts';
import type { AuditRecord, AuditRun } from '../storage/audit-records.ts';
import { changesBetween, compareAudits } from './changes.ts';
import { isSameRoute } from './withdrawal.ts';

/** A stopped audit is shown in front of the last complete one. */
export const shownRun = ({ stopped, last }: AuditRecord): AuditRun | undefined => stopped ?? last;

export function routesAnswered({ answers }: AuditRecord): Decisions {
  const routes = (expected: boolean): SecretRoute[] =>
    answers.filter((answer) => answer.expected === expected).map(({ name, host }) => ({ name, host }));
  return { expected: routes(true), unexpected: routes(false) };
}

function decisionsOn({ decisions, coverage }: AuditReport, record: AuditRecord): Decisions {
  const { review, lapsed } = record;
  const { expected, unexpected } = routesAnswered(record);
  const isOfAnother = coverage.stopped && review?.decision === 'approved';
  return {
    expected: [...(decisions?.expected ?? []), ...expected],
    unexpected,
    review: isOfAnother ? undefined : review,
    lapsed,
  };
}

const answered = (report: AuditReport, record: AuditRecord): AuditReport =>
  applyDecisions(report, decisionsOn(report, record));

function shown(report: AuditReport, record: AuditRecord): AuditReport {
  const decided = answered(report, record);
  return record.baseline ? compareAudits(decided, baselineSchema.parse(record.baseline)) : decided;
}

export function shownReport(record: AuditRecord): AuditReport | undefined {
  const run = shownRun(record);
  return run && shown(run.report, record);
}

/** Only an approval lapses. A rejection stands until the reviewer changes it. */
function lapsing(record: AuditRecord): AuditRecord {
  return record.review?.decision === 'approved' ? { ...record, review: undefined, lapsed: record.review } : record;
}

/** For a change in how the same report is judged: an approval does not cover what only now counts against it. */
function rejudged(before: AuditRecord, after: AuditRecord): AuditRecord {
  if (!before.last || !after.last) return after;
  const seen = failingFindings(shown(before.last.report, before));
  const isWorse =
    failingFindings(
      compareWithBaseline({ findings: failingFindings(shown(after.last.report, after)) }, { findings: seen }),
    ).length > 0;
  return isWorse ? lapsing(after) : after;
}

function setting({ coverage: { confinement, allowedHosts, generated }, policy }: AuditReport): string {
  return JSON.stringify([confinement, allowedHosts, generated, policy.worstCase]);
}

/** Whether `after` shows anything that whoever approved `before` did not see. */
function showsMore(before: AuditRun, after: AuditRun, record: AuditRecord): boolean {
  const [old, now] = [answered(before.report, record), answered(after.report, record)];
  const { hosts, files, programs, tools, package: code, findings, outcomes } = changesBetween(old, now);
  const isMore = [hosts?.added, files?.added, programs?.added, findings?.added, findings?.graver, tools].some(
    (list) => list?.length,
  );
  if (isMore) return true;
  // A stopped audit does not take the place of the approved one, so it need not match it in all else.
  if (now.coverage.stopped) return false;
  const hashes = new Map(before.code?.map(({ path, hash }) => [path, hash]));
  return Boolean(
    code ??
    (outcomes?.length ||
      now.problem ||
      now.verdict !== old.verdict ||
      setting(now) !== setting(old) ||
      whyOld(before.stamp, after.stamp) ||
      after.code?.some(({ path, hash }) => !hash || hashes.get(path) !== hash)),
  );
}

export function withRun(record: AuditRecord, run: AuditRun): AuditRecord {
  const { last } = record;
  const earlier = last?.report.problem ? record.lastExamined : last?.report;
  // Only a baseline that the user chose accepts findings. The audit before this one just shows what has changed.
  const changes = earlier && changesBetween(answered(earlier, record), answered(run.report, record));
  const settings = earlier && last && (setting(earlier) !== setting(run.report) || !!whyOld(last.stamp, run.stamp));
  const kept = { ...run, report: { ...run.report, changes: changes && { ...changes, settings } } };
  const next = run.report.coverage.stopped
    ? { ...record, stopped: kept }
    : { ...record, last: kept, stopped: undefined, lastExamined: run.report.problem ? earlier : undefined };
  return last && !showsMore(last, run, record) ? next : lapsing(next);
}

/** Without `expected`, the question is open again. The answer overrules the secret hosts that the audit ran with. */
export function withAnswer(record: AuditRecord, route: SecretRoute, expected: boolean | undefined): AuditRecord {
  const others = <Route extends SecretRoute>(routes: Route[] = []): Route[] =>
    routes.filter((other) => !isSameRoute(other, route));
  // A secret host without a port still holds for the other ports that were seen.
  const stillExpected = ({ decisions, findings }: AuditReport): SecretRoute[] => {
    const had = decisions?.expected ?? [];
    const kept = others(had);
    const dropped = had.filter((typed) => !kept.includes(typed));
    const seen = findings.filter(({ destination }) => destination).map(routeOf);
    return [...kept, ...others(seen).filter((other) => dropped.some((typed) => isSameRoute(typed, other)))];
  };
  const overruled = (run: AuditRun | undefined): AuditRun | undefined =>
    run && {
      ...run,
      report: { ...run.report, decisions: { expected: stillExpected(run.report), unexpected: [] } },
    };
  const answers = [...others(record.answers), ...(expected === undefined ? [] : [{ ...route, expected }])];
  const runs = expected ? {} : { last: overruled(record.last), stopped: overruled(record.stopped) };
  return rejudged(record, { ...record, ...runs, answers });
}

export function withBaseline(record: AuditRecord, baseline: Baseline | undefined): AuditRecord {
  return rejudged(record, { ...record, baseline });
}

export function withReview(record: AuditRecord, review: Review | undefined): AuditRecord {
  if (record.stopped && review?.decision === 'approved')
    throw new Failure('state', 'An audit that was stopped cannot be approved.', { hint: 'Audit the server again.' });
  return { ...record, review, lapsed: undefined };
}
