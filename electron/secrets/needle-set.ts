// One hash table of every six units in a row of every needle, and the quick pass that looks a text up in it.
import { cursor, opensEscape, readCharacter, unitOf } from './characters.ts';
import type { Needle } from './needles.ts';

/** However a run of twelve is cut in two, one part is this long. */
export const SEED = 6;
/** The last units of a short secret, by which the quick pass knows it. */
export const SHORT_SEED = 4;
/** When this many places share a seed, further ones go by twice as many units. So no look-up is long. */
const CROWD = 8;
/** Hex digits in a row that may be a seed's bytes. */
const SHORTEST_DUMP = 2 * SEED;
const LONGEST_DUMP = 8192;

const UNITS = Int16Array.from({ length: 128 }, (_, code) => (opensEscape(code) ? -1 : unitOf(code)));
/** 1 for a digit of a byte dump, 0 for what stands between its digits, -1 for the rest. */
const IN_DUMP = Int8Array.from({ length: 256 }, (_, unit) => {
  const character = String.fromCharCode(unit);
  return /[\da-f]/i.test(character) ? 1 : /[x,:-]/.test(character) ? 0 : -1;
});

type Units = ArrayLike<number>;

/** Where a text deserves a closer look. */
export interface Leads {
  seeds: number[];
  dumps: [start: number, end: number][];
}

function packed(units: Units, at: number, count: number): number {
  let bits = 0;
  for (let index = at; index < at + count; index++) bits = (bits << 8) | (units[index] ?? 0);
  return bits;
}

const mix = (high: number, low: number): number => Math.imul(Math.imul(high, 0x85ebca6b) ^ low, 0x9e3779b1);
const seedHash = (units: Units, at: number): number => mix(packed(units, at, 2), packed(units, at + 2, 4));
const longHash = (units: Units, at: number): number => mix(seedHash(units, at), seedHash(units, at + SEED));

/** An entry is four numbers: its hash, its needle, its offset there, and the next entry of its bucket. */
const [NEEDLE, OFFSET, NEXT, FIELDS] = [1, 2, 3, 4];

export class NeedleSet {
  private readonly needles: Needle[] = [];
  private readonly shortSeeds = new Set<number>();
  /** The first entry is unused, so that 0 can end a bucket. */
  private used = FIELDS;
  private entries = new Int32Array(FIELDS);
  private buckets = new Int32Array(0);
  /** 32 bits for each bucket, and so sparse that a look-up seldom gets further. */
  private present = new Int32Array(0);
  private shift = 0;

  get isEmpty(): boolean {
    return this.used === FIELDS;
  }

  add(needle: Needle): void {
    const { units } = needle;
    const id = this.needles.push(needle) - 1;
    const offsets = Array.from({ length: units.length - SEED + 1 }, (_, offset) => offset);
    // A seed inside a common part or a word would be met all the time.
    const telling = offsets.filter((offset) => needle.weigh(offset, offset + SEED) > SEED / 2);
    for (const offset of telling.length > 0 ? telling : offsets) {
      const hash = seedHash(units, offset);
      if (units.length < 2 * SEED || this.count(hash) < CROWD) this.insert(hash, id, offset);
      else this.addCrowded(id, units, Math.min(offset, units.length - 2 * SEED));
    }
  }

  addShort(units: Units): void {
    const seed = packed(units, units.length - SHORT_SEED, SHORT_SEED);
    if (!this.shortSeeds.has(seed)) this.insert(mix(0, seed), -1, 0);
    this.shortSeeds.add(seed);
  }

  /** Visits the places in needles that may hold the units from `at` on. */
  lookUp(units: Units, at: number, visit: (needle: Needle, offset: number) => void): void {
    const hash = seedHash(units, at);
    if (!this.mayHave(hash)) return;
    const visitEntry = (entry: number): void => {
      const needle = this.needles[this.entries[entry + NEEDLE] ?? -1];
      if (needle) visit(needle, this.entries[entry + OFFSET] ?? 0);
    };
    this.count(hash, visitEntry);
    this.count(longHash(units, at), visitEntry);
  }

