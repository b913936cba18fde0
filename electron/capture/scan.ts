// Tests stored entries against a filter's patterns. The window runs this in a worker.
import { closeSync, openSync } from 'node:fs';
import { BODY_KEY } from '../../shared/entries.ts';
import type { Pattern } from '../../shared/filter.ts';
import { readBytes } from './capture.ts';

export interface ScanJob {
  path: string;
  offsets: Float64Array;
  lengths: Uint32Array;
  patterns: Pattern[];
}

export type Scanner = (job: ScanJob, signal: AbortSignal) => Promise<Uint32Array>;

const BATCH_BYTES = 2 ** 19;
// The end of the head is searched too: it has the event id, the note and the title.
const SEARCHABLE = new RegExp(`,"(?:eventId|note|title)":|${BODY_KEY.source}`, 'g');

function scanLine(line: string, patterns: Pattern[]): number {
  SEARCHABLE.lastIndex = 0;
  const split = SEARCHABLE.test(line) ? SEARCHABLE.lastIndex : 0;
  let matched = 0;
  for (const [bit, { part, expression }] of patterns.entries()) {
    if (expression.test(part === 'head' ? line.slice(0, split) : line.slice(split))) matched |= 1 << bit;
  }
  return matched;
}

/** For each entry, a bit for each pattern that it matches. */
export function scan({ path, offsets, lengths, patterns }: ScanJob): Uint32Array {
  const matches = new Uint32Array(offsets.length);
  const endOf = (entry: number): number => (offsets[entry] ?? 0) + (lengths[entry] ?? 0);
  const fd = openSync(path, 'r');
  try {
    for (let first = 0, last = 0; first < offsets.length; first = ++last) {
      const start = offsets[first] ?? 0;
      // A batch is a run of adjacent lines.
      while (offsets[last + 1] === endOf(last) + 1 && endOf(last) - start < BATCH_BYTES) last++;
      const lines = readBytes(fd, start, endOf(last) - start)
        .toString()
        .split('\n');
      for (const [line, text] of lines.entries()) matches[first + line] = scanLine(text, patterns);
    }
  } finally {
    closeSync(fd);
  }
  return matches;
}
