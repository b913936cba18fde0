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
  followsOffset: boolean;
}

const DIGITS = /[\da-f]{12,}|(?:(?<![a-z\d])|(?<=0x))[\da-f]+(?![a-z\d])/gi;
/** A longer run of hex is no column of a dump, and may be wrapped in the middle of a byte. */
const WIDEST_COLUMN = 8;
/** PowerShell's has sixteen digits. */
const OFFSET = /^(?:0{8})?0.{5,7}$/;
const WIDEST_LINE = 200;
/** Fewer letters could stand after the bytes by chance. */
const SHORTEST_IN_COLUMN = 4;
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
  for (const { text, at, followsOffset } of runs) {
    // What came before an offset was a column of text, however much it looked like hex.
    if (followsOffset) wrapped = false;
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
const isOffset = (digits: string, next: string): boolean => next.length < digits.length && OFFSET.test(digits);

export function dumpsIn(text: string): Dump[] {
  const runs: Digits[] = [];
  DIGITS.lastIndex = 0;
  for (let match; (match = DIGITS.exec(text));) {
    const { 0: digits, index: at } = match;
    const followsOffset = isOffset(runs.at(-1)?.text ?? '', digits);
    if (followsOffset) runs.pop();
    const isNegative = text[at - 1] === '-' && /[\s,[{]/.test(text[at - 2] ?? ' ');
    runs.push({ text: digits, at, isNegative, followsOffset });
  }
  const dumps = [readHex(runs, 0)];
  if (runs.some((run) => run.text.length > WIDEST_COLUMN)) dumps.push(readHex(runs, 1));
  for (const format of NUMBERS) if (runs.length * format.size >= SEED) dumps.push(readNumbers(runs, format));
  return dumps.filter(({ bytes }) => bytes.length >= SEED);
}

type Place = [start: number, end: number];

/** Where the rest of a dump's line shows the same bytes as letters, with a dot or the like for each that is none. */
function inTextColumn(text: string, after: number, bytes: string): Place[] {
  const [rest = ''] = text.slice(after, after + WIDEST_LINE).split('\n', 1);
  const letters = bytes.replace(/^[^!-~]+|[^!-~]+$/g, '').replace(/[^ -~]/g, '\0');
  const fits = (at: number): boolean =>
    Array.from(letters).every((letter, index) => letter === '\0' || letter === rest[at + index]);
  for (let at = rest.length - letters.length; letters.length >= SHORTEST_IN_COLUMN && at > 0; at--)
    if (fits(at)) return [[after + at, after + at + letters.length]];
  return [];
}

/** Where the bytes from `from` up to `to` were printed, less the offsets and other columns between them. */
export function placesOfBytes(text: string, { bytes, starts, ends }: Dump, from: number, to: number): Place[] {
  const runs: { start: number; end: number; bytes: string }[] = [];
  for (let byte = from; byte < to; byte++) {
    const [start = 0, end = 0, last] = [starts[byte], ends[byte], runs.at(-1)];
    if (last && /^[\s,:-]*(?:0x)?$/i.test(text.slice(last.end, start))) {
      last.end = end;
      last.bytes += bytes.charAt(byte);
    } else runs.push({ start, end, bytes: bytes.charAt(byte) });
  }
  return runs.flatMap((run): Place[] => [[run.start, run.end], ...inTextColumn(text, run.end, run.bytes)]);
}
