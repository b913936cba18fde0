import { useEffect, useEffectEvent, useState } from 'react';
import type { Problem } from '../../shared/failure.ts';
import type { Input } from '../../shared/ipc.ts';
import type { RowPage } from '../../shared/traffic.ts';
import { ask, bridge, problemOf } from '../bridge.ts';

export interface Rows {
  page?: RowPage;
  problem?: Problem;
}

/** New entries are drawn once they pause, or this often while they do not: drawing each frame of a flood slows it. */
const PAUSE = 24;
const LONGEST_STALENESS = 100;

/** One query runs at a time, and at most one a frame; of those waiting, only the newest survives. */
class RowLoader {
  private wanted: Input<'getRows'> | undefined;
  private busy = false;
  private staleSince: number | undefined;
  private timer: number | undefined;

  constructor(private readonly onRows: (update: (rows: Rows) => Rows) => void) {}

  refresh(request: Input<'getRows'>): void {
    const now = performance.now();
    const patience = (this.staleSince ??= now) + LONGEST_STALENESS - now;
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.load(request), Math.min(PAUSE, patience));
  }

  load(request: Input<'getRows'>): void {
    clearTimeout(this.timer);
    this.staleSince = undefined;
    this.wanted = request;
    if (!this.busy) void this.drain();
  }

  private async drain(): Promise<void> {
    this.busy = true;
    for (let request = this.wanted; request; request = this.wanted) {
      this.wanted = undefined;
      await ask('getRows', request).then(
        (page) => this.onRows(() => ({ page })),
        (error: unknown) => this.onRows(({ page }) => ({ page, problem: problemOf(error) })),
      );
      // A hidden window has no frames, and needs no rows until it has.
      if (this.wanted) await new Promise(requestAnimationFrame);
    }
    this.busy = false;
  }
}

/** The rows that `request` describes, kept fresh as the capture grows. */
export function useRows(request: Input<'getRows'> | undefined): Rows {
  const [rows, setRows] = useState<Rows>({});
  const [loader] = useState(() => new RowLoader(setRows));
  const key = JSON.stringify(request);
  const load = useEffectEvent(() => request && loader.load(request));
  const refresh = useEffectEvent((grown: string[]) => {
    // An empty list is waiting for its first rows.
    if (request && grown.includes(request.captureId)) loader[rows.page?.matching === 0 ? 'load' : 'refresh'](request);
  });
  useEffect(() => load(), [key]);
  useEffect(() => bridge.on('traffic', (grown) => refresh(grown)), []);
  return rows;
}
