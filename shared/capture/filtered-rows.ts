// The rows of a capture that pass a filter, kept up to date as the capture grows.
import { type Group, GROUP_OF_KIND, parseFilter, type Pattern, type RowFacts } from '../filter.ts';
import { Column } from './column.ts';
import { Repeats } from './repeats.ts';
import type { StoredEntries } from './stored-entries.ts';

/** Small at first, so that the first hits show at once. */
const FIRST_SLICE = 4000;
const LARGEST_SLICE = 200_000;
const JUDGED_AT_ONCE = 100_000;

// What the filter made of a row.
const FAILS = 0;
const SHOWN = 1;
/** It passes, and the row of its reload stands for it. */
const IN_RELOAD = 2;

/** For each of `count` entries from position `from` on, a bit for each pattern that it matches. */
export type Search = (from: number, count: number, patterns: Pattern[], signal: AbortSignal) => Promise<Uint32Array>;

export class FilteredRows<Source extends StoredEntries = StoredEntries> {
  /** Positions of entries, in the order they happened, except that each follows the request that it sits under. */
  readonly rows = new Column(Uint32Array);
  /** The patterns that a row must match, for highlighting. */
  readonly sought: Pattern[] = [];
  /** How many rows pass, folded or not. */
  passing = 0;
  onProgress: () => void = () => {};
  repeats: Repeats | undefined;
  private readonly groups: Set<Group>;
  private readonly patterns: Pattern[] = [];
  private readonly tests: ((row: RowFacts) => boolean)[] = [];
  private readonly matches = new Column(Uint32Array);
  private readonly verdicts = new Column(Uint16Array);
  private readonly cancellation = new AbortController();
  /** The bits that a row's entries must have between them, exactly. */
  private wanted = 0;
  /** The bits of the patterns that are about HTTP. */
  private aboutHttp = 0;
  private judged = 0;
  private running: Promise<void> | undefined;

  constructor(
    readonly capture: Source,
    query: string,
    readonly chosenGroups: readonly Group[],
    private readonly scan: Search,
    pins: readonly number[] = [],
  ) {
    this.groups = new Set(chosenGroups);
    for (const term of parseFilter(query, new Set(pins))) {
      if (term.group && !term.negated) this.groups.add(term.group);
      if ('holds' in term) this.tests.push((row) => term.holds(row) !== term.negated);
      else this.wanted |= Number(!term.negated) << (this.patterns.push(term.pattern) - 1);
      if ('pattern' in term && term.group === 'http') this.aboutHttp |= 1 << (this.patterns.length - 1);
      if ('pattern' in term && !term.negated) this.sought.push(term.pattern);
    }
  }

  get behind(): boolean {
    return this.judged < this.capture.index.count;
  }

  /** With few new entries and no text to search, this has finished by the time it returns. */
  catchUp(): Promise<void> {
    const { count } = this.capture.index;
    const searches = this.patterns.length > 0;
    if (!searches && !this.running && count - this.judged <= JUDGED_AT_ONCE) {
      this.judgeUpTo(count);
      return Promise.resolve();
    }
    return (this.running ??= (searches ? this.search() : this.judgeAll()).finally(() => (this.running = undefined)));
  }

  /** From now on one row stands for a run of identical entries. Any filter shows each of them. */
  foldRepeats(): void {
    if (this.patterns.length + this.tests.length === 0) this.repeats = new Repeats(this.capture);
  }

  cancel(): void {
    this.cancellation.abort();
  }

  /** Where among the rows an entry is, if it passes. A repeat is in the row that it repeats. */
  indexOf(position: number): number | undefined {
    if (this.verdicts.get(position) !== SHOWN) return undefined;
    const place = this.placeFor(position);
    return place < this.rows.length && this.rows.get(place) === position ? place : place - 1;
  }

  /** The entries that pass, with their replies, in the order they happened. Folding leaves none out. */
  entries(): Uint32Array {
    const { index } = this.capture;
    const positions = new Column(Uint32Array);
    for (let position = 0; position < this.judged; position++)
      if (this.verdicts.get(index.rowOf(position)) !== FAILS) positions.push(position);
    return positions.slice();
  }

  /** Lets other work go first. */
  protected pause(): Promise<void> {
    return Promise.resolve();
  }

  private async judgeAll(): Promise<void> {
    while (this.behind && !this.cancellation.signal.aborted) {
      await this.pause();
      this.judgeUpTo(Math.min(this.capture.index.count, this.judged + JUDGED_AT_ONCE));
    }
    this.onProgress();
  }

