// Regular expressions for a name that is to be hidden, however it is written and wherever it was cut short.
import { spellingsPattern } from '../../shared/spellings.ts';

/** A shorter word turns up inside others by chance, so it is masked only standing alone. */
export const SHORTEST_DISTINCT = 4;

/** A letter of a script that puts no space around a name. Korean joins its particles to one. */
export const UNSPACED = `[${['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar', 'Tibetan']
  .map((script) => `\\p{sc=${script}}`)
  .join('')}ー]`;
const HAS_UNSPACED = new RegExp(UNSPACED, 'u');
const WORD_START = String.raw`(?:(?<![\p{L}\p{N}])|(?<=${UNSPACED}|\\[nrt]|\\u[\da-f]{4}|%[\da-f]{2}))`;
const WORD_END = String.raw`(?:(?![\p{L}\p{N}])|(?=${UNSPACED}))`;
const SPACE = String.raw`(?:\s|\\+n|\\+u00a0|%20|\+)`;
/** A text may have been shortened before anyone asked to hide the name, even in the middle of an escape. */
const AT_A_CUT = String.raw`(?:[&%\\][#\w]{0,7})?(?=…)`;
/** What typesetting puts in one another's place. */
const ALIKE = ["'’‘ʼ`´", '"“”„', '-‐‑–—'];

function characterPattern(character: string): string {
  const alike = ALIKE.find((group) => group.includes(character));
  return alike ? `(?:${Array.from(alike, spellingsPattern).join('|')})` : spellingsPattern(character);
}

/** Also matches a start of the text that ends in an ellipsis, if that is long enough to tell. */
export function anywhere(text: string): string {
  const [fewestSpaces, telling] = HAS_UNSPACED.test(text) ? [0, 2] : [1, SHORTEST_DISTINCT];
  return Array.from(text.matchAll(/\\+|\s+|[^]/gu), ({ 0: piece, index }) => {
    const pattern = piece.trim() ? characterPattern(piece) : `${SPACE}{${fewestSpaces},200}`;
    return index < telling ? pattern : `(?:${pattern}|${AT_A_CUT})`;
  }).join('');
}

export const alone = (word: string): string =>
  HAS_UNSPACED.test(word) ? anywhere(word) : WORD_START + anywhere(word) + WORD_END;

export const wordPattern = (word: string): string => (word.length < SHORTEST_DISTINCT ? alone(word) : anywhere(word));

/** The longest part that every spelling has. A text without one gives the pattern that matches anything. */
export const anchorOf = (text: string): string =>
  text.match(/\w+/g)?.toSorted((a, b) => b.length - a.length)[0] ?? '(?:)';
