// An audit in a few words, for the sidebar and for the table of many servers.
import type { AuditReport, AuditVerdict, Review } from './audit.ts';
import { withReadsFolded } from './audit-folding.ts';
import { fewOf, hostsOf, verdictOf } from './audit-verdict.ts';
import type { Problem } from './failure.ts';
import { clip, plural } from './format.ts';
import { failingFindings } from './reports.ts';

export interface AuditSummary {
  verdict: AuditVerdict;
  sentence: string;
  failing: number;
  /** How many of those only ask whether a host is expected. */
  questions: number;
  /** Why it could not be examined. */
  problem?: string;
  /** The gravest finding, which `problem` does not tell of. */
  worst?: string;
  /** It answered the handshake. */
  started?: boolean;
  stopped?: boolean;
  /** `lapsed` is an approval that no longer holds. */
  decision?: Review['decision'] | 'lapsed';
  /** As `api.example and 2 more`. */
  hosts: string;
  /** As `5 of 6`. */
  toolsCalled: string;
}

/** Why a server was left out when many were audited. */
export interface NotRun {
  label: 'switched off' | 'remote' | 'needs input' | 'not run';
  reason: string;
}

export type SignKind = 'error' | 'warning' | 'question' | 'partial' | 'ok' | 'old' | 'none';

export interface Standing {
  sign: SignKind;
  label: string;
}

/** An exit code says little, so the line of stderr that names the error goes with it. */
function withCause({ code, message, evidence }: Problem): string {
  const lines = code === 'exited' ? (evidence?.trim().split('\n') ?? []) : [];
  const cause = lines.findLast((line) => /^\S*(error|exception)\b/i.test(line)) ?? lines.at(-1);
  return cause ? `${withFullStop(message)} It said: ${clip(cause.trim(), 200)}` : message;
}

export function summaryOf(report: AuditReport): AuditSummary {
  const failing = failingFindings(withReadsFolded(report));
  const tools = report.tools?.details;
  return {
    verdict: report.verdict,
    sentence: verdictOf(report),
    failing: failing.length,
    questions: failing.filter(({ answer }) => answer === 'open').length,
    problem: report.problem && withCause(report.problem),
    worst: failing[0]?.message,
    started: report.server.revision !== undefined,
    stopped: report.coverage.stopped,
    decision: report.decisions?.review?.decision ?? (report.decisions?.lapsed && 'lapsed'),
    hosts: fewOf(hostsOf(report)),
    toolsCalled: tools ? `${tools.filter(({ outcome }) => outcome !== 'not called').length} of ${tools.length}` : '',
  };
}

/** What the audit itself came to. */
export function resultOf({ verdict, failing, questions, problem, started, stopped }: AuditSummary): Standing {
  const also = failing > 0 ? `, ${plural(failing, 'finding')}` : '';
  if (problem !== undefined) return { sign: 'error', label: `${started ? 'failed' : 'did not start'}${also}` };
  if (verdict === 'clean') return { sign: 'ok', label: 'clean' };
  if (verdict === 'partial') return { sign: 'partial', label: stopped ? 'stopped' : 'partial' };
  return failing === questions
    ? { sign: 'question', label: plural(questions, 'question') }
    : { sign: 'error', label: plural(failing, 'finding') };
}

/** Why a report no longer speaks for its server. */
export interface Staleness {
  outOfDate?: string;
  /** A later audit could not be begun. */
  notRun?: NotRun;
}

/** With the reviewer's decision. Only what is clean and current gets the sign of a pass, even if it was approved. */
export function standingOf(summary: AuditSummary, { outOfDate, notRun }: Staleness): Standing {
  if (summary.decision === 'rejected') return { sign: 'error', label: 'rejected' };
  if (notRun) return { sign: 'error', label: notRun.label };
  if (outOfDate) return { sign: 'old', label: 'out of date' };
  const result = resultOf(summary);
  if (summary.decision === undefined) return result;
  if (summary.decision === 'lapsed')
    return { sign: result.sign === 'error' ? 'error' : 'question', label: 'decide again' };
  return { sign: result.sign === 'ok' || result.sign === 'partial' ? result.sign : 'warning', label: 'approved' };
}

export const withFullStop = (text: string): string => text.replace(/(?<![.!?…])$/, '.');

/** What was seen, for a row of the table. */
export function sentenceOf({ problem, worst, sentence }: AuditSummary, { outOfDate, notRun }: Staleness): string {
  const why = notRun ? `Not run. ${notRun.reason}` : outOfDate && `Out of date. ${outOfDate}`;
  const said = problem && worst ? `${withFullStop(problem)} ${worst}` : (problem ?? sentence);
  return why ? `${withFullStop(why)} The last audit said: ${said}` : said;
}

/** A report as it is passed on: approved or `clean` only if that is how it stands now. */
export function asSaved(report: AuditReport, { outOfDate, notRun }: Staleness): AuditReport {
  const { decisions, verdict } = report;
  const { sign, label } = standingOf(summaryOf(report), { outOfDate, notRun });
  const hasLapsed = decisions?.review?.decision === 'approved' && label !== 'approved';
  return {
    ...report,
    verdict: verdict === 'clean' && sign !== 'ok' ? 'partial' : verdict,
    decisions: hasLapsed ? { ...decisions, review: undefined, lapsed: decisions.review } : decisions,
    outOfDate,
  };
}

export function describeDecision({ decisions }: AuditReport): string | undefined {
  const { review, lapsed } = decisions ?? {};
  if (review) return `${review.decision}, ${review.at}`;
  return lapsed && `needed again. The approval of ${lapsed.at} no longer holds`;
}
