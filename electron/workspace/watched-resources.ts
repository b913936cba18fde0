// The resources that the user has subscribed to. A subscription is made again on each new session.
import type { SubscriptionState } from '../../shared/catalog.ts';
import { cancelled, toProblem } from '../../shared/failure.ts';
import type { Masker } from '../secrets/masker.ts';
import type { Session } from '../protocol/session.ts';
import { subscribe } from '../protocol/subscriptions.ts';

interface Watched {
  state: SubscriptionState;
  cancellation: AbortController;
}

export class WatchedResources {
  private readonly watched = new Map<string, Watched>();

  constructor(
    private readonly masker: Masker,
    private readonly changed: () => void,
  ) {}

  get states(): SubscriptionState[] {
    return Array.from(this.watched.values(), ({ state }) => state);
  }

  /** Returns the URI as its state shows it. */
  start(session: Session, uri: string): string {
    this.stop(uri);
    const state: SubscriptionState = { uri: this.masker.mask(uri), status: 'starting', updates: 0 };
    const cancellation = new AbortController();
    this.watched.set(uri, { state, cancellation });
    const update = (news: Partial<SubscriptionState>): void => {
      Object.assign(state, news);
      this.changed();
    };
    subscribe(session, uri, cancellation.signal, () => update({ status: 'active' })).then(
      () => update({ status: 'ended' }),
      (error: unknown) => {
        const problem = toProblem(error, this.masker.mask);
        update({ status: 'ended', problem: problem.code === 'closed' ? undefined : problem });
      },
    );
    return state.uri;
  }

  /** Takes the URI masked or not. */
  stop(uri: string): void {
    for (const [watchedUri, { state, cancellation }] of this.watched) {
      if (uri !== watchedUri && uri !== state.uri) continue;
      cancellation.abort(cancelled());
      this.watched.delete(watchedUri);
    }
    this.changed();
  }

  renew(session: Session): void {
    for (const uri of Array.from(this.watched.keys())) this.start(session, uri);
  }

  /** An update may name something inside the resource that was subscribed to. */
  updated(uri: string): void {
    for (const [watchedUri, { state }] of this.watched)
      if (uri === watchedUri || uri.startsWith(watchedUri.replace(/\/?$/, '/')))
        Object.assign(state, { updates: state.updates + 1, updatedAt: Date.now() });
    this.changed();
  }
}
