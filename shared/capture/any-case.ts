import { spellingsPattern } from '../spellings.ts';

const NOT_ASCII = /(\P{ASCII})/u;

/** For an expression with the `i` flag, which by itself does not know that \u00e9 and \u00c9 are one letter. */
export function anyCasePattern(text: string): string {
  const eitherCase = (letter: string): string => {
    const others = [letter.toLowerCase(), letter.toUpperCase()].filter(
      (form) => form !== letter && form.length === letter.length,
    );
    // Only their escapes: two ways to match the plain letter would backtrack exponentially.
    return `(?:${[spellingsPattern(letter), ...others.map((form) => `(?=[\\\\%])${spellingsPattern(form)}`)].join('|')})`;
  };
  return text
    .split(NOT_ASCII)
    .map((piece, index) => (index % 2 === 0 ? spellingsPattern(piece) : eitherCase(piece)))
    .join('');
}
