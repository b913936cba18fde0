// One of a server's lists, and how it has changed since the user last looked.
import {
  type CacheHint,
  type CatalogList,
  cacheHintIn,
  type ItemSummary,
  type ListChange,
  type ShownChange,
} from '../../shared/catalog.ts';
import { warn } from '../../shared/entries.ts';
import { Failure, type Problem, toProblem } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import { indentJson, isRecord } from '../../shared/json.ts';
import { deferred, unlessAborted, waitAtMost } from '../base/waiting.ts';
import type { Masker } from '../secrets/masker.ts';
import { changesBetween } from '../protocol/list-changes.ts';
import { RPC } from '../protocol/rpc-errors.ts';
import { type Listed, LISTS, type Session } from '../protocol/session.ts';
import { hasIcon } from './icons.ts';
import { RelistingPace } from './relisting-pace.ts';

const MOST_SHOWN_CHANGES = 200;
const LONGEST_SHOWN_MEMBER = 20_000;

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
  private baseline: Map<string, Listed> | undefined;
  private listing: Session | undefined;
  private stale = false;
  private readonly paces = new WeakMap<Session, RelistingPace>();
  /** The session for which an announced listing is being put off. */
  private putOff: Session | undefined;

  constructor(
    readonly kind: CatalogList,
    private readonly masker: Masker,
    private readonly changed: () => void,
  ) {}

  /** Lists again because the server has announced a change, though not without end. */
  announced(session: Session): void {
    const listing = this.listing === session;
    if (this.putOff === session || (listing && this.stale)) return;
    const delay = this.paceOf(session).announced(listing);
    if (delay === 0) return void this.refresh(session);
    this.putOff = session;
    session.peer
      .whileOpen(undefined, (open) => waitAtMost(delay, unlessAborted(deferred().promise, open)))
      .then(() => {
        this.putOff = undefined;
        return this.refresh(session);
      })
      // The connection has closed meanwhile.
      .catch(() => {});
  }

  /** Requests that come while a listing runs are served by one more listing after it. */
  async refresh(session: Session): Promise<void> {
    this.stale = true;
    if (this.listing === session) return;
    this.listing = session;
    while (this.stale && this.listing === session) {
      this.stale = false;
      const outcome = await this.fetch(session).catch((error: unknown) => toProblem(error, this.masker.mask));
      if (this.listing !== session) return;
      const before = this.items;
      if ('code' in outcome)
        this.problem = ['closed', 'expired', 'exited'].includes(outcome.code) ? undefined : outcome;
      else this.take(outcome.items, outcome.cache);
      this.notePace(session, changesBetween(before, this.items).length > 0);
      this.version++;
      this.changed();
    }
    this.listing = undefined;
  }

  acceptChanges(): void {
    if (this.baseline) this.baseline = this.items;
    this.changes = [];
    this.changed();
  }

  find(key: string): Listed {
    const item = this.items.get(key);
    if (!item) throw new Failure('protocol', `The server no longer lists ${key}.`);
    return item;
  }

  /** What is not listed stands for itself. */
  realKey(key: string): string {
    const real = this.items.get(key)?.value[LISTS[this.kind].identity];
    return typeof real === 'string' ? real : key;
  }

  definition(key: string): string {
    return this.masker.maskJson(this.find(key).exact().raw);
  }

  summaries(): ItemSummary[] {
    return Array.from(this.items, ([key, item]) => this.summaryOf(key, item));
  }

  summaryOf(key: string, { value }: Listed): ItemSummary {
    const { annotations, frontmatter } = value;
    const name = LISTS[this.kind].identity === 'name' ? undefined : (isRecord(frontmatter) ? frontmatter : value).name;
    const title = value.title ?? (isRecord(annotations) ? annotations.title : undefined) ?? name;
    return {
      key,
      title: typeof title === 'string' ? clip(this.masker.mask(title), 200) : undefined,
      icon: hasIcon(value) || undefined,
    };
  }

  shownChanges(): ShownChange[] {
    const shown = (item: Listed | undefined, name: string): string | undefined => {
      const raw = item?.exact().get(name)?.raw;
      return raw && clip(indentJson(this.masker.maskJson(raw)), LONGEST_SHOWN_MEMBER);
    };
    return this.changes.slice(0, MOST_SHOWN_CHANGES).map(({ key, change, members }) => ({
      key,
      change,
      members: members.map((name) => ({
        name: this.masker.mask(name),
        before: shown(this.baseline?.get(key), name),
        after: shown(this.items.get(key), name),
      })),
    }));
  }

  private paceOf(session: Session): RelistingPace {
    const pace = this.paces.get(session) ?? new RelistingPace();
    this.paces.set(session, pace);
    return pace;
  }

  private notePace(session: Session, changed: boolean): void {
    const pace = this.paceOf(session);
    pace.listed(changed);
    if (!pace.hasJustProvedIdle) return;
    const text = `The server announces a change after each ${LISTS[this.kind].method}, but the list stays the same. It is now asked less and less often.`;
    warn(session.timeline, 'endless list changes', text);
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
      // Many servers with resources have no templates, and say so in this way. A resumed session may declare nothing.
      const absent = error instanceof Failure && error.details.rpc?.code === RPC.methodNotFound;
      const guessed = !session.details.serverCapabilities && this.kind !== 'tools';
      if (absent && (this.kind === 'templates' || guessed)) return { items: [] };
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
