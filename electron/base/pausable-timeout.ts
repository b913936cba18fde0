/** Reads a total that grows for as long as time limits should stand still, as they do during a sign-in. */
export type PausedTime = () => number;

/** `setTimeout`, except that a limit whose span held a pause starts over instead of expiring. */
export function pausableTimeout(expire: () => void, ms: number, pausedTime?: PausedTime): NodeJS.Timeout {
  let before = pausedTime?.();
  const timer = setTimeout(() => {
    const now = pausedTime?.();
    if (now === before) return expire();
    before = now;
    timer.refresh();
  }, ms);
  return timer;
}
