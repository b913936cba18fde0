// Finds entries that only repeat the one before, so that one row can stand for the run.
import { contentAt } from './rows.ts';
import type { StoredEntries } from './stored-entries.ts';

const KINDS = new Set(['notification', 'stderr', 'stdout']);
/** A repeat that comes later than this is news. */
const LONGEST_RUN = 1000;
const LARGEST_ENTRY = 1000;
/** Comparing reads the file, which must not slow a flood. */
const COMPARISONS_A_SECOND = 2000;

export class Repeats {
  private readonly counts = new Map<number, number>();
  private compared = 0;
  private secondBegan = -Infinity;

  constructor(private readonly capture: StoredEntries) {}

  /** How many entries a row stands for, if more than its own. */
  countOf(row: number): number | undefined {
    return this.counts.get(row);
  }

  /** Counts the entry towards `row` if it repeats it, and says whether it did. */
  absorb(row: number, position: number): boolean {
    if (!this.looksAlike(row, position) || !this.mayCompare(position)) return false;
    const [first, next] = [row, position].map((entry) => this.capture.index.facts(entry));
    if (first?.dir !== next?.dir || first?.level !== next?.level || next?.leaks) return false;
    try {
      if (contentAt(this.capture, row) !== contentAt(this.capture, position)) return false;
    } catch {
      // A damaged entry keeps its own row, which says so.
      return false;
    }
    this.counts.set(row, (this.counts.get(row) ?? 1) + 1);
    return true;
  }

  /** By the capture's clock, so that it folds the same live and when it is opened later. */
  private mayCompare(position: number): boolean {
    const time = this.capture.index.times.get(position);
    if (time - this.secondBegan >= 1000) [this.secondBegan, this.compared] = [time, 0];
    return this.compared++ < COMPARISONS_A_SECOND;
  }

  private looksAlike(row: number, position: number): boolean {
    const { index } = this.capture;
    return (
      index.sizes.get(row) === index.sizes.get(position) &&
      index.lengths.get(position) <= LARGEST_ENTRY &&
      index.kind(row) === index.kind(position) &&
      index.isByAudit(row) === index.isByAudit(position) &&
      index.server(row) === index.server(position) &&
      KINDS.has(index.kind(position)) &&
      index.root(row) === row &&
      index.root(position) === position &&
      index.times.get(position) - index.times.get(row) <= LONGEST_RUN
    );
  }
}
