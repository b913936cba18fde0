// Grows seeds into pieces, and links the pieces of one secret across whatever was printed between them.
import { isAlphanumeric, type Reading } from './characters.ts';
import { type NeedleSet, SEED, shortestMatchOf, shortestPieceOf } from './needle-set.ts';
import type { Needle } from './needles.ts';

/** So many of a secret's own characters, in one piece or in linked ones, are a leak. */
export const TELLING_RUN = 12;
/** How many units may lie between two pieces: the rest of a wide line, or the envelope of a message. */
const WIDEST_GAP = 400;
/** A shorter piece is linked only if it completes the secret, or a telling run. */
const SHORTEST_LINK = 4;
/** A piece may run on by chance into the text beside it. */
const LONGEST_OVERSHOOT = 3;
const [COMMA, BAR] = [0x2c, 0x7c];

export interface Span {
  start: number;
  end: number;
  name: string;
  encoding: string;
  /** How much of the secret was found, from 0 to 1. Where two secrets fit, the greater share names the span. */
  share: number;
  /** Other secrets that stand within it, as a key does within a typed connection string. */
  holds?: string[];
}

/** The units from `start` up to `end` equal the needle's from `start + shift` on. */
interface Piece {
  needle: Needle;
  start: number;
  end: number;
  shift: number;
}

/** A text read `literally` is a second opinion on its escapes, in which pieces are not linked. */
export type Source = 'text' | 'literally' | 'dump';

type Direction = 1 | -1;

const lengthOf = ({ start, end }: Piece): number => end - start;
const isWhole = (piece: Piece): boolean => lengthOf(piece) === piece.needle.units.length;
const weightOf = (first: Piece, last = first): number =>
  first.needle.weigh(first.start + first.shift, last.end + last.shift);

function matchLength(units: number[], needle: Needle, at: number, shift: number, step: Direction): number {
  let index = at;
  while (index >= 0 && index < units.length && units[index] === needle.units[index + shift]) index += step;
  return Math.abs(index - at);
}

function piecesIn({ units }: Reading, needles: NeedleSet, isWanted: (name: string) => boolean): Piece[] {
  const pieces: Piece[] = [];
  let open: Piece[] = [];
  let at = 0;
  let next = 0;
  const grow = (needle: Needle, offset: number): void => {
    const shift = offset - at;
    if (open.some((piece) => piece.needle === needle && piece.shift === shift) || !isWanted(needle.name)) return;
    const end = at + matchLength(units, needle, at, shift, 1);
    if (end - at < SEED) return;
    const piece = { needle, start: at - matchLength(units, needle, at - 1, shift, -1), end, shift };
    open.push(piece);
    if (lengthOf(piece) >= shortestPieceOf(needle)) pieces.push(piece);
    // What lies inside it is masked anyway. Skipping it keeps a repetitive secret from costing its length squared.
    if (weightOf(piece) >= TELLING_RUN) next = Math.max(next, end - 2 * TELLING_RUN);
  };
  for (; at + SEED <= units.length; at = next) {
    next = at + 1;
    if (open.length > 0) open = open.filter(({ end }) => end >= at + SEED);
    needles.lookUp(units, at, grow);
  }
  return pieces.toSorted((a, b) => a.start - b.start || b.end - a.end);
}

/** The character `distance` places beyond a unit. */
const beyond = (reading: Reading, unit: number, distance: number): number =>
  reading.codes[reading.placeOf(unit) + distance] ?? 0;

/** Whether a short match is a piece, and no chance. `near` is its unit next to the gap, and `far` its other end. */
function standsApart(reading: Reading, near: number, far: number, step: Direction, completes: boolean): boolean {
  const [inner, outer] = [beyond(reading, near, -step), beyond(reading, far, step)];
  if (isAlphanumeric(inner)) return false;
  if (Math.abs(far - near) + 1 >= SHORTEST_LINK) return completes || !isAlphanumeric(outer);
  const afterBreak = inner === BAR || Math.abs(reading.placeOf(near) - reading.placeOf(near - step)) > 1;
  const inNumber = outer === 0x2e && isAlphanumeric(beyond(reading, far, 2 * step));
  return completes && afterBreak && !isAlphanumeric(outer) && !inNumber;
}

/** A long list of numbers holds any few digits somewhere. Nothing was wrapped inside an item, or between two. */
function isAmongNumbers(reading: Reading, unit: number, other: number): boolean {
  const isDigit = (at: number): boolean => /\d/.test(String.fromCharCode(reading.units[at] ?? 0));
  const [from, to] = [reading.placeOf(Math.min(unit, other)), reading.placeOf(Math.max(unit, other))];
  return isDigit(unit) && isDigit(other) && (to === from + 1 || reading.codes.slice(from, to).includes(COMMA));
}

