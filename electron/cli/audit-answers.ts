// The command line cannot ask whether a host is expected, so it goes by the answers that were given before.
import type { AuditReport, Decisions, SecretRoute } from '../../shared/audit.ts';
import { applyDecisions } from '../../shared/audit-verdict.ts';
import type { Profile } from '../../shared/profile.ts';
import { compareAudits, whyForeign } from '../audit/changes.ts';
import { routesAnswered } from '../audit/kept-audit.ts';
import { isSameRoute } from '../audit/withdrawal.ts';
import { currentMachine } from '../environment/machine.ts';
import type { Baseline } from '../reports/baseline.ts';
import { auditRecords } from '../storage/audit-records.ts';
import { dataFolder } from '../storage/data-folder.ts';
import type { Terminal } from './terminal.ts';

const NO_ANSWERS: Decisions = { expected: [], unexpected: [] };

/** Only a saved server has any. */
export function windowAnswers({ id }: Profile, terminal: Terminal): Decisions {
  const record = auditRecords(dataFolder(currentMachine()), (message) => terminal.note(message)).find(id);
  if (record?.review?.decision === 'rejected')
    terminal.note(`warning: this server was rejected in the window on ${record.review.at.slice(0, 10)}.`);
  return record ? routesAnswered(record) : NO_ANSWERS;
}

/** A baseline's "Not expected" gives way only to an "Expected" in the window. */
export function refusedIn(baseline: Baseline | undefined, saved: Decisions): SecretRoute[] {
  const { unexpected = [] } = baseline?.decisions ?? {};
  return unexpected.filter((route) => !saved.expected.some((newer) => isSameRoute(newer, route)));
}

/** A baseline excuses only a secret about which nothing newer is said, so never a host that was given up. */
export function allAnswers(
  server: AuditReport['server'],
  secretHosts: SecretRoute[] | undefined,
  saved: Decisions,
  baseline: Baseline | undefined,
): Decisions {
  const own = baseline && !whyForeign(baseline, { server }) ? baseline : undefined;
  const expected = [...(secretHosts ?? []), ...saved.expected];
  const answered = new Set([...expected, ...saved.unexpected].map(({ name }) => name));
  return {
    expected: [...expected, ...(own?.decisions?.expected.filter(({ name }) => !answered.has(name)) ?? [])],
    unexpected: [...saved.unexpected, ...refusedIn(own, saved)],
  };
}

/** The report with those answers, and compared with the baseline. */
export function settled(found: AuditReport, baseline: Baseline | undefined, saved = NO_ANSWERS): AuditReport {
  const report = applyDecisions(found, allAnswers(found.server, found.decisions?.expected, saved, baseline));
  return baseline ? compareAudits(report, baseline) : report;
}
