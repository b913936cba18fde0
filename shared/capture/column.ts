type NumberArray = Uint16Array | Uint32Array | Float64Array;

const PAGE_BITS = 14;
const PAGE = 1 << PAGE_BITS;

/** A list of numbers without an object for each. It grows by pages, so nothing is copied and gaps cost nothing. */
export class Column<Values extends NumberArray> {
  length = 0;
  private readonly pages: (Values | undefined)[] = [];

  constructor(private readonly type: new (length: number) => Values) {}

  /** 0 where nothing was put. */
  get(at: number): number {
    return this.pages[at >>> PAGE_BITS]?.[at & (PAGE - 1)] ?? 0;
  }

  set(at: number, value: number): void {
    (this.pages[at >>> PAGE_BITS] ??= new this.type(PAGE))[at & (PAGE - 1)] = value;
  }

  push(value: number): void {
    this.set(this.length++, value);
  }

  slice(from = 0, to = Infinity): Values {
    const values = new this.type(Math.max(0, Math.min(to, this.length) - from));
    for (let done = 0; done < values.length;) {
      const start = (from + done) & (PAGE - 1);
      const taken = Math.min(PAGE - start, values.length - done);
      values.set(this.pages[(from + done) >>> PAGE_BITS]?.subarray(start, start + taken) ?? [], done);
      done += taken;
    }
    return values;
  }

  /** In an ascending column, the first place whose value is at least `value`. */
  lowerBound(value: number): number {
    return this.partition((held) => held < value);
  }

  /** The first place after the leading values for which `precedes` holds. */
  partition(precedes: (value: number) => boolean): number {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (precedes(this.get(middle))) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
