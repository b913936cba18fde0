// Marks the places in a text that deserve a closer look. Every message passes through here, so the loops run over
// shared arrays, avoid branches that cannot be predicted, and allocate nothing for a text without leads.
import { cursor, opensEscape, readCharacter, unitOf } from './characters.ts';
import { GRAM, type NeedleSet, SEED } from './needle-set.ts';

export interface Leads {
  seeds: number[];
  dumps: [start: number, end: number][];
}

const BLOCK = 8192;
/** Hex digits in a row that may be a seed's bytes. */
const SHORTEST_DUMP = 2 * SEED;
/** The last units of a block begin the next one: enough for a seed, also as `0x00,` for each byte. */
const CARRIED = 6 * SEED;
/** A dump in columns has more groups of digits, and shorter ones. */
const [MOST_HEX_GROUPS, LONG_HEX] = [7, 9];
const [DIGIT, BETWEEN_DIGITS] = [3, 1];

const UNITS = Int16Array.from({ length: 128 }, (_, code) => (opensEscape(code) ? -1 : unitOf(code)));
const IN_DUMP = new Uint8Array(256);
for (const code of Buffer.from('0123456789abcdefABCDEF')) IN_DUMP[code] = DIGIT;
for (const code of Buffer.from('xX,:-')) IN_DUMP[code] = BETWEEN_DIGITS;

const codes = new Uint16Array(BLOCK);
const codeBytes = Buffer.from(codes.buffer);
const units = new Uint8Array(CARRIED + BLOCK + 1);
const grams = new DataView(units.buffer);
const places = new Int32Array(units.length);
const decoded = new Uint8Array(units.length);
let count = 0;

/** Adds the units of one block to `units`, and returns where the next block begins. */
function readBlock(text: string, from: number): number {
  const length = codeBytes.write(text.slice(from, from + BLOCK), 'utf16le') >> 1;
  let used = count;
  let at = 0;
  for (; at < length; at++) {
    const code = codes[at] ?? 0;
    let unit = code < 128 ? (UNITS[code] ?? 0) : -1;
    places[used] = from + at;
    if (unit < 0) {
      readCharacter(text, from + at);
      at = cursor.end - from - 1;
      unit = unitOf(cursor.code);
    }
    units[used] = unit;
    used += -unit >>> 31;
  }
  count = used;
  return from + at;
}

function findSeeds(needles: NeedleSet, leads: Leads): void {
  const last = count - GRAM;
  // Each seed holds one of the grams that are tried.
  for (let at = 0; at <= last; at += SEED - GRAM + 1) {
    if (!needles.mayHaveGram(grams.getInt32(at))) continue;
    for (let start = Math.max(0, at + GRAM - SEED); start <= at && start + SEED <= count; start++)
      if (needles.hasSeed(units, start)) leads.seeds.push(places[start] ?? 0);
  }
  if (!needles.hasShort) return;
  for (let at = 0; at <= last; at++) if (needles.endsShort(grams.getInt32(at))) leads.seeds.push(places[at] ?? 0);
}

const kindAt = (at: number): number => IN_DUMP[units[at] ?? 0] ?? 0;

/** Whether hex holds a seed, if `skip` digits are imagined before it. */
function hexHoldsSeed(needles: NeedleSet, start: number, end: number, skip: number): boolean {
  let length = 0;
  for (let at = start, digits = skip, byte = 0; at < end; at++) {
    const unit = units[at] ?? 0;
    if (IN_DUMP[unit] !== DIGIT) continue;
    byte = ((byte << 4) | ((unit & 0xf) + 9 * (unit >> 6))) & 0xff;
    if (++digits % 2 === 0 && unitOf(byte) !== 0) decoded[length++] = unitOf(byte);
  }
  for (let at = 0; at + SEED <= length; at++) if (needles.hasSeed(decoded, at)) return true;
  return false;
}

/** Most runs of digits are hashes, ids and times, which are ruled out here. */
function mayBeDump(needles: NeedleSet, start: number, end: number): boolean {
  let [digits, groups, group, longest] = [0, 0, 0, 0];
  for (let at = start; at < end; at++) {
    if (kindAt(at) !== DIGIT) continue;
    digits++;
    group = at > start && kindAt(at - 1) === DIGIT && (places[at] ?? 0) - (places[at - 1] ?? 0) === 1 ? group + 1 : 1;
    if (group === 1) groups++;
    if (group > longest) longest = group;
  }
  if (digits < SHORTEST_DUMP) return false;
  if (groups > MOST_HEX_GROUPS || longest < LONG_HEX || !needles.isAscii) return true;
  return hexHoldsSeed(needles, start, end, 0) || hexHoldsSeed(needles, start, end, 1);
}

function findDumps(needles: NeedleSet, leads: Leads): void {
  for (let at = 0; at + 4 <= count; at += SHORTEST_DUMP - 3) {
    if ((kindAt(at) & kindAt(at + 1) & kindAt(at + 2) & kindAt(at + 3)) === 0) continue;
    let start = at;
    let end = at + 4;
    while (start > 0 && kindAt(start - 1) !== 0) start--;
    while (end < count && kindAt(end) !== 0) end++;
    if (end - start >= SHORTEST_DUMP && mayBeDump(needles, start, end))
      leads.dumps.push([places[start] ?? 0, (places[end - 1] ?? 0) + 1]);
    at = end - 4;
  }
}

let spare: Leads = { seeds: [], dumps: [] };

export function leadsIn(text: string, needles: NeedleSet): Leads | undefined {
  const leads = spare;
  count = 0;
  for (let at = 0; at < text.length;) {
    if (count > CARRIED) {
      units.copyWithin(0, count - CARRIED, count);
      places.copyWithin(0, count - CARRIED, count);
      count = CARRIED;
    }
    at = readBlock(text, at);
    findSeeds(needles, leads);
    findDumps(needles, leads);
  }
  if (leads.seeds.length === 0 && leads.dumps.length === 0) return undefined;
  spare = { seeds: [], dumps: [] };
  leads.seeds.sort((a, b) => a - b);
  return leads;
}
