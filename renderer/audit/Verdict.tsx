import type { ReactNode } from 'react';
import type { AuditReport, Decisions } from '../../shared/audit.ts';
import { resultOf, summaryOf } from '../../shared/audit-summary.ts';
import { coverageOf } from '../../shared/audit-verdict.ts';
import { clip } from '../../shared/format.ts';
import { formatWhen } from '../ui/format-when.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { act, useApp } from '../workbench/app-store.ts';
import { showAllAudits, useChoices } from './audit-store.ts';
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

function describeReview({ decision, remark, at }: NonNullable<Decisions['review']>, what: string): string {
  return `You ${decision} ${what} ${formatWhen(at)}${remark ? `: “${remark}”` : '.'}`;
}

interface Props {
  serverId: string;
  report: AuditReport;
  earlierReview: Decisions['review'];
  whyOutOfDate: string | undefined;
  /** The buttons. */
  children: ReactNode;
}

export function Verdict({ serverId, report, earlierReview, whyOutOfDate, children }: Props): ReactNode {
  const summary = summaryOf(report);
  const { savedTo } = useChoices(serverId);
  const hasOthers = useApp(({ servers }) => servers.length > 1);
  const review = report.decisions?.review;
  const said = review
    ? describeReview(review, 'this')
    : earlierReview && `This report is undecided. ${describeReview(earlierReview, 'an earlier one')}`;
  return (
    <section className="audit-verdict ruled" aria-label="Verdict">
      <h2 aria-live="polite">
        <Signed sign={whyOutOfDate ? 'old' : resultOf(summary).sign}>
          <span className="wrapped">
            <SafeText text={whyOutOfDate ? `Out of date. ${whyOutOfDate}` : summary.sentence} />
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
