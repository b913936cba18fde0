// An audit in a few words, for the sidebar and for the table of many servers.
import type { AuditReport, AuditVerdict } from './audit.ts';
import { withReadsFolded } from './audit-folding.ts';
import { fewOf, hostsOf, verdictOf } from './audit-verdict.ts';
import { plural } from './format.ts';
import { failingFindings } from './reports.ts';

export interface AuditSummary {
  verdict: AuditVerdict;
  sentence: string;
  failing: number;
  /** How many of those only ask whether a host is expected. */
  questions: number;
  /** Why it could not be examined. */
  problem?: string;
  /** It answered the handshake. */
  started?: boolean;
  decision?: 'approved' | 'rejected';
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

export function summaryOf(report: AuditReport): AuditSummary {
  const failing = failingFindings(withReadsFolded(report));
  const tools = report.tools?.details;
  return {
    verdict: report.verdict,
    sentence: verdictOf(report),
    failing: failing.length,
    questions: failing.filter(({ answer }) => answer === 'open').length,
    problem: report.problem?.message,
    started: report.server.revision !== undefined,
    decision: report.decisions?.review?.decision,
    hosts: fewOf(hostsOf(report)),
    toolsCalled: tools ? `${tools.filter(({ outcome }) => outcome !== 'not called').length} of ${tools.length}` : '',
  };
}

/** What the audit itself came to. */
export function resultOf({ verdict, failing, questions, problem, started }: AuditSummary): Standing {
  if (problem !== undefined && failing === 0) return { sign: 'error', label: started ? 'failed' : 'did not start' };
  if (verdict === 'clean') return { sign: 'ok', label: 'clean' };
  if (verdict === 'partial') return { sign: 'partial', label: 'partial' };
  return failing === questions
    ? { sign: 'question', label: plural(questions, 'question') }
    : { sign: 'error', label: plural(failing, 'finding') };
}

/** With the reviewer's decision. Only what is clean and current gets the sign of a pass, even if it was approved. */
export function standingOf(summary: AuditSummary, outOfDate: boolean): Standing {
  if (outOfDate) return { sign: 'old', label: 'out of date' };
  if (summary.decision === 'rejected') return { sign: 'error', label: 'rejected' };
  const result = resultOf(summary);
  if (summary.decision === undefined) return result;
  return { sign: result.sign === 'ok' || result.sign === 'partial' ? result.sign : 'warning', label: 'approved' };
}