/** The piece that carries on from this one, forwards or backwards. */
function neighbourOf(reading: Reading, piece: Piece, step: Direction, isDump: boolean): Piece | undefined {
  const { needle } = piece;
  const { units } = reading;
  const edge = step === 1 ? piece.end : piece.start - 1;
  if (needle.units[edge + piece.shift] === undefined) return undefined;
  let best: Piece | undefined;
  let bestGain = 0;
  const [from, to] = [piece.start + piece.shift, piece.end + piece.shift];
  const makesRun = (offset: number): boolean =>
    weightOf(piece) < TELLING_RUN && needle.weigh(Math.min(from, offset), Math.max(to, offset + 1)) >= TELLING_RUN;
  for (let overshoot = 0; overshoot <= LONGEST_OVERSHOOT && overshoot < lengthOf(piece); overshoot++) {
    const offset = edge + piece.shift - overshoot * step;
    const wanted = needle.units[offset];
    for (let gap = 0, near = edge; gap < WIDEST_GAP && near >= 0 && near < units.length; gap++, near += step) {
      if (units[near] !== wanted) continue;
      const shift = offset - near;
      const length = matchLength(units, needle, near, shift, step);
      if (length - overshoot <= bestGain) continue;
      const far = near + (length - 1) * step;
      const completes =
        needle.units[far + shift + step] === undefined || (length < SHORTEST_LINK && makesRun(far + shift));
      // Neither bytes nor base64 show where a word ends.
      const isApart = isDump
        ? gap <= TELLING_RUN && (completes || length >= SHORTEST_LINK)
        : standsApart(reading, near, far, step, completes) ||
          (needle.encoding === 'base64' && completes && length > 1 && !isAlphanumeric(beyond(reading, near, -step)));
      if (length < shortestMatchOf(needle) && !isApart) continue;
      if (!isDump && length < TELLING_RUN && isAmongNumbers(reading, near, near - step)) continue;
      best = { needle, start: Math.min(near, far), end: Math.max(near, far) + 1, shift };
      bestGain = length - overshoot;
      if (bestGain >= TELLING_RUN) return best;
    }
  }
  return best;
}

function spanOf(reading: Reading, { needle, start, end, shift }: Piece, share: number): Span {
  const { codes, starts, ends } = reading;
  const [before = [], after = []] = needle.margins ?? [];
  let first = reading.placeOf(start);
  let last = reading.placeOf(end - 1);
  for (const code of start + shift === 0 ? before : []) if (codes[first - 1] === code) first--;
  for (const code of end + shift === needle.units.length ? after : []) if (codes[last + 1] === code) last++;
  return { start: starts[first] ?? 0, end: ends[last] ?? 0, name: needle.name, encoding: needle.encoding, share };
}

function isWholeSecret(reading: Reading, piece: Piece): boolean {
  const characters = reading.placeOf(piece.end - 1) - reading.placeOf(piece.start) + 1;
  // "change me" is not the password "changeme", though a wrapped one is, and one with a space after each letter.
  const isSpaced = characters > lengthOf(piece) && characters < 2 * lengthOf(piece) - 1;
  if (!isWhole(piece) || !piece.needle.isWord || !isSpaced) return isWhole(piece);
  return reading.codes.slice(reading.placeOf(piece.start), reading.placeOf(piece.end - 1)).includes(0x0a);
}

/**
 * A phrase's words may stand apart in any text. They count only as a long piece, or as all of it in order: on two
 * lines, or with two of its words side by side.
 */
function isTellingPhrase(reading: Reading, chain: Piece[], first: Piece, last: Piece): boolean {
  if (chain.some((piece) => weightOf(piece) >= TELLING_RUN)) return true;
  if (first.start + first.shift !== 0 || last.end + last.shift !== last.needle.units.length) return false;
  const codesFrom = (from: number, to: number): number[] =>
    reading.codes.slice(reading.placeOf(from), reading.placeOf(to));
  if (chain.length > 2) return chain.some(({ start, end }) => codesFrom(start, end - 1).includes(0x20));
  return codesFrom(first.end - 1, last.start).filter((code) => code === 0x0a).length === 1;
}

export function spansOfPieces(
  reading: Reading,
  needles: NeedleSet,
  isWanted: (name: string) => boolean,
  source: Source,
): Span[] {
  const spans: Span[] = [];
  /** For each unit, the needle of a chain that has been through it. */
  const linked = reading.units.map((): Needle | undefined => undefined);
  let wholeEnd = 0;
  for (const piece of piecesIn(reading, needles, isWanted)) {
    const { needle } = piece;
    if (isWholeSecret(reading, piece)) {
      spans.push(spanOf(reading, piece, 1));
      wholeEnd = Math.max(wholeEnd, piece.end);
    }
    if (piece.end <= wholeEnd || (linked[piece.start] === needle && linked[piece.end - 1] === needle)) continue;
    const chain = [piece];
    const follow = (step: Direction): Piece => {
      let last = piece;
      for (
        let next;
        source !== 'literally' && (next = neighbourOf(reading, last, step, source === 'dump'));
        last = next
      ) {
        chain.push(next);
        if (linked[next.start] === needle) return next;
      }
      return last;
    };
    const [first, last] = [follow(-1), follow(1)];
    if (weightOf(first, last) < TELLING_RUN) continue;
    if (needle.isPhrase && source !== 'dump' && !isTellingPhrase(reading, chain, first, last)) continue;
    const share = chain.reduce((sum, link) => sum + lengthOf(link), 0) / (needle.units.length + 1);
    for (const link of chain) {
      linked.fill(needle, link.start, link.end);
      spans.push(spanOf(reading, link, Math.min(share, 0.99)));
    }
  }
  return spans;
}
