/** By nearest rank, so it is always a value that was measured. */
export function percentile(ascending: ArrayLike<number>, percent: number): number | undefined {
  return ascending[Math.ceil((ascending.length * percent) / 100) - 1];
}
