// Marks the places in a text that deserve a closer look. Every message passes through here, so the loops run over
// shared arrays, avoid branches that cannot be predicted, and allocate nothing for a text without leads.
import { cursor, opensEscape, readCharacter, unitOf } from './characters.ts';
import { GRAM, GRAM_STRIDE, type NeedleSet, SEED } from './needle-set.ts';
import { TELLING_RUN } from './pieces.ts';

export interface Leads {
  seeds: number[];
  dumps: [start: number, end: number][];
}

const BLOCK = 8192;
/** Hex digits in a row that may be a seed's bytes. */
const SHORTEST_DUMP = 2 * SEED;
/** The last units of a block begin the next one: enough for a seed, also as `0x67, 0x00` for each letter. */
const CARRIED = 8 * SEED;
/** A dump in columns has more groups of digits, and shorter ones. */
const [MOST_HEX_GROUPS, LONG_HEX] = [7, 9];
/** A number stands for at most two bytes. */
const FEWEST_NUMBERS = SEED / 2;
/** The first digit of each of a seed's bytes, which in ASCII is below 8. */
const FIRST_DIGITS_OF_SEED = 0b10_10_10_10_10_10;
const [DIGIT, BETWEEN_DIGITS] = [3, 1];

const UNITS = Int16Array.from({ length: 128 }, (_, code) => (opensEscape(code) ? -1 : unitOf(code)));
const BYTE_UNITS = Uint8Array.from({ length: 256 }, (_, byte) => unitOf(byte));
const IN_DUMP = new Uint8Array(256);
for (const code of Buffer.from('0123456789abcdefABCDEF')) IN_DUMP[code] = DIGIT;
for (const code of Buffer.from('xX:-')) IN_DUMP[code] = BETWEEN_DIGITS;

const codes = new Uint16Array(BLOCK);
const codeBytes = Buffer.from(codes.buffer);
const units = new Uint8Array(CARRIED + BLOCK + 1);
const grams = new DataView(units.buffer);
const places = new Int32Array(units.length);
const decoded = new Uint8Array(units.length);
const decodedGrams = new DataView(decoded.buffer);
let count = 0;

/** Adds units up to the first character that needs decoding. A call inside this loop would halve its speed. */
function readPlain(from: number, start: number, length: number): number {
  const table = UNITS;
  const source = codes;
  const target = units;
  const placed = places;
  let used = count | 0;
  let at = start | 0;
  for (; at < length; at = (at + 1) | 0) {
    const code = source[at] ?? 0;
    const unit = code < 128 ? (table[code] ?? 0) : -1;
    if (unit < 0) break;
    placed[used] = (from + at) | 0;
    target[used] = unit;
    used = (used + (-unit >>> 31)) | 0;
  }
  count = used;
  return at;
}

/** Adds the units of one block to `units`, and returns where the next block begins. */
function readBlock(text: string, from: number): number {
  const length = codeBytes.write(text.slice(from, from + BLOCK), 'utf16le') >> 1;
  let at = 0;
  while ((at = readPlain(from, at, length)) < length) {
    readCharacter(text, from + at);
    places[count] = from + at;
    units[count] = unitOf(cursor.code);
    if (units[count] !== 0) count++;
    at = cursor.end - from;
  }
  return from + at;
}

const kindAt = (at: number): number => IN_DUMP[units[at] ?? 0] ?? 0;
const continuesDigits = (at: number): boolean =>
  kindAt(at) === DIGIT && kindAt(at - 1) === DIGIT && (places[at] ?? 0) - (places[at - 1] ?? 0) === 1;

/** Six digits of a hash or an id often equal six of a secret. Nothing was wrapped there, so it takes a whole run. */
function isChance(needles: NeedleSet, at: number): boolean {
  let [start, end] = [at, at + 1];
  while (end - start < TELLING_RUN && end < count && continuesDigits(end)) end++;
  if (end - start < SEED) return false;
  while (end - start < TELLING_RUN && start > 0 && continuesDigits(start)) start--;
  return end - start === TELLING_RUN && !needles.hasSeed(units, at, TELLING_RUN);
}

function findSeeds(needles: NeedleSet, leads: Leads, isDump: boolean): void {
  const last = count - GRAM;
  for (let at = 0; (at = needles.nextGram(grams, at, last)) <= last; at += GRAM_STRIDE) {
    for (let start = Math.max(0, at + GRAM - SEED); start <= at && start + SEED <= count; start++)
      if (needles.hasSeed(units, start) && (isDump || !isChance(needles, start))) leads.seeds.push(places[start] ?? 0);
  }
  if (!needles.hasShort) return;
  for (let at = 0; at <= last; at++) if (needles.endsShort(grams.getInt32(at))) leads.seeds.push(places[at] ?? 0);
}

