import { createHash } from 'node:crypto';

/** Numbers that look random, and are the same for the same seed. */
export class Random {
  private drawn = 0;

  constructor(private readonly seed: number) {}

  /** A whole number, with both ends included. */
  readonly between = (low: number, high: number): number => {
    const draw = createHash('sha256').update(`${this.seed} ${this.drawn++}`).digest().readUInt32BE();
    return low + (draw % (high - low + 1));
  };

  hex(length: number): string {
    return Array.from({ length }, () => this.between(0, 15).toString(16)).join('');
  }
}
