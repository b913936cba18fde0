// Tests stored entries against a filter's patterns. The window runs this in workers.
import { readSync } from 'node:fs';
import { BODY_KEY } from '../../shared/entries.ts';
import type { Pattern } from '../../shared/filter.ts';
import { JsonNode, tryParseJson } from '../../shared/json.ts';
import { escapeRegExp, STABLE_RUN } from '../../shared/spellings.ts';
import { anyCasePattern } from './any-case.ts';

export interface ScanJob {
  fd: number;
  offsets: Float64Array;
  lengths: Uint32Array;
  patterns: Pattern[];
}

export type Scanner = (job: ScanJob, signal: AbortSignal) => Promise<Uint32Array>;

interface Matcher {
  /** Found in the bytes, read as Latin-1, of every line that matches. Most lines are never decoded. */
  sieve: RegExp;
  matches: (line: string) => boolean;
}

/** Small enough to stay in the processor's cache, and for its text to be cheap to collect. */
const BATCH_BYTES = 100_000;
const ANYTHING = /./g;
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

function sieveFor(text: string): RegExp {
  const [run] = (text.match(STABLE_RUN) ?? []).toSorted((a, b) => b.length - a.length);
  if (run) return new RegExp(run, 'gi');
  const [first = ''] = text;
  const cases = [first, first.toLowerCase(), first.toUpperCase()].map((form) => Buffer.from(form).toString('latin1'));
  return new RegExp([...new Set(cases.map(escapeRegExp)), '[\\\\%+]'].join('|'), 'g');
}

function matcherFor(pattern: Pattern): Matcher {
  if (pattern.type === 'expression')
    return { sieve: ANYTHING, matches: (line) => isIn(line, pattern.expression, true) };
  if (pattern.type === 'text') {
    const expression = new RegExp(anyCasePattern(pattern.text), 'i');
    return { sieve: sieveFor(pattern.text), matches: (line) => isIn(line, expression, false) };
  }
  const matches = (line: string): boolean => {
    try {
      const entry = JsonNode.of(line);
      const values = pattern.paths.map((path) => entry.get(...path));
      return values.some((value) => value && pattern.value.test(value.string ?? value.raw));
    } catch {
      return false;
    }
  };
  return { sieve: new RegExp(pattern.clue, 'gi'), matches };
}

/** For each entry, a bit for each pattern that it matches. */
export function scan({ fd, offsets, lengths, patterns }: ScanJob): Uint32Array {
  const found = new Uint32Array(offsets.length);
  const matchers = patterns.map(matcherFor);
  const batch = Buffer.allocUnsafe(BATCH_BYTES);
  for (let first = 0, last = 0; first < offsets.length; first = ++last) {
    const base = offsets[first] ?? 0;
    const startOf = (entry: number): number => (offsets[entry] ?? Infinity) - base;
    const endOf = (entry: number): number => startOf(entry) + (lengths[entry] ?? 0);
    while (endOf(last + 1) <= BATCH_BYTES) last++;
    const bytes = endOf(last) > BATCH_BYTES ? Buffer.allocUnsafe(endOf(last)) : batch;
    // As Latin-1, a character is a byte, so positions in the text are positions in the file.
    const text = bytes.toString('latin1', 0, readSync(fd, bytes, 0, endOf(last), base));
    for (const [bit, { sieve, matches }] of matchers.entries()) {
      for (let entry = first; entry <= last; entry++) {
        sieve.lastIndex = startOf(entry);
        if (!sieve.test(text)) break;
        while (endOf(entry) < sieve.lastIndex) entry++;
        if (matches(bytes.toString('utf8', startOf(entry), endOf(entry))))
          found[entry] = (found[entry] ?? 0) | (1 << bit);
      }
    }
  }
  return found;
}
