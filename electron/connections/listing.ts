// One of a server's lists, and how it has changed since the user last looked.
import { type CacheHint, cacheHintIn, type ListChange } from '../../shared/catalog.ts';
import { Failure, type Problem, toProblem } from '../../shared/failure.ts';
import type { Masker } from '../capture/masker.ts';
import { changesBetween } from '../protocol/list-changes.ts';
import { RPC } from '../protocol/rpc-errors.ts';
import { type Listed, type ListKind, LISTS, type Session } from '../protocol/session.ts';

const staleAt = (hint: CacheHint | undefined): number => (hint ? hint.receivedAt + hint.ttlMs : Infinity);

export class Listing {
  /** Grows whenever the list, or the reason for its absence, changes. 0 until the first listing ends. */
  version = 0;
  problem: Problem | undefined;
  /** By masked name or URI, which is all that the window knows. Kept after a disconnect. */
  items = new Map<string, Listed>();
  /** That of the page that goes stale first. */
  cache: CacheHint | undefined;
  changes: ListChange[] = [];
  /** What the changes are measured from. */
  baseline: Map<string, Listed> | undefined;
  private listing: Session | undefined;
  private stale = false;

  constructor(
    readonly kind: ListKind,
    private readonly masker: Masker,
    private readonly changed: () => void,
  ) {}

  /** Requests that come while a listing runs are served by one more listing after it. */
  async refresh(session: Session): Promise<void> {
    this.stale = true;
    if (this.listing === session) return;
    this.listing = session;
    while (this.stale && this.listing === session) {
      this.stale = false;
      const outcome = await this.fetch(session).catch((error: unknown) => toProblem(error, this.masker.mask));
      if (this.listing !== session) return;
      if ('code' in outcome)
        this.problem = ['closed', 'expired', 'exited'].includes(outcome.code) ? undefined : outcome;
      else this.take(outcome.items, outcome.cache);
      this.version++;
      this.changed();
    }
    this.listing = undefined;
  }

  acceptChanges(): void {
    if (this.baseline) this.baseline = this.items;
    this.changes = [];
  }

  private async fetch(session: Session): Promise<{ items: Listed[]; cache?: CacheHint }> {
    if (!session.declares(LISTS[this.kind].capability)) return { items: [] };
    let cache: CacheHint | undefined;
    try {
      const items = await session.list(this.kind, {
        onPage: ({ result }) => {
          const hint = cacheHintIn(result);
          if (staleAt(hint) < staleAt(cache)) cache = hint;
        },
      });
      return { items, cache };
    } catch (error) {
      // Many servers with resources have no templates, and say so in this way.
      const absent = error instanceof Failure && error.details.rpc?.code === RPC.methodNotFound;
      if (absent && this.kind === 'templates') return { items: [] };
      throw error;
    }
  }

  private take(items: Listed[], cache: CacheHint | undefined): void {
    const { identity } = LISTS[this.kind];
    this.items = new Map(items.map((item) => [this.masker.mask(String(item.value[identity])), item]));
    this.cache = cache;
    this.problem = undefined;
    // A list that changes while it is first being read has only been settling.
    if (this.baseline) this.changes = changesBetween(this.baseline, this.items);
    else if (!this.stale) this.baseline = this.items;
  }
}
