// Regular expressions for a name that is to be hidden, however it is written and wherever it was cut short.
import { spellingsPattern } from '../../shared/spellings.ts';

/** A shorter word turns up inside others by chance, so it is masked only standing alone. */
export const SHORTEST_DISTINCT = 4;

/** A letter of a script that puts no space around a name. Korean joins its particles to one. */
export const UNSPACED = `[${['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar', 'Tibetan']
  .map((script) => `\\p{sc=${script}}`)
  .join('')}ー]`;
const HAS_UNSPACED = new RegExp(UNSPACED, 'u');
const WORD_START = String.raw`(?:(?<![\p{L}\p{N}])|(?<=${UNSPACED}|\\[nrt]|\\u[\da-f]{4}|%[\da-f]{2}|\[[\d;]{0,20}m))`;
const WORD_END = String.raw`(?:(?![\p{L}\p{N}])|(?=${UNSPACED}))`;
/** Emphasis in Markdown, a terminal's colour, an inline tag. */
export const MARKUP = String.raw`[*~\x60]|(?:\x1b|\\{1,15}(?:u001b|x1b|033|e))\[[\d;]{0,20}[mK]|</?(?:b|i|u|em|strong|mark|code|span)(?: [^<>]{0,200})?>`;
const BETWEEN_WORDS = String.raw`(?:[\s_.+‐‑–—-]|\\+[nrt]|\\+u(?:00a0|201[0134])|%20|${MARKUP}){0,200}`;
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
  const telling = HAS_UNSPACED.test(text) ? 2 : SHORTEST_DISTINCT;
  const pieces = text.matchAll(/(\s+|(?<=\p{L})[_.-](?=\p{L}))|\\+|[^]/gu);
  return Array.from(pieces, ({ 0: piece, 1: gap, index }) => {
    const pattern = gap ? BETWEEN_WORDS : characterPattern(piece);
    return index < telling ? pattern : `(?:${pattern}|${AT_A_CUT})`;
  }).join('');
}

export const alone = (word: string): string =>
  HAS_UNSPACED.test(word) ? anywhere(word) : WORD_START + anywhere(word) + WORD_END;

export const wordPattern = (word: string): string => (word.length < SHORTEST_DISTINCT ? alone(word) : anywhere(word));

/** The longest part that every spelling has. A text without one gives the pattern that matches anything. */
export const anchorOf = (text: string): string =>
  text.match(/[a-z\d]+/gi)?.toSorted((a, b) => b.length - a.length)[0] ?? '(?:)';
