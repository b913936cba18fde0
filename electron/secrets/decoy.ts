import { randomInt } from 'node:crypto';
import { VENDOR_PREFIX } from './own-part.ts';

/** Any shorter, and a decoy would turn up by chance, or be missed once encoded. */
const SHORTEST_RANDOM_PART = 12;
// Structure that parsers rely on: PEM armour, escapes inside JSON, and the start of each part of a JWT.
const STRUCTURE = /(-----[A-Z ]+-----|\\[nr]|\.eyJ|[\s_.=/+:{}",-])/;
const [DIGITS, LOWER, UPPER] = ['0123456789', 'abcdefghijklmnopqrstuvwxyz', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];

/** The shape of a secret that has none of its own. */
export const filler = (length: number): string => 'Zz0'.repeat(length).slice(0, length);

/** A fake with the same prefix, length, separators and kinds of character. A short secret gets a longer fake. */
export function makeDecoy(secret: string): string {
  const prefix = VENDOR_PREFIX.exec(secret)?.[0] ?? '';
  const body = secret.slice(prefix.length);
  const letters = /^[\da-f-]{16,}$/i.test(body) ? 6 : 26;
  const pick = (alphabet: string): string => alphabet.charAt(randomInt(alphabet.length));
  let randomized = 0;
  const like = (character: string): string => {
    randomized++;
    return pick(/\d/.test(character) ? DIGITS : (/[A-Z]/.test(character) ? UPPER : LOWER).slice(0, letters));
  };
  let fake = body
    .split(STRUCTURE)
    .map((piece, index) => (index % 2 === 1 ? piece : piece.replace(/[^]/gu, like)))
    .join('');
  while (randomized < SHORTEST_RANDOM_PART) fake += like(/^\d+$/.test(body) ? '0' : 'a');
  return prefix + fake;
}
