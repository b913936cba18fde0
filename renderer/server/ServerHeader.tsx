import type { ReactNode } from 'react';
import type { ServerState, SessionFacts } from '../../shared/servers.ts';
import { ReloadSwitch } from '../reload/ReloadSwitch.tsx';
import { Elapsed } from '../ui/Elapsed.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';
import { ActionButton } from './ActionButton.tsx';
import { connectionActions, STATUS_LABELS } from './actions.ts';

const TRANSPORT_NAMES = { stdio: 'stdio', streamableHttp: 'Streamable HTTP', sse: 'SSE' };
const STATUS_TONES = {
  connected: 'ok',
  failed: 'error',
  connecting: 'warning',
  disconnecting: 'warning',
  detached: 'dim',
  disconnected: 'dim',
};

function SessionChips({
  session: { transport, autoDetected, revision, server, pid, sessionId, resumed, confinedTo },
}: {
  session: SessionFacts;
}): ReactNode {
  return (
    <>
      <span className="chip">{`${TRANSPORT_NAMES[transport]}${autoDetected ? ', auto-detected' : ''}`}</span>
      {confinedTo && (
        <span
          className="chip accent"
          title={`Runs in the sandbox, and may reach ${confinedTo.join(', ') || 'no host'}`}
        >
          confined
        </span>
      )}
      <span className="chip">{revision}</span>
      {pid !== undefined && <span className="chip mono">pid {pid}</span>}
      {sessionId && (
        <button
          type="button"
          className="chip mono"
          title={`Copy the session id ${sessionId}`}
          onClick={() => void act('copyText', { text: sessionId })}
        >
          {`${resumed ? 'resumed ' : ''}session ${sessionId.slice(0, 4)}…`}
        </button>
      )}
      {server && (
        <span className="chip">
          <SafeText text={server} />
        </span>
      )}
    </>
  );
}

export function ServerHeader({ server }: { server: ServerState }): ReactNode {
  const { name, status, since, session } = server;
  const [label, tone] = session?.unreachable
    ? ['Not answering', 'error']
    : [STATUS_LABELS[status], STATUS_TONES[status]];
  return (
    <header className="toolbar server-header">
      <h1 className="clipped">
        <SafeText text={name} />
      </h1>
      <span className={`server-status ${tone}`}>
        <span role="status" aria-label="Connection status">
          {label}
        </span>{' '}
        {(status === 'connecting' || status === 'disconnecting') && <Elapsed since={since} />}
      </span>
      <div className="row grow server-facts">{session && <SessionChips session={session} />}</div>
      <ReloadSwitch server={server} />
      {connectionActions(server).map((action) => (
        <ActionButton key={action.label} action={action} />
      ))}
    </header>
  );
}
