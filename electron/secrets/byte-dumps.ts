// Reads the numbers in a text as bytes, in each way that xxd, od, hexdump and programming languages print them.
import { SEED } from './needle-set.ts';

/** Bytes as Latin-1 text, with the place of each in the text that it was read from. */
export interface Dump {
  encoding: string;
  bytes: string;
  starts: number[];
  ends: number[];
}

interface Digits {
  text: string;
  at: number;
  /** Java prints a byte above 127 as a negative number. */
  isNegative: boolean;
}

const DIGITS = /[\da-f]{12,}|(?:(?<![a-z\d])|(?<=0x))[\da-f]+(?![a-z\d])/gi;
/** A longer run of hex is no column of a dump, and may be wrapped in the middle of a byte. */
const WIDEST_COLUMN = 8;
/** A number of two bytes has the low one first. */
const NUMBERS = [
  { encoding: 'decimal bytes', radix: 10, size: 1, shape: /^\d{1,3}$/ },
  { encoding: 'octal bytes', radix: 8, size: 1, shape: /^[0-3][0-7]{2}$/ },
  { encoding: 'hex', radix: 16, size: 2, shape: /^.{4}$/ },
  { encoding: 'decimal bytes', radix: 10, size: 2, shape: /^\d{4,5}$/ },
  { encoding: 'octal bytes', radix: 8, size: 2, shape: /^[01][0-7]{5}$/ },
];

function addByte(dump: Dump, byte: number, start: number, end: number): void {
  dump.bytes += String.fromCharCode(byte);
  dump.starts.push(start);
  dump.ends.push(end);
}

function readNumbers(runs: Digits[], { encoding, radix, size, shape }: (typeof NUMBERS)[number]): Dump {
  const dump: Dump = { encoding, bytes: '', starts: [], ends: [] };
  for (const { text, at, isNegative } of runs) {
    const value = shape.test(text) ? parseInt(text, radix) : Infinity;
    if (value >= 256 ** size) continue;
    for (let byte = 0; byte < size; byte++)
      addByte(dump, ((isNegative ? -value : value) >> (8 * byte)) & 0xff, at, at + text.length);
  }
  return dump;
}

/** `skip` is 1 for hex that was cut in the middle of a byte. */
function readHex(runs: Digits[], skip: number): Dump {
  const dump: Dump = { encoding: 'hex', bytes: '', starts: [], ends: [] };
  let half: { value: number; at: number } | undefined;
  let wrapped = false;
  for (const { text, at } of runs) {
    if (!wrapped) half = undefined;
    for (let index = wrapped ? 0 : skip; index < text.length; index++) {
      const code = text.charCodeAt(index);
      const value = (code & 0xf) + (code > 0x39 ? 9 : 0);
      if (half) addByte(dump, half.value * 16 + value, half.at, at + index + 1);
      half = half ? undefined : { value, at: at + index };
    }
    wrapped = text.length > WIDEST_COLUMN;
  }
  return dump;
}

/** The offset that begins a line of a dump is wider than the columns after it. */
function isOffset({ text }: Digits, next: Digits | undefined): boolean {
  return text.length >= 6 && text.length <= WIDEST_COLUMN && text[0] === '0' && (next?.text.length ?? 9) < text.length;
}

export function dumpsIn(text: string): Dump[] {
  const all: Digits[] = [];
  DIGITS.lastIndex = 0;
  for (let match; (match = DIGITS.exec(text));) {
    const { 0: digits, index: at } = match;
    all.push({ text: digits, at, isNegative: text[at - 1] === '-' && /[\s,[{]/.test(text[at - 2] ?? ' ') });
  }
  const runs = all.filter((run, index) => !isOffset(run, all[index + 1]));
  const dumps = [readHex(runs, 0)];
  if (runs.some((run) => run.text.length > WIDEST_COLUMN)) dumps.push(readHex(runs, 1));
  for (const format of NUMBERS) if (runs.length * format.size >= SEED) dumps.push(readNumbers(runs, format));
  return dumps.filter(({ bytes }) => bytes.length >= SEED);
}

/** Where the bytes from `from` up to `to` were printed, less the offsets and other columns between them. */
export function placesOfBytes(text: string, { starts, ends }: Dump, from: number, to: number): [number, number][] {
  const places: [number, number][] = [];
  for (let byte = from; byte < to; byte++) {
    const [start = 0, end = 0, last] = [starts[byte], ends[byte], places.at(-1)];
    if (last && /^[\s,:-]*(?:0x)?$/i.test(text.slice(last[1], start))) last[1] = end;
    else places.push([start, end]);
  }
  return places;
}
