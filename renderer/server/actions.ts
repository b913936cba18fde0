// What can be done with a server as things stand. The header and the palette both come from here.
import { isDebuggable } from '../../shared/debugging.ts';
import type { ConnectionStatus, ServerState } from '../../shared/servers.ts';
import { saveDraft } from '../options/draft-store.ts';
import { act, openDialog, useApp } from '../workbench/app-store.ts';
import { requestConnection } from '../workbench/connecting.ts';

export const STATUS_LABELS: Record<ConnectionStatus, string> = {
  disconnected: 'Not connected',
  connecting: 'Connecting',
  connected: 'Connected',
  disconnecting: 'Disconnecting',
  detached: 'Detached',
  failed: 'Failed',
};

export interface Action {
  label: string;
  help: string;
  enabled: boolean;
  primary?: boolean;
  key?: string;
  run: () => unknown;
}

export function connect(
  serverId: string,
  how: { sessionId?: string; fresh?: boolean; debug?: boolean } = {},
): Promise<void> {
  return requestConnection(serverId, saveDraft(serverId), () => act('connect', { serverId, ...how }));
}

export function againAction({ profile, session }: ServerState): Action {
  const stdio = (session?.transport ?? profile.transport) === 'stdio';
  return {
    label: stdio ? 'Restart' : 'Reconnect',
    help: stdio ? 'Stop the process and start it again' : 'Close this connection and open a new one',
    enabled: true,
    key: 'r',
    run: () => connect(profile.id),
  };
}

export function retryAction({ profile, streams }: ServerState): Action | undefined {
  if (!streams.some(({ state }) => state === 'gaveUp')) return undefined;
  return {
    label: 'Retry',
    help: 'Open the lost streams again, from their last event',
    enabled: true,
    run: () => act('retryStreams', { serverId: profile.id }),
  };
}

export function connectionActions(server: ServerState): Action[] {
  const { profile, status, session, streams } = server;
  const target = { serverId: profile.id };
  const disconnect = (label: string, help: string): Action => ({
    label,
    help,
    enabled: true,
    run: () => act('disconnect', target),
  });
  if (status === 'connecting') {
    const cancel = disconnect('Cancel', 'Stop connecting');
    return server.debugger ? [againAction(server), cancel] : [cancel];
  }
  if (status === 'disconnecting') return [disconnect('End now', 'Stop waiting for the server')];
  const debug = (isDebuggable(profile) ? ['Debug'] : []).map((label) => ({
    label,
    help: 'Start the server so that it waits for a debugger. Restart runs it without one.',
    enabled: true,
    run: () => connect(profile.id, { debug: true }),
  }));
  if (!session) {
    const resume = {
      label: 'Resume session…',
      help: 'Join an existing session by its id',
      enabled: true,
      run: () => openDialog('resume'),
    };
    const label = status !== 'failed' ? 'Connect' : profile.transport === 'stdio' ? 'Restart' : 'Reconnect';
    const left = status === 'detached' && useApp.getState().detached.find(({ serverId }) => serverId === profile.id);
    const rejoin = (left ? [left] : []).map(({ sessionId }) => ({
      label: 'Resume',
      help: 'Rejoin the session that was detached',
      enabled: true,
      primary: true,
      run: () => connect(profile.id, { sessionId }),
    }));
    return [
      ...(profile.transport === 'http' ? [resume] : debug),
      {
        label,
        help: 'Connect with the current options',
        enabled: true,
        primary: !left,
        key: 'r',
        run: () => connect(profile.id),
      },
      ...rejoin,
    ];
  }
  const common = [againAction(server), disconnect('Disconnect', 'Close the connection')];
  if (session.transport === 'stdio') return [...debug, ...common];
  const droppable =
    session.transport === 'sse' ||
    streams.some(({ state, requestId }) => state === 'open' || (state === 'opening' && requestId === undefined));
  return [
    {
      label: 'Drop stream',
      help: droppable ? 'Cut the stream as a network fault would' : 'No stream is open',
      enabled: droppable,
      run: () => act('dropStream', target),
    },
    {
      label: 'Detach',
      help: session.sessionId
        ? 'Disconnect, and leave the session alive to resume later'
        : 'This connection has no session',
      enabled: session.sessionId !== undefined,
      run: () => act('detach', target),
    },
    ...common,
  ];
}