  /** Every message passes through this loop, so it keeps the last six units in two numbers and allocates nothing. */
  leadsIn(text: string): Leads | undefined {
    const { present, shift } = this;
    const hasShort = this.shortSeeds.size > 0;
    let leads: Leads | undefined;
    let high = 0;
    let low = 0;
    let digits = 0;
    let dumpStart = 0;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      let unit = code < 128 ? (UNITS[code] ?? 0) : -1;
      if (unit <= 0) {
        if (unit === 0) continue;
        readCharacter(text, at);
        at = cursor.end - 1;
        unit = unitOf(cursor.code);
        if (unit === 0) continue;
      }
      high = ((high << 8) | (low >>> 24)) & 0xffff;
      low = (low << 8) | unit;
      const hash = mix(high, low);
      const bit = hash >>> shift;
      if (
        (((present[bit >>> 5] ?? 0) & (1 << bit)) !== 0 && this.hasSeed(hash, low)) ||
        (hasShort && this.mayHave(mix(0, low)) && this.shortSeeds.has(low))
      )
        (leads ??= { seeds: [], dumps: [] }).seeds.push(at);
      const digit = IN_DUMP[unit] ?? 0;
      // Without a branch, since the next unit's kind cannot be predicted.
      const ends = digit >> 1;
      if (digits >= SHORTEST_DUMP && (ends !== 0 || at - dumpStart > LONGEST_DUMP)) {
        (leads ??= { seeds: [], dumps: [] }).dumps.push([dumpStart, at + 1]);
        digits = 0;
        dumpStart = at;
      }
      digits = (digits + digit) & ~ends;
      dumpStart ^= (dumpStart ^ at) & ends;
    }
    if (digits >= SHORTEST_DUMP) (leads ??= { seeds: [], dumps: [] }).dumps.push([dumpStart, text.length]);
    return leads;
  }

  private mayHave(hash: number): boolean {
    const bit = hash >>> this.shift;
    return ((this.present[bit >>> 5] ?? 0) & (1 << bit)) !== 0;
  }

  private hasSeed(hash: number, low: number): boolean {
    const { entries } = this;
    for (let entry = this.firstOf(hash); entry !== 0; entry = entries[entry + NEXT] ?? 0) {
      const needle = entries[entry] === hash && this.needles[entries[entry + NEEDLE] ?? -1];
      if (needle && packed(needle.units, (entries[entry + OFFSET] ?? 0) + 2, 4) === low) return true;
    }
    return false;
  }

  private firstOf(hash: number): number {
    return this.buckets[hash >>> (this.shift + 5)] ?? 0;
  }

  /** Counts the newest entries with a hash, and visits them. */
  private count(hash: number, visit?: (entry: number) => void): number {
    let count = 0;
    for (let entry = this.firstOf(hash); entry !== 0; entry = this.entries[entry + NEXT] ?? 0) {
      if (this.entries[entry] !== hash) continue;
      if (++count >= CROWD && !visit) break;
      visit?.(entry);
    }
    return count;
  }

  private addCrowded(id: number, units: Units, offset: number): void {
    const hash = longHash(units, offset);
    if (this.count(hash) < CROWD) this.insert(hash, id, offset);
  }

  private insert(hash: number, id: number, offset: number): void {
    if (this.used === this.entries.length) this.grow();
    this.entries[this.used] = hash;
    this.entries[this.used + NEEDLE] = id;
    this.entries[this.used + OFFSET] = offset;
    this.link(this.used);
    this.used += FIELDS;
  }

  private link(entry: number): void {
    const bit = (this.entries[entry] ?? 0) >>> this.shift;
    const bucket = bit >>> 5;
    this.present[bucket] = (this.present[bucket] ?? 0) | (1 << bit);
    this.entries[entry + NEXT] = this.buckets[bucket] ?? 0;
    this.buckets[bucket] = entry;
  }

  private grow(): void {
    const size = Math.max(1024, this.buckets.length * 2);
    const entries = new Int32Array(size * FIELDS);
    entries.set(this.entries);
    this.entries = entries;
    this.buckets = new Int32Array(size);
    this.present = new Int32Array(size);
    this.shift = 32 - 5 - Math.log2(size);
    for (let entry = FIELDS; entry < this.used; entry += FIELDS) this.link(entry);
  }
}
