// The sidebar's saved servers and detached sessions.
import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../../shared/format.ts';
import type { DetachedSummary, ServerState } from '../../shared/servers.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { MODIFIER } from '../ui/keys.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { SideItem } from '../ui/SideItem.tsx';
import { act, openDialog, showServer, useApp, viewedServer } from '../workbench/app-store.ts';
import type { Contribution } from '../workbench/contribution.ts';
import { connect, STATUS_LABELS } from './actions.ts';

interface Props {
  contributions: Contribution[];
}

function ServerItem({ server, current, contributions }: Props & { server: ServerState; current: boolean }): ReactNode {
  const { profile, name, leaked } = server;
  const status = server.session?.unreachable ? 'failed' : server.status;
  const kind = profile.transport === 'http' ? 'HTTP' : 'stdio';
  const trouble = status === 'failed' ? 'failed' : leaked.length > 0 && 'leaked';
  const which = leaked.length > 0 ? `It leaked ${plural(leaked.length, 'secret')}: ${leaked.join(', ')}` : undefined;
  return (
    <SideItem
      name={name}
      current={current}
      onClick={() => showServer(profile.id)}
      dot={<span className="status-dot" data-status={status} role="img" aria-label={STATUS_LABELS[status]} />}
    >
      <span className={`small ${trouble ? 'error' : 'dim server-kind'}`} title={which}>
        {trouble || kind}
      </span>
      {contributions.map(({ ServerMark }, index) => ServerMark && <ServerMark key={index} server={server} />)}
    </SideItem>
  );
}

function DetachedItem({ session: { serverId, sessionId } }: { session: DetachedSummary }): ReactNode {
  const name = useApp(({ servers }) => servers.find(({ profile }) => profile.id === serverId)?.name);
  return (
    <div className="side-item">
      <span className="clipped grow" title={`${name}, session ${sessionId}`}>
        <span className="mono dim">{sessionId.slice(0, 4)}</span> <SafeText text={name ?? ''} />
      </span>
      <button
        type="button"
        className="link small"
        onClick={() => {
          showServer(serverId);
          void connect(serverId, { sessionId });
        }}
      >
        Resume
      </button>
      <IconButton
        label="Forget this session"
        Icon={X}
        size={12}
        onClick={() => void act('forgetSession', { sessionId })}
      />
    </div>
  );
}

export function ServersSection({ contributions }: Props): ReactNode {
  const app = useApp();
  const current = viewedServer(app);
  return (
    <>
      <div className="side-title">
        <h2 className="grow">Servers</h2>
        {contributions.map(({ ServersAction }, index) => ServersAction && <ServersAction key={index} />)}
        <button type="button" className="link small" onClick={() => openDialog('import')}>
          Import
        </button>
        <IconButton
          label="Add a server"
          Icon={Plus}
          size={14}
          title={`Add a server (${MODIFIER} N)`}
          onClick={() => openDialog('add')}
        />
      </div>
      {app.servers.map((server) => (
        <ServerItem
          key={server.profile.id}
          server={server}
          current={server === current}
          contributions={contributions}
        />
      ))}
      {app.servers.length === 0 && <p className="side-note">None yet.</p>}
      {app.detached.length > 0 && (
        <div className="side-title">
          <h2>Detached sessions</h2>
        </div>
      )}
      {app.detached.map((session) => (
        <DetachedItem key={session.sessionId} session={session} />
      ))}
    </>
  );
}
