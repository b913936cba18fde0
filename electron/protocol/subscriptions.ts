// Asks to be told of changes: with resources/subscribe before 2026-07-28, and with subscriptions/listen since.
import { warn } from '../../shared/entries.ts';
import { asFailure, cancelled, Failure } from '../../shared/failure.ts';
import { isRecord } from '../../shared/json.ts';
import { deferred, unlessAborted, waitAtMost, withDeadline } from '../base/waiting.ts';
import { LISTEN } from './peer.ts';
import type { Session } from './session.ts';

const RETRY_DELAY = 1000;
const MOST_RETRIES = 2;
/** A stream that lasted this long was sound, so its loss starts a new count of retries. */
const SOUND_LIFE = 10_000;

type Filter = Record<string, unknown>;

/** Resolves when the server ends the subscription. A stream that breaks is opened again. */
async function listen(
  session: Session,
  filter: Filter,
  signal: AbortSignal,
  onAgreed: (agreed: Filter, again: boolean) => void,
): Promise<void> {
  const { peer } = session;
  let id: unknown;
  let agreements = 0;
  const unwatch = peer.watch((method, params) => {
    if (method !== 'notifications/subscriptions/acknowledged' || !isRecord(params) || !isRecord(params._meta)) return;
    if (params._meta['io.modelcontextprotocol/subscriptionId'] === id)
      onAgreed(isRecord(params.notifications) ? params.notifications : {}, agreements++ > 0);
  });
  try {
    for (let retries = 0; ; retries++) {
      const openedAt = Date.now();
      try {
        await peer.request(LISTEN, JSON.stringify({ notifications: filter }), {
          signal,
          onSent: (sent) => (id = sent),
        });
        return;
      } catch (error) {
        if (Date.now() - openedAt > SOUND_LIFE) retries = 0;
        if (retries === MOST_RETRIES || !['stream', 'network'].includes(asFailure(error).code)) throw error;
        await waitAtMost(RETRY_DELAY, unlessAborted(deferred().promise, signal));
      }
    }
  } finally {
    unwatch();
  }
}

/**
 * Has the server announce changes to its lists, and resolves once it does or will not.
 * `onGap` is called when some may have been missed, and `onEnd` when no more will come.
 */
export async function watchLists(session: Session, onGap: () => void, onEnd?: (why: Failure) => void): Promise<void> {
  const changing = ['tools', 'resources', 'prompts'].filter((list) => session.declares(list, 'listChanged'));
  if (!session.modern || changing.length === 0) return;
  const filter = Object.fromEntries(changing.map((list) => [`${list}ListChanged`, true]));
  const unwatched = (why: string): void => warn(session.timeline, 'list changes not announced', why);
  const agreement = deferred();
  const listening = session.peer
    .whileOpen(undefined, (open) =>
      listen(session, filter, open, (agreed, again) => {
        const refused = Object.keys(filter).filter((name) => !agreed[name]);
        if (refused.length > 0) unwatched(`The server declares ${refused.join(' and ')}, but did not acknowledge it.`);
        if (again) onGap();
        agreement.resolve();
      }),
    )
    .then(() => new Failure('protocol', 'The server ended the subscription to its lists.'), asFailure)
    .then((failure) => {
      if (!['rpc', 'http', 'stream', 'network', 'protocol', 'limit'].includes(failure.code)) return;
      unwatched(failure.message);
      onEnd?.(failure);
    });
  await session.peer
    .whileOpen(undefined, (open) => acknowledged(session, open, Promise.race([agreement.promise, listening])))
    .catch((error: unknown) => asFailure(error).code === 'timeout' && unwatched(asFailure(error).message));
}

/** Has a modern server announce a task's changes until the signal aborts. Polling goes on, so a refusal costs nothing. */
export function watchTask(session: Session, taskId: string, signal: AbortSignal): void {
  if (!session.modern) return;
  const declined = new AbortController();
  listen(session, { taskIds: [taskId] }, AbortSignal.any([signal, declined.signal]), ({ taskIds }) => {
    if (!Array.isArray(taskIds) || !taskIds.includes(taskId)) declined.abort(cancelled());
  }).catch(() => {});
}

function acknowledged({ options }: Session, signal: AbortSignal, answer: Promise<unknown>): Promise<unknown> {
  const silent = (): Failure => new Failure('timeout', `The server did not acknowledge ${LISTEN}.`);
  return withDeadline(options.requestTimeout, signal, silent, (deadline) => unlessAborted(answer, deadline));
}

/**
 * Stays subscribed until the signal aborts, which rejects, or the server ends the subscription, which resolves.
 * Updates arrive as notifications/resources/updated.
 */
export function subscribe(session: Session, uri: string, signal: AbortSignal, onActive: () => void): Promise<void> {
  return session.peer.whileOpen(signal, async (open) => {
    if (!session.modern) {
      const params = JSON.stringify({ uri });
      await session.request('resources/subscribe', params, { signal: open });
      onActive();
      signal.addEventListener('abort', () => void session.request('resources/unsubscribe', params).catch(() => {}));
      return unlessAborted(deferred().promise, open);
    }
    const agreement = deferred();
    const listening = listen(session, { resourceSubscriptions: [uri] }, open, ({ resourceSubscriptions: uris }) =>
      Array.isArray(uris) && uris.includes(uri)
        ? agreement.resolve()
        : agreement.reject(new Failure('protocol', `The server did not agree to announce updates of ${uri}.`)),
    );
    await acknowledged(session, open, Promise.race([agreement.promise, listening]));
    onActive();
    return listening;
  });
}
