// The rows of a capture that pass a filter, kept up to date as the capture grows.
import { type Group, GROUP_OF_KIND, parseFilter, type Pattern, type RowFacts } from '../../shared/filter.ts';
import type { Capture } from './capture.ts';
import { Column } from './column.ts';
import type { Scanner } from './scan.ts';

/** Small at first, so that the first hits show at once. */
const FIRST_SLICE = 5000;
const LARGEST_SLICE = 100_000;

export class FilteredView {
  /** Positions of entries, ascending. */
  readonly rows = new Column(Uint32Array);
  onProgress: () => void = () => {};
  private readonly patterns: Pattern[] = [];
  private readonly tests: ((row: RowFacts) => boolean)[] = [];
  private readonly matches = new Column(Uint32Array);
  private readonly cancellation = new AbortController();
  /** The bits that a row's entries must have between them, exactly. */
  private wanted = 0;
  private judged = 0;
  private running: Promise<void> | undefined;

  constructor(
    readonly capture: Capture,
    query: string,
    private readonly groups: readonly Group[],
    private readonly scanner: Scanner,
  ) {
    for (const term of parseFilter(query)) {
      if ('holds' in term) this.tests.push((row) => term.holds(row) !== term.negated);
      else this.wanted |= Number(!term.negated) << (this.patterns.push(term.pattern) - 1);
    }
  }

  get behind(): boolean {
    return this.judged < this.capture.index.count;
  }

  /** Without text to search, this has finished by the time it returns. */
  catchUp(): Promise<void> {
    if (this.patterns.length > 0) return (this.running ??= this.search().finally(() => (this.running = undefined)));
    this.judgeUpTo(this.capture.index.count);
    return Promise.resolve();
  }

  cancel(): void {
    this.cancellation.abort();
  }

  private async search(): Promise<void> {
    const { index, path } = this.capture;
    const { signal } = this.cancellation;
    try {
      for (let slice = FIRST_SLICE; this.behind; slice = Math.min(slice * 2, LARGEST_SLICE)) {
        const [from, to] = [this.judged, this.judged + slice];
        const job = {
          path,
          offsets: index.offsets.slice(from, to),
          lengths: index.lengths.slice(from, to),
          patterns: this.patterns,
        };
        for (const bits of await this.scanner(job, signal)) this.matches.push(bits);
        this.judgeUpTo(this.matches.length);
        this.onProgress();
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  private judgeUpTo(end: number): void {
    const { index } = this.capture;
    for (; this.judged < end; this.judged++) {
      const position = this.judged;
      if (!index.isFolded(position) && this.passes(position)) this.rows.push(position);
      // A reply or an ending can change what its request's row matches.
      const request = index.partner(position);
      if (request !== undefined && request < position) this.rows.include(request, this.passes(request));
    }
  }

  private passes(position: number): boolean {
    const { index } = this.capture;
    if (!this.groups.includes(GROUP_OF_KIND[index.kind(position)])) return false;
    if (
      this.patterns.length > 0 &&
      (this.matches.get(position) | this.matches.get(index.reply(position) ?? position)) !== this.wanted
    )
      return false;
    if (this.tests.length === 0) return true;
    const facts = index.facts(position);
    return this.tests.every((test) => test(facts));
  }
}
