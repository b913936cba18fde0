/** Reads the milliseconds for which time limits have stood still so far, as they do during a sign-in. */
export type PausedTime = () => number;

/** How often a limit that is nearly used up looks whether its pause is over. */
const SHORTEST_LOOK = 20;

export interface PausableTimeout {
  restart: () => void;
  clear: () => void;
}

/** `setTimeout`, except that paused time does not count. */
export function pausableTimeout(expire: () => void, ms: number, pausedTime?: PausedTime): PausableTimeout {
  const now = (): number => performance.now() - (pausedTime?.() ?? 0);
  let startedAt = now();
  let timer = setTimeout(look, ms);
  function look(): void {
    const left = ms - (now() - startedAt);
    if (left <= 0) expire();
    else timer = setTimeout(look, Math.max(left, SHORTEST_LOOK));
  }
  return { restart: () => void (startedAt = now()), clear: () => clearTimeout(timer) };
}

/** Adds up the time during which at least one pause lasts. */
export class PauseClock {
  private pauses = 0;
  private since = 0;
  private earlier = 0;

  readonly total: PausedTime = () => this.earlier + (this.pauses > 0 ? performance.now() - this.since : 0);

  /** Gives the function that ends the pause, to be called once. */
  pause(): () => void {
    if (this.pauses++ === 0) this.since = performance.now();
    return () => {
      if (--this.pauses === 0) this.earlier += performance.now() - this.since;
    };
  }
}
