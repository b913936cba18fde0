// Tests stored entries against a filter's patterns. The window runs this in workers.
import { readSync } from 'node:fs';
import type { Pattern } from '../../shared/filter.ts';
import { escapeRegExp, STABLE_RUN } from '../../shared/spellings.ts';
import { lineTest } from '../../shared/capture/line-test.ts';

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

function sieveFor(text: string): RegExp {
  const [run] = (text.match(STABLE_RUN) ?? []).toSorted((a, b) => b.length - a.length);
  if (run) return new RegExp(run, 'gi');
  const [first = ''] = text;
  const cases = [first, first.toLowerCase(), first.toUpperCase()].map((form) => Buffer.from(form).toString('latin1'));
  return new RegExp([...new Set(cases.map(escapeRegExp)), '[\\\\%+]'].join('|'), 'g');
}

function matcherFor(pattern: Pattern): Matcher {
  const matches = lineTest(pattern);
  if (pattern.type === 'expression') return { sieve: ANYTHING, matches };
  return { sieve: pattern.type === 'text' ? sieveFor(pattern.text) : new RegExp(pattern.clue, 'gi'), matches };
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
