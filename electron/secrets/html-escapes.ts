// Searches a text as a browser would show it, so that `M&uuml;ller` is found as Müller.
import { decodeHTMLStrict } from 'entities/decode';

/** Also when it was escaped twice, or stands in JSON that spells the ampersand out. */
const REFERENCE = /(?:&|\\{1,15}u0026)(?:amp;(?=#|[a-z]{2,8};))?(#?\w{1,32};)/g;

const characterOf = (_reference: string, name = ''): string => decodeHTMLStrict(`&${name}`);

export const withoutEscapes = (text: string): string => text.replace(REFERENCE, characterOf);

/** Replaces what `pattern` finds in the unescaped text. All else keeps its escapes, as does a match that is given back. */
export function replaceUnescaped(text: string, pattern: RegExp, replace: (match: RegExpExecArray) => string): string {
  const references = text.matchAll(REFERENCE);
  let next = references.next().value;
  let shift = 0;
  /** Places are asked for in order. */
  const placeInText = (place: number): number => {
    for (; next && next.index - shift < place; next = references.next().value)
      shift += next[0].length - characterOf(next[0], next[1]).length;
    return place + shift;
  };
  let replaced = '';
  let done = 0;
  for (const match of withoutEscapes(text).matchAll(pattern)) {
    const replacement = replace(match);
    if (replacement === match[0]) continue;
    replaced += text.slice(done, placeInText(match.index)) + replacement;
    done = placeInText(match.index + match[0].length);
  }
  return replaced + text.slice(done);
}
