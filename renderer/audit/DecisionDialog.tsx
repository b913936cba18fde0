import { type ReactNode, useEffect, useState } from 'react';
import type { AuditReport } from '../../shared/audit.ts';
import { resultOf, sentenceOf, summaryOf } from '../../shared/audit-summary.ts';
import type { Problem } from '../../shared/failure.ts';
import { ask, problemOf } from '../bridge.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act, closeDialog } from '../workbench/app-store.ts';
import { choose, useChoices } from './audit-store.ts';
import { Signed } from './Sign.tsx';

interface Props {
  serverId: string;
  report: AuditReport;
  /** Why it is. */
  outOfDate: string | undefined;
}

export function DecisionDialog({ serverId, report, outOfDate }: Props): ReactNode {
  const given = report.decisions?.review;
  const unfit = report.coverage.stopped ? 'A stopped audit' : outOfDate && 'An audit that is out of date';
  const { remark = given?.remark ?? '' } = useChoices(serverId);
  const summary = summaryOf(report);
  const [refusal, setRefusal] = useState<Problem>();
  // Asking looks at the server's files afresh, and every view hears if they have changed.
  useEffect(() => void act('getAudit', { serverId }), [serverId]);
  async function decide(decision: 'approved' | 'rejected' | undefined): Promise<void> {
    try {
      await ask('decideAudit', { serverId, review: decision && { decision, remark: remark.trim() } });
    } catch (error) {
      return setRefusal(problemOf(error));
    }
    closeDialog();
    choose(serverId, { problem: undefined, savedTo: undefined, remark: decision ? undefined : remark });
  }
  return (
    <Dialog title="Decide on this server" onClose={closeDialog}>
      <p>
        <Signed sign={outOfDate ? 'old' : resultOf(summary).sign}>
          <span className="wrapped">
            <SafeText text={sentenceOf(summary, { outOfDate })} />
          </span>
        </Signed>
      </p>
      <textarea
        className="audit-remark"
        aria-label="Remark"
        placeholder="Your remark, such as why, or on what conditions"
        maxLength={10_000}
        value={remark}
        onChange={({ target }) => choose(serverId, { remark: target.value })}
      />
      <p className="dim">
        {unfit && `${unfit} cannot be approved. `}Both are saved with the report. An approval holds until something new
        is seen, and a rejection until you change it.
      </p>
      {refusal && <ProblemView problem={refusal} />}
      <div className="row">
        {given && (
          <button type="button" className="link" onClick={() => void decide(undefined)}>
            Withdraw the decision
          </button>
        )}
        <span className="grow" />
        <button type="button" onClick={closeDialog}>
          Cancel
        </button>
        <button type="button" onClick={() => void decide('rejected')}>
          Reject
        </button>
        <button type="button" disabled={Boolean(unfit)} onClick={() => void decide('approved')}>
          Approve
        </button>
      </div>
    </Dialog>
  );
}
