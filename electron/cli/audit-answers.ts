// The command line cannot ask whether a host is expected, so it goes by the answers that were given before.
import type { AuditReport, Decisions, SecretRoute } from '../../shared/audit.ts';
import { applyDecisions } from '../../shared/audit-verdict.ts';
import type { Profile } from '../../shared/profile.ts';
import { compareAudits, whyForeign } from '../audit/changes.ts';
import { routesAnswered } from '../audit/kept-audit.ts';
import { currentMachine } from '../environment/machine.ts';
import type { Baseline } from '../reports/baseline.ts';
import { auditRecords } from '../storage/audit-records.ts';
import { dataFolder } from '../storage/data-folder.ts';
import type { Terminal } from './terminal.ts';

const NO_ANSWERS: Decisions = { expected: [], unexpected: [] };

/** Only a saved server has any. */
export function windowAnswers({ id }: Profile, terminal: Terminal): Decisions {
  const record = auditRecords(dataFolder(currentMachine()), (message) => terminal.note(message)).find(id);
  return record ? routesAnswered(record) : NO_ANSWERS;
}

/** A baseline speaks only for a secret about which nothing newer is said, so it never excuses a host that was given up. */
export function allAnswers(secretHosts: SecretRoute[] | undefined, saved: Decisions, baseline?: Baseline): Decisions {
  const expected = [...(secretHosts ?? []), ...saved.expected];
  const answered = new Set([...expected, ...saved.unexpected].map(({ name }) => name));
  const earlier = (kind: 'expected' | 'unexpected'): SecretRoute[] =>
    baseline?.decisions?.[kind].filter(({ name }) => !answered.has(name)) ?? [];
  return {
    expected: [...expected, ...earlier('expected')],
    unexpected: [...saved.unexpected, ...earlier('unexpected')],
  };
}

/** The report with those answers, and compared with the baseline. */
export function settled(found: AuditReport, baseline: Baseline | undefined, saved = NO_ANSWERS): AuditReport {
  const own = baseline && !whyForeign(baseline, found) ? baseline : undefined;
  const report = applyDecisions(found, allAnswers(found.decisions?.expected, saved, own));
  return baseline ? compareAudits(report, baseline) : report;
}
