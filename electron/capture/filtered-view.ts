import { setImmediate as nextTurn } from 'node:timers/promises';
import { FilteredRows, type Search } from '../../shared/capture/filtered-rows.ts';
import type { Group } from '../../shared/filter.ts';
import type { Capture } from './capture.ts';
import type { Scanner } from './scan.ts';

/** The rows of a capture file that pass a filter. Its text is searched on disk. */
export class FilteredView extends FilteredRows<Capture> {
  constructor(capture: Capture, query: string, groups: readonly Group[], scanner: Scanner, pins?: readonly number[]) {
    const { index, fd } = capture;
    const search: Search = (from, count, patterns, signal) => {
      const [offsets, lengths] = [index.offsets.slice(from, from + count), index.lengths.slice(from, from + count)];
      return scanner({ fd, offsets, lengths, patterns }, signal);
    };
    super(capture, query, groups, search, pins);
  }

  protected override pause(): Promise<void> {
    return nextTurn();
  }
}
