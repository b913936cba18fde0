// Where each entry lies in a capture file, and the few facts that rows and filters need. Bodies stay on disk.
import { ENTRY_KINDS, type EntryKind, FOLD, type Level } from '../entries.ts';
import { type Group, GROUP_OF_KIND, type RowFacts } from '../filter.ts';
import { Column } from './column.ts';
import { HeadReader } from './head-reader.ts';
import { NameTable } from './name-table.ts';

const LONGEST_HEAD = 65_536;
const NO_BYTES = new Uint8Array(0);

// The low three bits of an entry's flags are its kind.
const KIND = 0b111;
const INCOMING = 1 << 3;
const OUTGOING = 1 << 4;
const WARNING = 1 << 5;
const ERROR = 1 << 6;
/** A reply, shown in the row of its request. */
const FOLDED = 1 << 7;
const LEAK = 1 << 8;
/** A step of a reload, which the reload's own row stands for. */
const IN_RELOAD = 1 << 9;
const BY_AUDIT = 1 << 10;

/** For some entries, another entry. */
class Links {
  private readonly targets = new Column(Uint32Array);

  get(from: number): number | undefined {
    const target = this.targets.get(from);
    return target === 0 ? undefined : target - 1;
  }

  set(from: number, to: number | undefined): void {
    if (to !== undefined) this.targets.set(from, to + 1);
  }
}

export class CaptureIndex {
  readonly offsets = new Column(Float64Array);
  readonly lengths = new Column(Uint32Array);
  readonly times = new Column(Float64Array);
  readonly numbers = new Column(Uint32Array);
  readonly sizes = new Column(Uint32Array);
  /** When each error came. */
  readonly errorTimes = new Column(Float64Array);
  /** The HTTP request that carried a message. */
  readonly carriers = new Links();
  readonly names = new NameTable();
  readonly nameIds = new Column(Uint32Array);
  bytes = 0;
  rows = 0;
  leaks = 0;
  damagedLines = 0;
  /** Where the line that has not ended yet begins. */
  lineStart = 0;
  private readonly flags = new Column(Uint16Array);
  /** A request's reply or ending, and the reverse. */
  private readonly partners = new Links();
  private readonly roots = new Links();
  private readonly rowsByLevel = { error: new Map<Group, number>(), warning: new Map<Group, number>() };
  private readonly head = new HeadReader();
  private carriedHead = NO_BYTES;
  /** The event that opened the reload which is under way. */
  private reload: number | undefined;
  private lastByte: number | undefined;

  get count(): number {
    return this.offsets.length;
  }

  /** Takes the next bytes of the file, cut anywhere, and keeps no hold on them. */
  ingest(bytes: Uint8Array): void {
    let from = 0;
    for (let end = bytes.indexOf(0x0a); end !== -1; end = bytes.indexOf(0x0a, from)) {
      const carriageReturn = (end === 0 ? this.lastByte : bytes[end - 1]) === 0x0d;
      const length = this.bytes + end - this.lineStart - (carriageReturn ? 1 : 0);
      if (this.carriedHead === NO_BYTES) this.addLine(bytes, from, length);
      else this.addLine(this.carry(bytes.subarray(0, end)), 0, length);
      this.carriedHead = NO_BYTES;
      from = end + 1;
      this.lineStart = this.bytes + from;
    }
    if (from < bytes.length) this.carry(bytes.subarray(from));
    this.lastByte = bytes.at(-1) ?? this.lastByte;
    this.bytes += bytes.length;
  }

  /** Takes the unfinished last line as whole. */
  endLine(): void {
    this.addLine(this.carriedHead, 0, this.bytes - this.lineStart);
    this.carriedHead = NO_BYTES;
    this.lineStart = this.bytes;
  }

  positionOf(number: number): number | undefined {
    // Numbers have gaps only in a filtered export.
    const guess = number - this.numbers.get(0);
    const position = this.numbers.get(guess) === number ? guess : this.numbers.lowerBound(number);
    return position >= 0 && position < this.count && this.numbers.get(position) === number ? position : undefined;
  }

  kind(position: number): EntryKind {
    return ENTRY_KINDS[this.flags.get(position) & KIND] ?? 'event';
  }

  method(position: number): RowFacts['method'] {
    return this.names.all[this.nameIds.get(position)]?.method;
  }

  server(position: number): RowFacts['server'] {
    return this.names.all[this.nameIds.get(position)]?.server;
  }

  isFolded(position: number): boolean {
    return (this.flags.get(position) & FOLDED) !== 0;
  }

  isInReload(position: number): boolean {
    return (this.flags.get(position) & IN_RELOAD) !== 0;
  }

  isByAudit(position: number): boolean {
    return (this.flags.get(position) & BY_AUDIT) !== 0;
  }

  partner(position: number): number | undefined {
    return this.partners.get(position);
  }

  /** The reply that is shown in this entry's row. */
  reply(position: number): number | undefined {
    const outcome = this.outcome(position);
    return outcome !== undefined && this.isFolded(outcome) ? outcome : undefined;
  }

