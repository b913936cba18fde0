// The window's requests to connect, so that a call made just after one is meant for the new connection.
import type { ServerState } from '../../shared/servers.ts';

const requests = new Map<string, { sent: Promise<unknown> }>();

/** Sends a request to connect once `prepared` has settled. */
export async function requestConnection(
  serverId: string,
  prepared: Promise<unknown>,
  send: () => Promise<unknown>,
): Promise<void> {
  const request = { sent: prepared.then(() => ({ answer: send() })) };
  requests.set(serverId, request);
  try {
    await (
      await request.sent
    ).answer;
  } finally {
    if (requests.get(serverId) === request) requests.delete(serverId);
  }
}

/** The main process makes a call wait for a connection, but only for one that it has heard of. */
export function afterConnectRequest<Value>(serverId: string, call: () => Promise<Value>): Promise<Value> {
  return requests.get(serverId)?.sent.then(call) ?? call();
}

export function takesCalls({ profile, session, status }: ServerState): boolean {
  return session !== undefined || status === 'connecting' || requests.has(profile.id);
}
