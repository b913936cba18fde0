import './environment.css';
import type { ReactNode } from 'react';
import type { AuditReport } from '../../shared/audit.ts';
import { unchosenSecrets, type Variable } from '../../shared/environment.ts';
import { plural } from '../../shared/format.ts';
import type { Profile } from '../../shared/profile.ts';
import type { ServerState } from '../../shared/servers.ts';
import { useDraft } from '../options/draft-store.ts';
import { Banner } from '../ui/notices.tsx';
import { useApp } from '../workbench/app-store.ts';
import { type EnvironmentView, proposeAudit, showView, useChoices, useReport } from './audit-store.ts';
import { AuditDialog } from './AuditDialog.tsx';
import { BasePicker, chooseBase } from './BasePicker.tsx';
import { ReportView } from './ReportView.tsx';
import { VariablesView } from './VariablesView.tsx';

function ExposureBanner({
  profile,
  exposed,
  report,
}: {
  profile: Profile;
  exposed: Variable[];
  report: AuditReport | undefined;
}): ReactNode {
  const names = new Set<string | null>(exposed.map(({ name }) => name));
  const count = (...rules: string[]): number =>
    new Set(
      report?.findings
        .filter(({ rule, variable }) => rules.includes(rule) && names.has(variable))
        .map(({ variable }) => variable),
    ).size;
  const [read, passedOn] = [count('read'), count('leaked', 'sent')];
  return (
    <Banner
      tone="error"
      actions={
        profile.environment.base !== 'defaults' && (
          <button type="button" onClick={() => void chooseBase(profile.id, 'defaults')}>
            Use safe defaults
          </button>
        )
      }
    >
      <strong className="error">
        {plural(exposed.length, 'secret')} that you did not choose {exposed.length === 1 ? 'reaches' : 'reach'} this
        server.
      </strong>
      {read + passedOn > 0 && ` In the last run with decoys it read ${read}, and leaked or sent ${passedOn}.`}
    </Banner>
  );
}

export function EnvironmentTab({ server }: { server: ServerState }): ReactNode {
  const draft = useDraft(server);
  const { profile, preview } = draft;
  const { view } = useChoices(profile.id);
  const report = useReport(profile.id);
  const proposing = useApp(({ dialog }) => dialog === 'audit');
  if (!preview) return null;
  const exposed = unchosenSecrets(preview.variables);
  const busy = server.activity !== undefined;
  const viewButton = (shown: EnvironmentView, label: string): ReactNode => (
    <button type="button" aria-pressed={view === shown} onClick={() => showView(profile.id, shown)}>
      {label}
    </button>
  );
  return (
    <>
      <div className="toolbar ruled wraps environment-bar">
        <span className="dim base-label">Start from</span>
        <BasePicker profile={profile} />
        <span className="grow" />
        <div className="segmented" role="group" aria-label="View">
          {viewButton('variables', 'Variables')}
          {viewButton('hosts', 'Compare hosts')}
          {viewButton('report', 'Report')}
        </div>
        <div className="row wraps">
          <button type="button" disabled={busy} onClick={() => proposeAudit(profile.id, true)}>
            Find least environment
          </button>
          <button type="button" className="primary" disabled={busy} onClick={() => proposeAudit(profile.id, false)}>
            Run with decoys
          </button>
        </div>
      </div>
      {exposed.length > 0 && view === 'variables' && (
        <ExposureBanner profile={profile} exposed={exposed} report={report} />
      )}
      {view === 'report' ? (
        <ReportView server={server} report={report} />
      ) : (
        <VariablesView server={server} draft={draft} preview={preview} report={report} byHost={view === 'hosts'} />
      )}
      {proposing && <AuditDialog server={server} report={report} />}
    </>
  );
}