  /** What came of a request: its reply, or the event that ended it without one. */
  outcome(position: number): number | undefined {
    const partner = this.partner(position);
    return partner !== undefined && partner > position ? partner : undefined;
  }

  /** The entry whose row shows this one. */
  rowOf(position: number): number {
    return this.isFolded(position) ? (this.partner(position) ?? position) : position;
  }

  /** The request that an entry sits under, or else the entry itself. */
  root(position: number): number {
    return this.roots.get(position) ?? position;
  }

  facts(position: number): RowFacts {
    const kind = this.kind(position);
    const asks = kind === 'request' || kind === 'http' || this.opensReload(position);
    const partner = asks ? this.partner(position) : undefined;
    const own = this.flags.get(position);
    const both = own | (partner === undefined ? 0 : this.flags.get(partner));
    const names = this.names.all[this.nameIds.get(position)];
    const time = this.times.get(position);
    const sized = kind !== 'event' && kind !== 'http' && kind !== 'http-response';
    return {
      number: this.numbers.get(position),
      time,
      kind,
      dir: own & INCOMING ? 'in' : own & OUTGOING ? 'out' : undefined,
      level: both & ERROR ? 'error' : both & WARNING ? 'warning' : undefined,
      server: names?.server,
      method: names?.method,
      tool: names?.tool,
      leaks: (both & LEAK) !== 0,
      pending: asks && partner === undefined,
      took: partner === undefined ? undefined : this.times.get(partner) - time,
      size: sized ? Math.max(this.sizes.get(position), this.sizes.get(this.reply(position) ?? position)) : undefined,
    };
  }

  /** How many rows of these groups `is:error` or `is:warning` matches. */
  rowsAt(level: Level, groups: readonly Group[]): number {
    return groups.reduce((sum, group) => sum + (this.rowsByLevel[level].get(group) ?? 0), 0);
  }

  private tally(row: number, change: number): void {
    const { level, kind } = this.facts(row);
    if (level === undefined) return;
    const [counts, group] = [this.rowsByLevel[level], GROUP_OF_KIND[kind]];
    counts.set(group, (counts.get(group) ?? 0) + change);
  }

  private opensReload(position: number): boolean {
    return this.kind(position) === 'event' && this.method(position) === FOLD;
  }

  private placeInReload(position: number, request: number | undefined): void {
    if (this.opensReload(position)) this.reload = position;
    else if (this.reload !== undefined) {
      this.flags.set(position, this.flags.get(position) | IN_RELOAD);
      if (request === this.reload) this.reload = undefined;
    }
  }

  private carry(more: Uint8Array): Uint8Array {
    const room = LONGEST_HEAD - this.carriedHead.length;
    if (room <= 0) return this.carriedHead;
    const joined = new Uint8Array(this.carriedHead.length + Math.min(room, more.length));
    joined.set(this.carriedHead);
    joined.set(more.subarray(0, room), this.carriedHead.length);
    return (this.carriedHead = joined);
  }

  private addLine(bytes: Uint8Array, start: number, length: number): void {
    const { head } = this;
    const isHeader = this.lineStart === 0;
    if (isHeader || length <= 0) return;
    if (!head.read(bytes, start, length)) {
      this.damagedLines++;
      return;
    }
    const position = this.count;
    const kind = ENTRY_KINDS[head.kind];
    const asker = head.re === 0 ? undefined : this.positionOf(head.re);
    const request = asker !== undefined && this.partner(asker) === undefined ? asker : undefined;
    const folded = request !== undefined && kind !== 'event';
    const parent = head.under === 0 ? (folded ? undefined : request) : this.positionOf(head.under);
    const direction = head.dir === undefined ? 0 : head.dir === 'in' ? INCOMING : OUTGOING;
    const level = head.level === undefined ? 0 : head.level === 'error' ? ERROR : WARNING;
    if (parent !== undefined) this.roots.set(position, this.root(parent));
    if (head.via !== 0) this.carriers.set(position, this.positionOf(head.via));
    this.offsets.push(this.lineStart);
    this.lengths.push(length);
    this.numbers.push(head.n);
    this.times.push(head.t);
    this.sizes.push(head.size);
    this.nameIds.push(this.names.idOf(bytes, head.namesStart, head.namesEnd));
    const marks = (folded ? FOLDED : 0) | (head.leaks ? LEAK : 0) | (head.byAudit ? BY_AUDIT : 0);
    this.flags.push(head.kind | direction | level | marks);
    this.partners.set(position, request);
    this.placeInReload(position, request);
    // A request's row takes the level of its outcome.
    const changesRequest = request !== undefined && level !== 0;
    if (changesRequest) this.tally(request, -1);
    if (request !== undefined) this.partners.set(request, position);
    if (changesRequest) this.tally(request, 1);
    if (!folded && level !== 0) this.tally(position, 1);
    if (!folded) this.rows++;
    if (head.leaks) this.leaks++;
    // The HTTP layer's errors come again as those of the messages that it carried.
    if (level === ERROR && kind !== 'http-response') this.errorTimes.push(head.t);
  }
}
