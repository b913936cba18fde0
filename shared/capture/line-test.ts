import { BODY_KEY } from '../entries.ts';
import type { Pattern } from '../filter.ts';
import { JsonNode, tryParseJson } from '../json.ts';
import { anyCasePattern } from './any-case.ts';

const REMARKS = /, ?"(?:eventId|note|title)": ?("(?:[^"\\]|\\.)*")/g;
const ANY_REMARK = /, ?"(?:eventId|note|title)":/;

/** Whether `expression` is in what the user sees of an entry: its body, event id, note or title. */
function isIn(line: string, expression: RegExp, decode: boolean): boolean {
  const key = BODY_KEY.exec(line);
  if (!key) return false;
  const body = line.slice(key.index + key[0].length, -1);
  const contentOf = (json: string): string => (decode ? String(tryParseJson(json)) : json);
  if (expression.test(key[1] === 'text' ? contentOf(body) : body)) return true;
  const head = line.slice(0, key.index);
  return ANY_REMARK.test(head) && [...head.matchAll(REMARKS)].some(([, json = '']) => expression.test(contentOf(json)));
}

/** Tells whether a stored entry matches one of a filter's patterns. */
export function lineTest(pattern: Pattern): (line: string) => boolean {
  if (pattern.type === 'expression') return (line) => isIn(line, pattern.expression, true);
  if (pattern.type === 'text') {
    const expression = new RegExp(anyCasePattern(pattern.text), 'i');
    return (line) => isIn(line, expression, false);
  }
  return (line) => {
    try {
      const entry = JsonNode.of(line);
      const values = pattern.paths.map((path) => entry.get(...path));
      return values.some((value) => value && pattern.value.test(value.string ?? value.raw));
    } catch {
      return false;
    }
  };
}
