// Carries what was found in the text of a JSON document over to its strings and numbers.
import { mapTokens } from '../../shared/json.ts';
import type { Span } from './pieces.ts';

/** Counts the characters that a string token's text stands for, up to places that only move forwards. */
function contentCounter(token: string): (place: number, roundUp: boolean) => number {
  let at = 1;
  let count = 0;
  return (place, roundUp) => {
    while (at < Math.min(place, token.length - 1)) {
      const width = token[at] !== '\\' ? 1 : token[at + 1] === 'u' ? 6 : 2;
      if (at + width > place) return count + Number(roundUp);
      at += width;
      count++;
    }
    return count;
  };
}

/**
 * `spans` are ordered by their starts and by their ends. `replace` gets the content of each token that they touch.
 * A number becomes a string, so an array of bytes keeps its length.
 */
export function replaceInJson(
  json: string,
  spans: Span[],
  replace: (content: string, spans: Span[]) => string,
): string {
  let next = 0;
  let end = 0;
  return mapTokens(json, (token) => {
    const start = end;
    end += token.length;
    while ((spans[next]?.end ?? Infinity) <= start) next++;
    if ((spans[next]?.start ?? Infinity) >= end || !/^["\d-]/.test(token)) return token;
    const isString = token.startsWith('"');
    const content = isString ? (JSON.parse(token) as string) : token;
    const [startIn, endIn] = [contentCounter(token), contentCounter(token)];
    const inside: Span[] = [];
    for (let index = next, span; (span = spans[index]) && span.start < end; index++) {
      const from = isString ? startIn(span.start - start, false) : Math.max(0, span.start - start);
      const to = isString ? endIn(span.end - start, true) : Math.min(token.length, span.end - start);
      // An id or a count can equal the last digits of a secret by chance.
      const isChance = !isString && span.encoding === 'plain' && span.end - span.start < 4;
      if (from < to && !isChance) inside.push({ ...span, start: from, end: to });
    }
    return inside.length === 0 ? token : JSON.stringify(replace(content, inside));
  });
}
