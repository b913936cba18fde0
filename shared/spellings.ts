// A regular expression for a text however JSON, a URL or Python may have spelled it. Masking and search share it.

const SHORT_ESCAPES: Record<string, string> = {
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '\b': 'b',
  '\f': 'f',
  '"': '"',
  '/': '/',
  "'": "'",
};
// Enough backslashes for JSON inside JSON, four levels deep.
const ESCAPE = '\\\\{1,15}';

/** Characters that no common encoder rewrites. */
export const STABLE_RUN = /[\w-]+/g;

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

function eitherCase(hex: string): string {
  return hex.replace(/[a-f]/gi, (digit) => `[${digit.toLowerCase()}${digit.toUpperCase()}]`);
}

function spellingsOfCharacter(character: string): string[] {
  const units = character.split('').map((unit) => unit.charCodeAt(0).toString(16).padStart(4, '0'));
  const spellings = [units.map((unit) => `${ESCAPE}u${eitherCase(unit)}`).join('')];
  if (SHORT_ESCAPES[character]) spellings.push(ESCAPE + SHORT_ESCAPES[character]);
  // `\xNN` is how Python prints bytes.
  const byte = eitherCase(units.join('').slice(2));
  if (character <= '\xff') spellings.push(`${ESCAPE}x${byte}`);
  if (character < '\x80') spellings.push(`%(?:25)?${byte}`);
  else if (!/\p{Cs}/u.test(character))
    spellings.push(eitherCase(encodeURIComponent(character)).replaceAll('%', `(?:%|${ESCAPE}x)`));
  if (character === ' ') spellings.push('\\+');
  return [...spellings, escapeRegExp(character)];
}

export function spellingsPattern(text: string): string {
  return text.replace(/\\+|[^\w-]/gu, (piece) =>
    // A run of backslashes is one group: a group for each would backtrack exponentially.
    piece.startsWith('\\')
      ? `(?:\\\\(?:u005[cC])?|%5[cC]){${piece.length},${piece.length * 16}}`
      : `(?:${spellingsOfCharacter(piece).join('|')})`,
  );
}
