// The forms of a secret whose pieces are looked for.
import { Reading } from './characters.ts';
import { weightsOf, WORD_WEIGHT } from './own-part.ts';
import type { NamedSecret } from './secret-rules.ts';

/** A longer secret has pieces enough between its escapes. */
const LONGEST_ESCAPED = 64;

export type Sought = Omit<NamedSecret, 'role'>;

export interface Needle {
  name: string;
  encoding: 'plain' | 'base64';
  units: Uint8Array;
  /** How many of the secret's own characters the units from `from` up to `to` give away. */
  weigh: (from: number, to: number) => number;
  /** The quotes and spaces at the secret's two ends, which make no units. Each list runs outwards. */
  margins?: [number[], number[]];
  /** Mostly ordinary words, which any text may hold here and there. */
  isPhrase?: boolean;
  /** A word with no space in it, which a text may seem to hold when spaces are ignored. */
  isWord?: boolean;
  /** Every other byte is a zero, so a piece takes more units to tell as much. */
  isUtf16?: boolean;
}

function runningTotals(weights: Iterable<number>): (index: number) => number {
  const totals = [0];
  let sum = 0;
  for (const weight of weights) totals.push((sum += weight));
  return (index) => totals[index] ?? sum;
}

function plainNeedle(name: string, text: string, literally: boolean, weights: Float32Array): Needle {
  const weightBefore = runningTotals(weights);
  const isPhrase = weights.includes(WORD_WEIGHT);
  const { codes, starts, ends, units, places } = new Reading(text, literally);
  // Quotes and spaces beside a piece count towards it, since nothing shows whether they came with it.
  const lows = places.map((_, unit) => (unit === 0 ? 0 : weightBefore(ends[places[unit - 1] ?? 0] ?? 0)));
  const highs = places.map((_, unit) => weightBefore(starts[places[unit + 1] ?? starts.length] ?? text.length));
  return {
    name,
    encoding: 'plain',
    units: Uint8Array.from(units),
    weigh: (from, to) => (highs[to - 1] ?? 0) - (lows[from] ?? 0),
    margins: [codes.slice(0, places[0]).toReversed(), codes.slice((places.at(-1) ?? 0) + 1)],
    isPhrase,
    isWord: isPhrase && !/\s/.test(text),
  };
}

/** The characters that depend on the bytes alone, for each of the three places where they can start in a group. */
function base64Needles(name: string, bytes: Buffer, weights: Iterable<number>): Needle[] {
  const weightBefore = runningTotals(weights);
  return [0, 1, 2].map((lead) => {
    const first = Math.ceil((lead * 4) / 3);
    const encoded = Buffer.concat([Buffer.alloc(lead), bytes]).toString('base64url');
    const byteAt = (unit: number): number => ((first + unit) * 3) / 4 - lead;
    return {
      name,
      encoding: 'base64',
      units: Buffer.from(encoded.slice(first, Math.floor(((lead + bytes.length) * 4) / 3))),
      weigh: (from, to) => weightBefore(Math.ceil(byteAt(to))) - weightBefore(Math.floor(byteAt(from))),
    };
  });
}

function utf8Needles(name: string, value: string, weights: Float32Array): Needle[] {
  const bytes = Buffer.from(value);
  if (bytes.length === value.length) return base64Needles(name, bytes, weights);
  let character = 0;
  const weightOf = (byte: number): number =>
    byte >> 6 === 2 ? 0 : (weights[(character += byte >= 0xf0 ? 2 : 1) - 1] ?? 1);
  return base64Needles(name, bytes, Array.from(bytes, weightOf));
}

/** Looks for three letters of ASCII, in either byte order. Every message is asked, and `includes` is much the quicker. */
export const holdsUtf16InBase64 = (text: string): boolean =>
  text.includes('A') && /A[C-H][AEIMQUYcgkosw048]A(?<=[AQgw][AB].{5})/.test(text);

/** Without its last zero, a text's UTF-16 fits both byte orders. */
export function utf16Needles({ name, value }: Sought): Needle[] {
  const bytes = Buffer.from(value, 'utf16le').subarray(0, -1);
  const weights = Array.from(weightsOf(value)).flatMap((weight) => [weight, 0]);
  const isPhrase = weights.includes(WORD_WEIGHT);
  return base64Needles(name, bytes, weights).map((needle) => ({ ...needle, isPhrase, isUtf16: true }));
}

/** A password is escaped before it goes into base64 as JSON, or as the login of an OAuth client. */
function escapedForms(value: string): string[] {
  if (value.length > LONGEST_ESCAPED) return [];
  const json = JSON.stringify(value).slice(1, -1);
  const inAscii = json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const inUrl = encodeURIComponent(Buffer.from(value).toString());
  const inForm = new URLSearchParams({ '': value }).toString().slice(1);
  return [...new Set([json, inAscii, inForm, inUrl])].filter((form) => form !== value);
}

export function needlesFor({ name, value, skipsBase64 }: Sought): Needle[] {
  const weights = weightsOf(value);
  const needles = [plainNeedle(name, value, false, weights), ...(skipsBase64 ? [] : utf8Needles(name, value, weights))];
  for (const form of skipsBase64 ? [] : escapedForms(value)) needles.push(...utf8Needles(name, form, weightsOf(form)));
  // Hex and UUIDs mean the same in either case, and programs print both.
  const otherCase = /[a-f]/.test(value) ? value.toUpperCase() : value.toLowerCase();
  if (otherCase !== value && /^[\da-f-]+$/i.test(value)) needles.push(plainNeedle(name, otherCase, false, weights));
  // What looks like an escape in the secret may be printed as it is. A form's data has + for a space.
  if (/[\\%&]/.test(value)) needles.push(plainNeedle(name, value, true, weights));
  if (value.includes(' ')) needles.push(plainNeedle(name, value.replaceAll(' ', '+'), false, weights));
  // macOS spells the accents of a file's name apart from their letters.
  for (const form of new Set([value.normalize('NFC'), value.normalize('NFD')]))
    if (form !== value) needles.push(plainNeedle(name, form, false, weightsOf(form)));
  return needles;
}
