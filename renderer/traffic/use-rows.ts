import { useEffect, useEffectEvent, useState } from 'react';
import type { Problem } from '../../shared/failure.ts';
import type { Input } from '../../shared/ipc.ts';
import type { RowPage } from '../../shared/traffic.ts';
import { ask, bridge, problemOf } from '../bridge.ts';

export interface Rows {
  page?: RowPage;
  problem?: Problem;
}

/** One query runs at a time, and at most one a frame; of those waiting, only the newest survives. */
class RowLoader {
  private wanted: Input<'getRows'> | undefined;
  private busy = false;

  constructor(private readonly onRows: (update: (rows: Rows) => Rows) => void) {}

  load(request: Input<'getRows'>): void {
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
  const reload = useEffectEvent((grown?: string[]) => {
    if (request && (!grown || grown.includes(request.captureId))) loader.load(request);
  });
  useEffect(() => reload(), [key]);
  useEffect(() => bridge.on('traffic', (grown) => reload(grown)), []);
  return rows;
}