  private async search(): Promise<void> {
    const { index } = this.capture;
    const { signal } = this.cancellation;
    const scanFrom = (from: number, count: number): Promise<Uint32Array> =>
      this.scan(from, count, this.patterns, signal);
    try {
      let next: Promise<Uint32Array> | undefined;
      for (let slice = FIRST_SLICE; this.behind;) {
        const found = await (next ?? scanFrom(this.judged, slice));
        const [from, to] = [this.judged, this.judged + found.length];
        slice = Math.min(slice * 4, LARGEST_SLICE);
        // The workers go on while these rows are judged.
        next = to < index.count ? scanFrom(to, slice) : undefined;
        for (let at = 0; at < found.length; at++) if (found[at]) this.matches.set(from + at, found[at] ?? 0);
        this.judgeUpTo(to);
        this.onProgress();
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  private judgeUpTo(end: number): void {
    const { index } = this.capture;
    const changed: number[] = [];
    for (; this.judged < end; this.judged++) {
      const position = this.judged;
      // Most entries of a search have no hit, and no part in any other row.
      if (this.wanted !== 0 && this.matches.get(position) === 0 && index.partner(position) === undefined) continue;
      if (!index.isFolded(position)) this.judge(position, changed);
      // A reply or an ending can change what its request's row matches.
      const request = index.partner(position);
      if (request !== undefined && request < position) this.judge(request, changed);
    }
    if (changed.length > 0) this.merge(changed.toSorted(this.compare));
  }

  private judge(position: number, changed: number[]): void {
    const { rows } = this;
    const [before, verdict] = [this.verdicts.get(position), this.verdictOn(position)];
    if (verdict === before) return;
    this.verdicts.set(position, verdict);
    this.passing += Number(verdict !== FAILS) - Number(before !== FAILS);
    const shown = verdict === SHOWN;
    if (!shown && before !== SHOWN) return;
    if (shown && rows.length > 0 && this.repeats?.absorb(rows.get(rows.length - 1), position)) return;
    if (shown && (rows.length === 0 || this.compare(rows.get(rows.length - 1), position) < 0)) rows.push(position);
    else changed.push(position);
  }

  /** Rows that come or go before the end are dealt with together, since one by one would take quadratic time. */
  private merge(changed: number[]): void {
    const { rows } = this;
    const from = this.placeFor(changed[0] ?? 0);
    const tail = rows.slice(from);
    rows.length = from;
    let [next, last] = [0, -1];
    const keep = (position = 0): void => {
      if (position !== last && this.verdicts.get(position) === SHOWN) rows.push((last = position));
    };
    for (const position of tail) {
      while (next < changed.length && this.compare(changed[next] ?? 0, position) < 0) keep(changed[next++]);
      keep(position);
    }
    while (next < changed.length) keep(changed[next++]);
  }

  private readonly compare = (a: number, b: number): number =>
    this.capture.index.root(a) - this.capture.index.root(b) || a - b;

  private placeFor(position: number): number {
    return this.rows.partition((row) => this.compare(row, position) < 0);
  }

  /** A request that failed also has the status of the HTTP exchange that carried it. */
  private matchesOfRow(position: number): number {
    const { index } = this.capture;
    const own = this.matches.get(position) | this.matches.get(index.outcome(position) ?? position);
    const carrier = this.aboutHttp === 0 ? undefined : index.carriers.get(position);
    if (carrier === undefined || index.facts(position).level !== 'error') return own;
    return own | (this.matches.get(index.reply(carrier) ?? carrier) & this.aboutHttp);
  }

  /** A search looks inside a reload, and what went wrong in one is never folded away. */
  private isFoldedAway(position: number): boolean {
    const { index } = this.capture;
    if (!index.isInReload(position) || this.groups.has('reloads') || this.patterns.length > 0) return false;
    // An event that ends a request, or the reload itself, is told of in that row.
    const endsAnother = index.root(position) !== position && index.partner(position) !== undefined;
    const { level, leaks } = index.facts(position);
    return !leaks && (level === undefined || endsAnother);
  }

  private verdictOn(position: number): number {
    const { index } = this.capture;
    if (this.patterns.length > 0 && this.matchesOfRow(position) !== this.wanted) return FAILS;
    if (!this.groups.has(GROUP_OF_KIND[index.kind(position)])) return FAILS;
    if (this.tests.length === 0) return this.isFoldedAway(position) ? IN_RELOAD : SHOWN;
    const facts = index.facts(position);
    return this.tests.every((test) => test(facts)) ? SHOWN : FAILS;
  }
}
