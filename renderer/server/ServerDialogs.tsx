import { type ReactNode, useState } from 'react';
import type { ServerState } from '../../shared/servers.ts';
import { UNDO_DAYS } from '../../shared/undo.ts';
import { InheritDialog } from '../environment/BasePicker.tsx';
import { ConfirmDialog } from '../ui/Dialog.tsx';
import { act, closeDialog, useApp } from '../workbench/app-store.ts';
import { connect } from './actions.ts';

function ResumeDialog({ serverId }: { serverId: string }): ReactNode {
  const last = useApp(({ detached }) => detached.find((session) => session.serverId === serverId)?.sessionId);
  const [typed, setTyped] = useState(last ?? '');
  const sessionId = typed.trim();
  return (
    <ConfirmDialog
      title="Resume a session"
      confirm="Resume"
      disabled={sessionId === ''}
      onClose={closeDialog}
      onConfirm={() => void connect(serverId, { sessionId })}
    >
      <p className="dim">
        Porthole joins the session without a handshake. Its id is the Mcp-Session-Id that the server gave.
      </p>
      <input
        className="mono"
        aria-label="Session id"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        onFocus={({ target }) => target.select()}
      />
    </ConfirmDialog>
  );
}

export function ServerDialogs({ server: { profile, name } }: { server: ServerState }): ReactNode {
  const dialog = useApp((app) => app.dialog);
  if (dialog === 'resume') return <ResumeDialog serverId={profile.id} />;
  if (dialog === 'inherit') return <InheritDialog serverId={profile.id} />;
  if (dialog !== 'remove') return null;
  return (
    <ConfirmDialog
      title={`Remove ${name}?`}
      confirm="Remove"
      onClose={closeDialog}
      onConfirm={() => void act('removeServer', { serverId: profile.id })}
    >
      <p>
        For {UNDO_DAYS} days you can restore it, with its secrets, from Recently removed. If you are signed in, its
        tokens are revoked now. Its captures stay.
      </p>
    </ConfirmDialog>
  );
}
