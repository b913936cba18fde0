import { ShieldCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ServerState } from '../../shared/servers.ts';
import { whyOld } from '../../shared/stamp.ts';
import { useLastAudit } from '../environment/last-audit.ts';
import { Elapsed } from '../ui/Elapsed.tsx';
import { formatWhen } from '../ui/format-when.ts';
import { useLoaded } from '../ui/hooks.ts';
import { Banner, Empty, ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act, showServer, useApp } from '../workbench/app-store.ts';
import { choose, openAuditDialog, startAudit, useChoices, whyUnconfined } from './audit-store.ts';
import { DecisionDialog } from './DecisionDialog.tsx';
import { OptionsDialog } from './OptionsDialog.tsx';
import { ReportParts } from './ReportParts.tsx';
import { SaveDialog } from './SaveDialog.tsx';
import { Signed } from './Sign.tsx';
import { Verdict } from './Verdict.tsx';

function Progress({ serverId, step }: { serverId: string; step: string }): ReactNode {
  const [since] = useState(() => Date.now());
  return (
    <section className="audit-verdict audit-progress ruled" aria-label="Progress">
      <h2>Auditing…</h2>
      <div className="row">
        <span className="dim">
          <Elapsed since={since} />
        </span>
        <button type="button" onClick={() => void act('stopActivity', { serverId })}>
          Stop
        </button>
      </div>
      <p className="dim clipped" role="status">
        <SafeText text={`Now: ${step}`} />
      </p>
      <progress aria-label="The audit is running" />
    </section>
  );
}

function Invitation({ server, whyNone }: { server: ServerState; whyNone: string | undefined }): ReactNode {
  const serverId = server.profile.id;
  const asksFirst = whyNone !== undefined && !server.profile.demo;
  return (
    <div className="audit-invitation stack">
      <h2>
        <Signed sign="none">Not audited yet</Signed>
      </h2>
      {whyNone ? (
        <p className="wrapped">
          <strong>There is no sandbox for it.</strong> {whyNone}
        </p>
      ) : server.profile.transport === 'http' ? (
        <p>
          This server runs elsewhere, so its files and its network cannot be watched. An audit reads its tools, makes
          the calls that you choose, and looks for your secrets in its replies.
        </p>
      ) : (
        <>
          <p>
            An audit starts the server in a sandbox, with a decoy in place of each secret, and calls every tool. You see
            each host, file and program that it uses, and where each secret goes.
          </p>
          <p className="dim row">
            <ShieldCheck size={15} aria-hidden /> It cannot reach your secrets, your home folder or your network.
          </p>
        </>
      )}
      <div className="row">
        <button type="button" className={asksFirst ? undefined : 'primary'} onClick={() => void startAudit(server)}>
          {asksFirst ? 'Audit without a sandbox…' : 'Audit'}
        </button>
        {!asksFirst && (
          <button type="button" onClick={() => openAuditDialog(serverId, 'options')}>
            Options…
          </button>
        )}
      </div>
    </div>
  );
}

export default function AuditTab({ server }: { server: ServerState }): ReactNode {
  const { profile, activity, now } = server;
  const serverId = profile.id;
  const { value: audit, problem: unreadable } = useLastAudit(serverId);
  const dialog = useApp((app) => app.dialog);
  // Asked again as a dialog opens, since the user may have followed the remedy meanwhile.
  const { value: sandbox } = useLoaded(`${profile.transport} ${profile.command} ${dialog}`, async () => ({
    whyNone: await whyUnconfined(server),
  }));
  const { problem = unreadable } = useChoices(serverId);
  const { report, stamp, completeAt, completeApprovedAt, hasBaseline = false } = audit ?? {};
  const whyOutOfDate = stamp && whyOld(stamp, now);
  const opener = (name: 'options' | 'decision' | 'save', label: string): ReactNode => (
    <button type="button" onClick={() => openAuditDialog(serverId, name)}>
      {label}
    </button>
  );
  return (
    <div className="column audit" data-past={activity !== undefined || whyOutOfDate !== undefined}>
      {problem && (
        <Banner tone="error">
          <ProblemView problem={problem} />
        </Banner>
      )}
      {activity ? (
        <Progress serverId={serverId} step={activity} />
      ) : report ? (
        <Verdict {...{ serverId, report, whyOutOfDate }}>
          {opener('options', 'Options…')}
          {opener('decision', 'Decide…')}
          {opener('save', 'Save report…')}
          <button type="button" className="primary" onClick={() => void startAudit(server)}>
            Audit again
          </button>
        </Verdict>
      ) : (
        audit && sandbox && <Invitation server={server} whyNone={sandbox.whyNone} />
      )}
      {activity && !report && <Empty>The report appears here when the server has stopped.</Empty>}
      {completeAt && !activity && (
        <Banner
          tone="warning"
          actions={
            <button type="button" onClick={() => void act('discardStoppedAudit', { serverId })}>
              Discard this one
            </button>
          }
        >
          This audit was stopped. The complete one from {formatWhen(completeAt)} is kept, and shows again if you discard
          this one.{completeApprovedAt && ` You approved that one ${formatWhen(completeApprovedAt)}.`}
        </Banner>
      )}
      {report?.problem && !activity && (
        <Banner
          tone="error"
          actions={
            <button type="button" onClick={() => showServer(serverId, 'connection')}>
              Edit its command
            </button>
          }
        >
          <ProblemView problem={report.problem} />
        </Banner>
      )}
      {report && <ReportParts {...{ server, report, hasBaseline }} outOfDate={whyOutOfDate !== undefined} />}
      {dialog === 'audit-options' && audit && sandbox && (
        <OptionsDialog server={server} audit={audit} whyNone={sandbox.whyNone} />
      )}
      {dialog === 'audit-decision' && report && (
        <DecisionDialog serverId={serverId} report={report} outOfDate={whyOutOfDate} />
      )}
      {dialog === 'audit-save' && (
        <SaveDialog
          onSave={async (format) => choose(serverId, { savedTo: await act('saveAuditReport', { serverId, format }) })}
        />
      )}
    </div>
  );
}
