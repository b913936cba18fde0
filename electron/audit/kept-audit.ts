// How a server's stored audit changes with a new run, and what it shows once the user's decisions are applied.
import type { AuditReport, SecretRoute } from '../../shared/audit.ts';
import { applyDecisions } from '../../shared/audit-verdict.ts';
import { failingFindings } from '../../shared/reports.ts';
import { whyOld } from '../../shared/stamp.ts';
import { baselineSchema } from '../reports/baseline.ts';
import type { AuditRecord } from '../storage/audit-records.ts';
import { compareAudits } from './changes.ts';

type Run = NonNullable<AuditRecord['last']>;

export function shownReport({ last, answers, baseline }: AuditRecord): AuditReport | undefined {
  if (!last) return undefined;
  const routes = (expected: boolean): SecretRoute[] =>
    answers.filter((answer) => answer.expected === expected).map(({ name, host }) => ({ name, host }));
  const decided = applyDecisions(last.report, {
    expected: [...(last.report.decisions?.expected ?? []), ...routes(true)],
    unexpected: routes(false),
    review: last.review,
  });
  return baseline ? compareAudits(decided, baselineSchema.parse(baseline)) : decided;
}

/** A decision holds for a later audit only if the reviewer would have seen the same. */
function isSameAs(before: Run, after: Run): boolean {
  const compared = compareAudits(after.report, before.report);
  return (
    !whyOld(before.stamp, after.stamp) &&
    !after.report.problem &&
    after.report.verdict === before.report.verdict &&
    !compared.changes?.package &&
    failingFindings(compared).length === 0
  );
}

export function withRun(record: AuditRecord, run: Run): AuditRecord {
  const { last } = record;
  const earlier = last?.report.problem ? record.lastExamined : last?.report;
  // Only a baseline that the user chose accepts findings. The audit before this one just shows what has changed.
  const changes = earlier && !run.report.problem ? compareAudits(run.report, earlier).changes : undefined;
  const review = last && isSameAs(last, run) ? last.review : undefined;
  return {
    ...record,
    last: { ...run, report: { ...run.report, changes }, review },
    earlierReview: review ? undefined : (last?.review ?? record.earlierReview),
    lastExamined: run.report.problem ? earlier : undefined,
  };
}

export function withAnswer(record: AuditRecord, route: SecretRoute, expected: boolean | undefined): AuditRecord {
  const others = record.answers.filter(({ name, host }) => name !== route.name || host !== route.host);
  return { ...record, answers: expected === undefined ? others : [...others, { ...route, expected }] };
}
