import type { ReactNode } from 'react';
import type { AuditReport, Review } from '../../shared/audit.ts';
import { asSaved, resultOf, standingOf, summaryOf } from '../../shared/audit-summary.ts';
import { coverageOf } from '../../shared/audit-verdict.ts';
import { clip } from '../../shared/format.ts';
import { formatWhen } from '../ui/format-when.ts';
import { useForgetting } from '../ui/hooks.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { act, useApp } from '../workbench/app-store.ts';
import { choose, showAllAudits, useChoices } from './audit-store.ts';
import { Signed } from './Sign.tsx';

function PackageChips({ name, version, hash }: NonNullable<AuditReport['package']>): ReactNode {
  return (
    <>
      {name && (
        <span className="chip clipped">
          <SafeText text={version ? `${name} ${version}` : name} />
        </span>
      )}
      {hash && (
        <button
          type="button"
          className="chip mono"
          title={`Copy ${hash}`}
          onClick={() => void act('copyText', { text: hash })}
        >
          {clip(hash, 18)}
        </button>
      )}
    </>
  );
}

function describeReview({ decision, remark, at }: Review, what: string): string {
  return `You ${decision} ${what} ${formatWhen(at)}${remark ? `: “${remark}”` : '.'}`;
}

interface Props {
  serverId: string;
  report: AuditReport;
  whyOutOfDate: string | undefined;
  /** The buttons. */
  children: ReactNode;
}

export function Verdict({ serverId, report, whyOutOfDate, children }: Props): ReactNode {
  const summary = summaryOf(report);
  const { savedTo } = useChoices(serverId);
  useForgetting(savedTo, () => choose(serverId, { savedTo: undefined }));
  const hasOthers = useApp(({ servers }) => servers.length > 1);
  const { review, lapsed } = asSaved(report, { outOfDate: whyOutOfDate }).decisions ?? {};
  const said = review
    ? describeReview(review, 'this server')
    : lapsed && `Your approval no longer holds. ${describeReview(lapsed, 'it')}`;
  const isRejected = review?.decision === 'rejected';
  const sign = isRejected
    ? 'error'
    : whyOutOfDate
      ? 'old'
      : (lapsed ? standingOf(summary, {}) : resultOf(summary)).sign;
  const preface = isRejected ? 'Rejected. ' : lapsed && !whyOutOfDate ? 'Decide again. ' : '';
  return (
    <section className="audit-verdict ruled" aria-label="Verdict">
      <h2 aria-live="polite">
        <Signed sign={sign}>
          <span className="wrapped">
            <SafeText text={`${preface}${whyOutOfDate ? `Out of date. ${whyOutOfDate}` : summary.sentence}`} />
          </span>
        </Signed>
      </h2>
      <div className="row wraps">{children}</div>
      <p className="dim wrapped">
        <SafeText text={`${whyOutOfDate ? `It was: ${summary.sentence} ` : ''}${coverageOf(report)}`} />
      </p>
      <div className="row dim audit-facts">
        {report.package && <PackageChips {...report.package} />}
        <span>Audited {formatWhen(report.createdAt)}.</span>
        <span className="clipped grow" role="status" title={said}>
          <SafeText text={savedTo ? `Saved to ${savedTo}` : (said ?? '')} />
        </span>
        {hasOthers && (
          <button type="button" className="link" onClick={showAllAudits}>
            All servers
          </button>
        )}
      </div>
    </section>
  );
}