/** Whether hex holds a seed, if `skip` digits are imagined before it. */
function hexHoldsSeed(needles: NeedleSet, start: number, end: number, skip: number): boolean {
  let length = 0;
  for (let at = start, digits = skip, byte = 0; at < end; at++) {
    const unit = units[at] ?? 0;
    if (IN_DUMP[unit] !== DIGIT) continue;
    byte = ((byte << 4) | ((unit & 0xf) + 9 * (unit >> 6))) & 0xff;
    if ((++digits & 1) === 1) continue;
    decoded[length] = BYTE_UNITS[byte] ?? 0;
    length += -(BYTE_UNITS[byte] ?? 0) >>> 31;
  }
  if (needles.nextGram(decodedGrams, 0, length - GRAM) > length - GRAM) return false;
  for (let at = 0; at + SEED <= length; at++) if (needles.hasSeed(decoded, at)) return true;
  return false;
}

/** Most runs of digits are hashes, ids and times, which are ruled out here. */
function mayBeDump(needles: NeedleSet, start: number, end: number): boolean {
  let digits = 0;
  let groups = 0;
  let group = 0;
  let longest = 0;
  /** A bit for each of the last digits, set if it is 8 or more. */
  let highDigits = -1;
  let mayBeAscii = false;
  for (let at = start; at < end; at++) {
    if (kindAt(at) !== DIGIT) continue;
    digits++;
    group = at > start && continuesDigits(at) ? group + 1 : 1;
    if (group === 1) groups++;
    if (group > longest) longest = group;
    highDigits = (highDigits << 1) | ((0x37 - (units[at] ?? 0)) >>> 31);
    if ((highDigits & FIRST_DIGITS_OF_SEED) === 0) mayBeAscii = true;
  }
  if (digits < SHORTEST_DUMP) return false;
  const mayBeColumns = groups > MOST_HEX_GROUPS || (groups >= FEWEST_NUMBERS && longest < LONG_HEX);
  if (mayBeColumns || !needles.isAscii) return true;
  return mayBeAscii && (hexHoldsSeed(needles, start, end, 0) || hexHoldsSeed(needles, start, end, 1));
}

/** Tries four units in every nine, which no dump of a seed can slip between. */
function nextDigits(start: number): number {
  const kinds = IN_DUMP;
  const view = grams;
  const last = count - GRAM;
  let at = start;
  for (; at <= last; at += SHORTEST_DUMP - GRAM + 1) {
    const gram = view.getInt32(at);
    const pair = (kinds[gram & 0xff] ?? 0) & (kinds[(gram >> 8) & 0xff] ?? 0);
    if ((pair & (kinds[(gram >> 16) & 0xff] ?? 0) & (kinds[gram >>> 24] ?? 0)) !== 0) break;
  }
  return at;
}

function findDumps(needles: NeedleSet, leads: Leads): void {
  for (let at = 0; (at = nextDigits(at)) + GRAM <= count;) {
    let start = at;
    let end = at + GRAM;
    while (start > 0 && kindAt(start - 1) !== 0) start--;
    while (end < count && kindAt(end) !== 0) end++;
    if (end - start >= SHORTEST_DUMP && mayBeDump(needles, start, end))
      leads.dumps.push([places[start] ?? 0, (places[end - 1] ?? 0) + 1]);
    at = end + SHORTEST_DUMP - GRAM;
  }
}

let spare: Leads = { seeds: [], dumps: [] };

/** The bytes of a dump no longer show where its lines were wrapped. */
export function leadsIn(text: string, needles: NeedleSet, isDump = false): Leads | undefined {
  const leads = spare;
  count = 0;
  for (let at = 0; at < text.length;) {
    if (count > CARRIED) {
      units.copyWithin(0, count - CARRIED, count);
      places.copyWithin(0, count - CARRIED, count);
      count = CARRIED;
    }
    at = readBlock(text, at);
    findSeeds(needles, leads, isDump);
    if (!isDump) findDumps(needles, leads);
  }
  if (leads.seeds.length === 0 && leads.dumps.length === 0) return undefined;
  spare = { seeds: [], dumps: [] };
  leads.seeds.sort((a, b) => a - b);
  return leads;
}
