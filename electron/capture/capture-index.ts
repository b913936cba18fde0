// Where each entry lies in a capture file, and the few facts that rows and filters need. Bodies stay on disk.
import { ENTRY_KINDS, type EntryKind, type Level } from '../../shared/entries.ts';
import type { RowFacts } from '../../shared/filter.ts';
import { Column } from './column.ts';

const HEAD =
  /\{"n":(\d+),"t":([\d.]+),"kind":"([a-z-]+)"(?:,"dir":"(in|out)")?(?:,"re":(\d+))?(?:,"level":"(warning|error)")?(,"leak":)?/y;
const LONGEST_HEAD = 160;
const SLICE = 2 ** 20;

// The low three bits of an entry's flags are its kind.
const KIND = 0b111;
const INCOMING = 1 << 3;
const OUTGOING = 1 << 4;
const WARNING = 1 << 5;
const ERROR = 1 << 6;
/** A reply, shown in the row of its request. */
const FOLDED = 1 << 7;
const LEAK = 1 << 8;

export class CaptureIndex {
  readonly offsets = new Column(Float64Array);
  readonly lengths = new Column(Uint32Array);
  readonly times = new Column(Float64Array);
  readonly numbers = new Column(Uint32Array);
  private readonly flags = new Column(Uint16Array);
  /** One more than the position of a request's reply or ending, and the reverse. 0 for none. */
  private readonly partners = new Column(Uint32Array);
  bytes = 0;
  rows = 0;
  warnings = 0;
  errors = 0;
  leaks = 0;
  damagedLines = 0;
  /** Where the line that has not ended yet begins. */
  lineStart = 0;
  private carriedHead = '';

  get count(): number {
    return this.offsets.length;
  }

  /** Takes the next bytes of the file, cut anywhere. */
  ingest(bytes: Buffer): void {
    for (let from = 0; from < bytes.length; from += SLICE) {
      const slice = bytes.subarray(from, from + SLICE);
      const insideLongLine = this.carriedHead.length >= LONGEST_HEAD && !slice.includes(0x0a);
      // As Latin-1, a character is a byte, so positions in the text are positions in the file.
      if (!insideLongLine) this.ingestText(slice.toString('latin1'));
      this.bytes += slice.length;
    }
  }

  /** Takes the unfinished last line as whole. */
  endLine(): void {
    this.addLine(this.carriedHead, 0, this.bytes - this.lineStart);
    this.carriedHead = '';
    this.lineStart = this.bytes;
  }

  /** The entry whose row shows this one. */
  rowOf(position: number): number {
    return this.isFolded(position) ? (this.partner(position) ?? position) : position;
  }

  positionOf(number: number): number | undefined {
    const position = this.numbers.lowerBound(number);
    return position < this.count && this.numbers.get(position) === number ? position : undefined;
  }

  kind(position: number): EntryKind {
    return ENTRY_KINDS[this.flags.get(position) & KIND] ?? 'event';
  }

  isFolded(position: number): boolean {
    return (this.flags.get(position) & FOLDED) !== 0;
  }

  partner(position: number): number | undefined {
    const partner = this.partners.get(position);
    return partner === 0 ? undefined : partner - 1;
  }

  /** The reply that is shown in this entry's row. */
  reply(position: number): number | undefined {
    const partner = this.partner(position);
    return partner !== undefined && partner > position && this.isFolded(partner) ? partner : undefined;
  }

  facts(position: number): RowFacts {
    const kind = this.kind(position);
    const asks = kind === 'request' || kind === 'http';
    const partner = asks ? this.partner(position) : undefined;
    const own = this.flags.get(position);
    const both = own | (partner === undefined ? 0 : this.flags.get(partner));
    const level: Level | undefined = both & ERROR ? 'error' : both & WARNING ? 'warning' : undefined;
    return {
      kind,
      dir: own & INCOMING ? 'in' : own & OUTGOING ? 'out' : undefined,
      level,
      leaks: (both & LEAK) !== 0,
      pending: asks && partner === undefined,
      took: partner === undefined ? undefined : this.times.get(partner) - this.times.get(position),
    };
  }

  private ingestText(text: string): void {
    let from = 0;
    for (let end = text.indexOf('\n'); end !== -1; end = text.indexOf('\n', from)) {
      const length = this.bytes + end - this.lineStart;
      if (this.carriedHead === '') this.addLine(text, from, length);
      else this.addLine(this.carriedHead + text.slice(0, Math.min(end, LONGEST_HEAD)), 0, length);
      this.carriedHead = '';
      from = end + 1;
      this.lineStart = this.bytes + from;
    }
    if (this.carriedHead.length < LONGEST_HEAD) this.carriedHead += text.slice(from, from + LONGEST_HEAD);
  }

  private addLine(text: string, from: number, length: number): void {
    const isHeader = this.lineStart === 0;
    if (isHeader || length <= 1) return;
    HEAD.lastIndex = from;
    const head = HEAD.exec(text);
    const kind = head ? ENTRY_KINDS.indexOf(head[3] as EntryKind) : -1;
    if (!head || kind === -1) {
      this.damagedLines++;
      return;
    }
    const position = this.count;
    const asker = head[5] === undefined ? undefined : this.positionOf(Number(head[5]));
    const request = asker !== undefined && this.partner(asker) === undefined ? asker : undefined;
    const folded = request !== undefined && head[3] !== 'event';
    const direction = head[4] === undefined ? 0 : head[4] === 'in' ? INCOMING : OUTGOING;
    const level = head[6] === undefined ? 0 : head[6] === 'error' ? ERROR : WARNING;
    this.offsets.push(this.lineStart);
    this.lengths.push(length);
    this.numbers.push(Number(head[1]));
    this.times.push(Number(head[2]));
    this.flags.push(kind | direction | level | (folded ? FOLDED : 0) | (head[7] ? LEAK : 0));
    if (head[7]) this.leaks++;
    this.partners.push(request === undefined ? 0 : request + 1);
    if (request !== undefined) this.partners.set(request, position + 1);
    if (!folded) this.rows++;
    // The HTTP layer's errors come again as those of the messages that it carried.
    if (level === ERROR && head[3] !== 'http-response') this.errors++;
    if (level === WARNING) this.warnings++;
  }
}
