// One hash table of every six units in a row of every needle.
import type { Needle } from './needles.ts';

/** However a run of twelve is cut in two, one part is this long. */
export const SEED = 6;
/** The units that fit one number. The quick pass knows a seed by its grams, and a short secret by its last. */
export const GRAM = 4;
/** Every seed holds one of the grams that begin this far apart. */
export const GRAM_STRIDE = SEED - GRAM + 1;
/** When this many places share a seed, further ones go by twice as many units. So no look-up is long. */
const CROWD = 8;
/** A smaller table grows in long steps, since each step files every entry again. */
const QUICK_GROWTH = 65_536;
/** Six letters of a phrase are met in any text, and half of a telling run of words is longer than this. */
const SHORTEST_OF_PHRASE = 10;

type Units = ArrayLike<number>;

const pairAt = (units: Units, at: number): number => ((units[at] ?? 0) << 8) | (units[at + 1] ?? 0);
const gramAt = (units: Units, at: number): number => (pairAt(units, at) << 16) | pairAt(units, at + 2);

const mix = (high: number, low: number): number => Math.imul(Math.imul(high, 0x85ebca6b) ^ low, 0x9e3779b1);
const seedHash = (units: Units, at: number): number => mix(pairAt(units, at), gramAt(units, at + 2));
const longHash = (units: Units, at: number): number => mix(seedHash(units, at), seedHash(units, at + SEED));

const hasBit = (bits: Int32Array, bit: number): boolean => ((bits[bit >>> 5] ?? 0) & (1 << bit)) !== 0;

function setBit(bits: Int32Array, bit: number): void {
  bits[bit >>> 5] = (bits[bit >>> 5] ?? 0) | (1 << bit);
}

/** A gram sets two bits of one word, which lets a tenth as many others through as one bit would. */
const bitsOfGram = (hash: number): number => (1 << (hash >>> 2)) | (1 << (hash >>> 7));
const gramHash = (gram: number): number => Math.imul(gram ^ (gram >>> 15), 0x9e3779b1);

/** In the base64 of UTF-16, three letters take eight units, and the unit at each end is shared. */
const unitsFor = ({ isUtf16 }: Needle, letters: number): number =>
  isUtf16 ? Math.floor((letters * 8) / 3) - 2 : letters;

/** So many of a needle's units are no chance. */
export const shortestMatchOf = (needle: Needle): number => unitsFor(needle, SEED);

export const shortestPieceOf = (needle: Needle): number =>
  needle.isPhrase ? Math.min(needle.units.length, unitsFor(needle, SHORTEST_OF_PHRASE)) : shortestMatchOf(needle);

/** Compares no further than it must, since it is asked at every unit of a long secret. */
function holdsPiece(units: Uint8Array, needle: Needle, at: number, shift: number, shortest: number): boolean {
  const wanted = Math.max(shortestPieceOf(needle), Math.min(shortest, needle.units.length));
  let [start, end] = [at, at];
  while (end - start < wanted && end < units.length && units[end] === needle.units[end + shift]) end++;
  while (end - start < wanted && start > 0 && units[start - 1] === needle.units[start - 1 + shift]) start--;
  return end - start === wanted;
}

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
  private grams = new Int32Array(0);
  private shift = 0;
  isAscii = true;
  hasShort = false;

  get isEmpty(): boolean {
    return this.used === FIELDS;
  }

  add(needle: Needle): void {
    const { units } = needle;
    const id = this.needles.push(needle) - 1;
    this.isAscii &&= units.every((unit) => unit < 0x80);
    // A seed inside a common part or a word would be met all the time.
    const isTelling = (offset: number): boolean => needle.weigh(offset, offset + shortestMatchOf(needle)) > SEED / 2;
    const hasTelling = units.subarray(SEED - 1).some((_, offset) => isTelling(offset));
    for (let offset = 0; offset + SEED <= units.length; offset++) {
      if (hasTelling && !isTelling(offset)) continue;
      const hash = seedHash(units, offset);
      if (units.length < 2 * SEED || this.count(hash) < CROWD) this.insert(hash, id, offset);
      else this.addCrowded(id, units, Math.min(offset, units.length - 2 * SEED));
    }
  }

  addShort(units: Units): void {
    const seed = gramAt(units, units.length - GRAM);
    if (!this.shortSeeds.has(seed)) this.insert(mix(0, seed), -1, 0);
    this.shortSeeds.add(seed);
    this.hasShort = true;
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

  /** The first of the places from `start` on where a seed may have a gram, or a place past `last`. */
  nextGram(view: DataView, start: number, last: number): number {
    const { grams } = this;
    const shift = this.shift + 5;
    let at = start | 0;
    for (; at <= last; at = (at + GRAM_STRIDE) | 0) {
      const hash = gramHash(view.getInt32(at, true));
      if ((~(grams[hash >>> shift] ?? 0) & bitsOfGram(hash)) === 0) break;
    }
    return at;
  }

  endsShort(gram: number): boolean {
    return this.mayHave(mix(0, gram)) && this.shortSeeds.has(gram);
  }

  /** Whether a needle has the seed at `at`, in a piece of `shortest` units or more. */
  hasSeed(units: Uint8Array, at: number, shortest = SEED): boolean {
    if (!this.mayHave(seedHash(units, at))) return false;
    let found = false;
    this.lookUp(units, at, (needle, offset) => (found ||= holdsPiece(units, needle, at, offset - at, shortest)));
    return found;
  }

  private mayHave(hash: number): boolean {
    return hasBit(this.present, hash >>> this.shift);
  }

  private firstOf(hash: number): number {
    return this.buckets[hash >>> (this.shift + 5)] ?? 0;
  }

  /** Counts the newest entries with a hash, and visits them. */
  private count(hash: number, visit?: (entry: number) => void): number {
    if (!this.mayHave(hash)) return 0;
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
    setBit(this.present, bit);
    const units = this.needles[this.entries[entry + NEEDLE] ?? -1]?.units;
    const offset = this.entries[entry + OFFSET] ?? 0;
    // Read from its end, a gram is the number that `nextGram` takes from memory.
    for (let at = offset + SEED - 1, gram = 0; units && at >= offset; at--) {
      gram = (gram << 8) | (units[at] ?? 0);
      if (at + GRAM > offset + SEED) continue;
      const hash = gramHash(gram);
      const word = hash >>> (this.shift + 5);
      this.grams[word] = (this.grams[word] ?? 0) | bitsOfGram(hash);
    }
    this.entries[entry + NEXT] = this.buckets[bucket] ?? 0;
    this.buckets[bucket] = entry;
  }

  private grow(): void {
    const size = Math.max(1024, this.buckets.length * (this.buckets.length < QUICK_GROWTH ? 8 : 2));
    const entries = new Int32Array(size * FIELDS);
    entries.set(this.entries);
    this.entries = entries;
    this.buckets = new Int32Array(size);
    this.present = new Int32Array(size);
    this.grams = new Int32Array(size);
    this.shift = 32 - 5 - Math.log2(size);
    for (let entry = FIELDS; entry < this.used; entry += FIELDS) this.link(entry);
  }
}
