import type { Pattern } from '../filter.ts';
import type { Row, RowPage } from '../traffic.ts';
import type { FilteredRows } from './filtered-rows.ts';
import { readRow } from './rows.ts';
import { overviewOf } from './statistics.ts';

/** Without `start`, the last rows. `hitsIn` gives the pieces of texts to highlight. */
export function rowPage(
  view: FilteredRows,
  { start, count, chosen }: { start?: number; count: number; chosen?: number },
  pins: number[],
  hitsIn: (texts: string[], patterns: Pattern[]) => string[],
): RowPage {
  const { capture } = view;
  const { index } = capture;
  const first = Math.max(0, Math.min(start ?? Infinity, view.rows.length - count));
  const rowAt = (position: number): Row => ({
    ...readRow(capture, position),
    pinned: pins.includes(index.numbers.get(position)),
    times: view.repeats?.countOf(position),
  });
  const rows = Array.from(view.rows.slice(first, first + count), rowAt);
  return {
    start: first,
    rows,
    hits: hitsIn(
      rows.flatMap(({ label, summary, outcome = '' }) => [label, summary, outcome]),
      view.sought,
    ),
    pins: pins.length,
    chosen: chosen === undefined ? undefined : { row: rowAt(chosen), index: view.indexOf(chosen) },
    matching: view.rows.length,
    passing: view.passing,
    total: index.rows,
    busy: view.behind ? 'searching' : undefined,
    overview: overviewOf(index),
    bytes: index.bytes,
    warnings: index.rowsAt('warning', view.chosenGroups),
    errors: index.rowsAt('error', view.chosenGroups),
    leaks: index.leaks,
  };
}
