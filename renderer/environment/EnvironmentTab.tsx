import './environment.css';
import type { ReactNode } from 'react';
import type { AuditReport } from '../../shared/audit.ts';
import { unchosenSecrets, type Variable } from '../../shared/environment.ts';
import { plural } from '../../shared/format.ts';
import type { Profile } from '../../shared/profile.ts';
import type { ServerState } from '../../shared/servers.ts';
import { whyOld } from '../../shared/stamp.ts';
import { useDraft } from '../options/draft-store.ts';
import { Banner } from '../ui/notices.tsx';
import { BasePicker, chooseBase } from './BasePicker.tsx';
import { type EnvironmentView, showView, useViews } from './environment-store.ts';
import { useLastAudit } from './last-audit.ts';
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
      {read + passedOn > 0 && ` In its last audit it read ${read}, and leaked or sent ${passedOn}.`}
    </Banner>
  );
}

export function EnvironmentTab({ server }: { server: ServerState }): ReactNode {
  const draft = useDraft(server);
  const { profile, preview } = draft;
  const view = useViews((views) => views[profile.id]) ?? 'variables';
  const audit = useLastAudit(profile.id).value;
  const report = audit?.stamp && !whyOld(audit.stamp, server.now) ? audit.report : undefined;
  if (!preview) return null;
  const exposed = unchosenSecrets(preview.variables);
  const viewButton = (shown: EnvironmentView, label: string): ReactNode => (
    <button type="button" aria-pressed={view === shown} onClick={() => showView(profile.id, shown)}>
      {label}
    </button>
  );
  return (
    <>
      <div className="toolbar ruled wraps">
        <span className="dim">Start from</span>
        <BasePicker profile={profile} />
        <span className="grow" />
        <div className="segmented" role="group" aria-label="View">
          {viewButton('variables', 'Variables')}
          {viewButton('hosts', 'Compare hosts')}
        </div>
      </div>
      {exposed.length > 0 && view === 'variables' && (
        <ExposureBanner profile={profile} exposed={exposed} report={report} />
      )}
      <VariablesView server={server} draft={draft} preview={preview} report={report} byHost={view === 'hosts'} />
    </>
  );
}
