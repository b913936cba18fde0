// A text without what only dresses it for display, so that `**API key:** x` is read as the setting that it is.
import type { Finding } from './secret-rules.ts';

const COLOUR = String.raw`(?:\x1b|\\{1,15}(?:u001[bB]|x1[bB]|033))\[[\d;]{0,40}[mK]`;
/** Markdown's bold, or its code, around a label. */
const END_OF_LABEL = /(?<=\w)(?:\*\*|`)(?= ?:)|(?<=\w:)\*\*(?= )/;
/** The one in `API key: x`. */
const SPACE_IN_LABEL =
  / (?=key(?:\*\*|`)?[ \t]{0,40}[:=|"'])(?<=\b(?:api|access|secret|private|license|master|signing|encryption) )/;
const DECORATION = new RegExp(
  [
    `(?<nothing>${COLOUR}|${END_OF_LABEL.source})`,
    '(?<double>&(?:quot|#0?34|#x22);)',
    '(?<single>&(?:apos|#0?39|#x27);)',
    // A process's environment has a NUL after each variable.
    String.raw`(?<line>\x00)`,
    `(?<joint>${SPACE_IN_LABEL.source})`,
  ].join('|'),
  'gi',
);
const IN_ITS_PLACE = { nothing: '', double: '"', single: "'", line: '\n', joint: '_' };

function plainFor({ groups = {} }: RegExpExecArray): string {
  return Object.entries(IN_ITS_PLACE).find(([name]) => groups[name] !== undefined)?.[1] ?? '';
}

/** Runs `find` on the plain text, and gives its findings as they stand in `text`. */
export function findUndecorated<Found extends Finding>(text: string, find: (plain: string) => Found[]): Found[] {
  if (text.search(DECORATION) === -1) return find(text);
  let plain = '';
  let done = 0;
  /** From `from` in the plain text on, the text is `shift` characters further. */
  const shifts = [{ from: 0, shift: 0 }];
  for (const match of text.matchAll(DECORATION)) {
    plain += text.slice(done, match.index) + plainFor(match);
    done = match.index + match[0].length;
    shifts.push({ from: plain.length, shift: done - plain.length });
  }
  const placeOf = (place: number): number => {
    let [low, high] = [0, shifts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((shifts[middle]?.from ?? 0) <= place) low = middle;
      else high = middle;
    }
    return place + (shifts[low]?.shift ?? 0);
  };
  return find(plain + text.slice(done)).map((found) => {
    const at = placeOf(found.at);
    return { ...found, at, value: text.slice(at, placeOf(found.at + found.value.length - 1) + 1) };
  });
}
