// Figures about many entries at once.
import { percentile } from '../percentile.ts';
import type { Steps } from '../steps.ts';
import type { MethodFigures, Overview } from '../traffic.ts';
import type { CaptureIndex } from './capture-index.ts';
import type { Column } from './column.ts';
import type { FilteredRows } from './filtered-rows.ts';

const BUCKETS = 160;
const ROWS_IN_A_STEP = 10_000;

/** It takes the same time for a capture of any size. */
export function overviewOf({ times, errorTimes, count }: CaptureIndex): Overview {
  const end = Math.max(1, times.get(count - 1));
  const countsIn = (column: Column<Float64Array>): number[] => {
    let before = 0;
    return Array.from({ length: BUCKETS }, (_, bucket) => {
      const through = bucket === BUCKETS - 1 ? column.length : column.lowerBound((end * (bucket + 1)) / BUCKETS);
      const within = through - before;
      before = through;
      return within;
    });
  };
  return { end, entries: countsIn(times), errors: countsIn(errorTimes) };
}

/** One line for each server, method and tool among all that passes a view's filter, the most frequent first. */
export function* figuresOf(view: FilteredRows): Steps<MethodFigures[]> {
  const { index } = view.capture;
  const tallies = new Map<number, MethodFigures & { durations: number[] }>();
  const positions = view.entries();
  for (let row = 0; row < positions.length; row++) {
    if (row % ROWS_IN_A_STEP === 0) yield;
    const position = positions[row] ?? 0;
    if (index.isFolded(position)) continue;
    const { server, method, tool, level, took } = index.facts(position);
    if (method === undefined) continue;
    const id = index.nameIds.get(position);
    const tally = tallies.get(id) ?? { server, method, tool, count: 0, errors: 0, bytes: 0, durations: [] };
    if (tally.count++ === 0) tallies.set(id, tally);
    const reply = index.reply(position);
    if (level === 'error') tally.errors++;
    tally.bytes += index.sizes.get(position) + (reply === undefined ? 0 : index.sizes.get(reply));
    // A request that was given up says nothing of how long the server takes.
    if (reply !== undefined && took !== undefined) tally.durations.push(took);
  }
  return Array.from(tallies.values(), ({ durations, ...figures }) => {
    const sorted = Float64Array.from(durations).toSorted();
    return { ...figures, p50: percentile(sorted, 50), p95: percentile(sorted, 95) };
  }).toSorted((a, b) => b.count - a.count);
}
