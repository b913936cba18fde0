import { type ReactNode, useState } from 'react';
import { sentenceOf } from '../../shared/audit-summary.ts';
import { plural } from '../../shared/format.ts';
import type { ServerState } from '../../shared/servers.ts';
import { whyOld } from '../../shared/stamp.ts';
import { ask } from '../bridge.ts';
import { formatWhen } from '../ui/format-when.ts';
import { useForgetting, useLoaded } from '../ui/hooks.ts';
import { Banner, Empty } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act, openDialog, showServer, useApp } from '../workbench/app-store.ts';
import { auditAll, useOverview, useStanding } from './audit-store.ts';
import { SaveDialog } from './SaveDialog.tsx';
import { Signed, StandingText } from './Sign.tsx';

function Outcome({ server }: { server: ServerState }): ReactNode {
  const { summary, stamp, notRun, waiting } = useOverview(({ servers }) => servers[server.profile.id]) ?? {};
  const standing = useStanding(server);
  if (server.activity || waiting || !summary || !stamp || !standing) {
    const label = server.activity ? 'auditing…' : waiting ? 'waiting' : (notRun?.label ?? 'not audited');
    return (
      <>
        <td>
          <Signed sign={label === 'not run' ? 'error' : 'none'}>{label}</Signed>
        </td>
        <td className="dim wrapped" colSpan={4}>
          <SafeText text={server.activity ?? (waiting ? '' : (notRun?.reason ?? ''))} />
        </td>
      </>
    );
  }
  return (
    <>
      <td>
        <StandingText standing={standing} />
      </td>
      <td className="wrapped">
        <SafeText text={sentenceOf(summary, { notRun, outOfDate: whyOld(stamp, server.now) })} />
      </td>
      <td>
        <code className="wrapped">
          <SafeText text={summary.hosts} />
        </code>
      </td>
      <td>{summary.toolsCalled}</td>
      <td className="dim">{formatWhen(new Date(stamp.at).toISOString())}</td>
    </>
  );
}

export default function AllAuditsPage(): ReactNode {
  const servers = useApp((app) => app.servers);
  const saving = useApp((app) => app.dialog === 'audit-save');
  const progress = useOverview((overview) => overview.progress);
  const whyNone = useLoaded('', () => ask('getSandbox', {})).value?.whyNone;
  const [savedTo, setSavedTo] = useState<string>();
  useForgetting(savedTo, () => setSavedTo(undefined));
  const idle = savedTo ? `Saved to ${savedTo}` : plural(servers.length, 'server');
  return (
    <>
      <header className="toolbar ruled all-audits-bar">
        <h1>Audits of all servers</h1>
        <span className="dim clipped grow" role="status">
          <SafeText text={progress ? `${progress.done} of ${progress.total} done` : idle} />
        </span>
        {progress && <progress aria-label="Audits done" value={progress.done} max={progress.total} />}
        <button type="button" disabled={progress !== undefined} onClick={() => openDialog('audit-save')}>
          Save report…
        </button>
        {progress ? (
          <button type="button" onClick={() => void act('stopAuditAll', undefined)}>
            Stop
          </button>
        ) : (
          <button
            type="button"
            className={whyNone ? undefined : 'primary'}
            onClick={() => void auditAll(whyNone !== undefined)}
          >
            {whyNone ? 'Audit all without a sandbox' : 'Audit all'}
          </button>
        )}
      </header>
      {whyNone && (
        <Banner tone="warning">
          <strong>This machine has no sandbox,</strong> so each server could read your files and reach your network.{' '}
          {whyNone}
        </Banner>
      )}
      {servers.length === 0 ? (
        <Empty>Add or import a server, and its audit shows here.</Empty>
      ) : (
        <div className="scrolls">
          <table className="grid all-audits" aria-label="Audits">
            <thead>
              <tr>
                {['Server', 'Verdict', 'What was seen', 'Hosts', 'Tools called', 'When'].map((heading) => (
                  <th key={heading}>{heading}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {servers.map((server) => (
                <tr key={server.profile.id}>
                  <td>
                    <button
                      type="button"
                      className="link clipped"
                      onClick={() => showServer(server.profile.id, 'audit')}
                    >
                      <SafeText text={server.name} />
                    </button>
                  </td>
                  <Outcome server={server} />
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {saving && <SaveDialog onSave={async (format) => setSavedTo(await act('saveAllAudits', { format }))} />}
    </>
  );
}
