import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { DetachedSummary, ServerState } from '../../shared/servers.ts';
import { connect, STATUS_LABELS } from '../server/actions.ts';
import { MODIFIER } from '../ui/keys.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { act, openDialog, showCapture, showServer, useApp, viewedServer } from './app-store.ts';

export function formatWhen(instant: string): string {
  const date = new Date(instant);
  const time = date.toTimeString().slice(0, 5);
  return date.toDateString() === new Date().toDateString()
    ? `today ${time}`
    : `${date.toDateString().slice(4, 10)} ${time}`;
}

function ServerItem({ server, current }: { server: ServerState; current: boolean }): ReactNode {
  const { profile, name, status } = server;
  const kind = profile.transport === 'http' ? 'HTTP' : 'stdio';
  return (
    <button type="button" className="side-item" aria-current={current} onClick={() => showServer(profile.id)}>
      <span className="status-dot" data-status={status} role="img" aria-label={STATUS_LABELS[status]} />
      <span className="clipped grow">
        <SafeText text={name} />
      </span>
      <span className={`small ${status === 'failed' ? 'error' : 'dim'}`}>{status === 'failed' ? 'failed' : kind}</span>
    </button>
  );
}

function DetachedItem({ session: { serverId, sessionId } }: { session: DetachedSummary }): ReactNode {
  const name = useApp(({ servers }) => servers.find(({ profile }) => profile.id === serverId)?.name);
  return (
    <div className="side-item">
      <span className="clipped grow" title={`${name}, session ${sessionId}`}>
        <span className="mono dim">{sessionId.slice(0, 4)}</span> {name}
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
      <button
        type="button"
        className="icon"
        aria-label="Forget this session"
        title="Forget this session"
        onClick={() => void act('forgetSession', { sessionId })}
      >
        <X size={12} />
      </button>
    </div>
  );
}

export function Sidebar(): ReactNode {
  const app = useApp();
  const current = viewedServer(app);
  return (
    <nav className="sidebar column" aria-label="Servers and captures">
      <button type="button" className="palette-button" onClick={() => openDialog('palette')}>
        <span className="clipped grow">Search or run…</span>
        <kbd className="chip">{MODIFIER} K</kbd>
      </button>
      <div className="side-title">
        <h2>Servers</h2>
        <button
          type="button"
          className="icon"
          aria-label="Add a server"
          title={`Add a server (${MODIFIER} N)`}
          onClick={() => openDialog('add')}
        >
          <Plus size={14} />
        </button>
      </div>
      {app.servers.map((server) => (
        <ServerItem key={server.profile.id} server={server} current={server === current} />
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
      <div className="side-title">
        <h2>Captures</h2>
        <button
          type="button"
          className="link small"
          aria-label="Open a capture file"
          onClick={() => void act('chooseCapture', undefined)}
        >
          Open
        </button>
      </div>
      {app.captures.map(({ id, name, startedAt }) => (
        <button
          key={id}
          type="button"
          className="side-item"
          aria-current={app.viewing?.id === id}
          onClick={() => showCapture(id)}
        >
          <span className="clipped grow">
            <SafeText text={name} />
          </span>
          <span className="small dim">{formatWhen(startedAt)}</span>
        </button>
      ))}
      {app.captures.length === 0 && <p className="side-note">Traffic from earlier runs will be kept here.</p>}
    </nav>
  );
}
