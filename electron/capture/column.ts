type NumberArray = Uint16Array | Uint32Array | Float64Array;

/** A growing list of numbers without an object for each. */
export class Column<Values extends NumberArray> {
  length = 0;
  private values: Values;

  constructor(private readonly type: new (length: number) => Values) {
    this.values = new type(256);
  }

  /** 0 beyond the end. */
  get(at: number): number {
    return this.values[at] ?? 0;
  }

  set(at: number, value: number): void {
    this.values[at] = value;
  }

  push(value: number): void {
    if (this.length === this.values.length) {
      const grown = new this.type(Math.ceil(this.length * 1.5));
      grown.set(this.values);
      this.values = grown;
    }
    this.values[this.length++] = value;
  }

  slice(from: number, to: number): Values {
    return this.values.slice(from, Math.min(to, this.length)) as Values;
  }

  /** In an ascending column, the first place whose value is at least `value`. */
  lowerBound(value: number): number {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.get(middle) < value) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Adds `value` to an ascending column, or takes it out. */
  include(value: number, included: boolean): void {
    const at = this.lowerBound(value);
    if (included === (at < this.length && this.get(at) === value)) return;
    if (included) {
      this.push(0);
      this.values.copyWithin(at + 1, at, this.length - 1);
      this.set(at, value);
    } else this.values.copyWithin(at, at + 1, this.length--);
  }
}
