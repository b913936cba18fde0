// The views that are open, in sight or not. This much loads with the window, and the rest with the first view.
import type { RunningView } from './running-view.tsx';

/** By the place that each is shown in, from the one used longest ago. */
export const openViews = new Map<string, RunningView>();

export interface Keeping {
  /** Holds one view at a time. */
  place: string;
  /** The call whose view it is. */
  call: string;
}

export function isOpen({ place, call }: Keeping): boolean {
  return openViews.get(place)?.call === call;
}

export function closeViews(isDone: (view: RunningView, place: string) => boolean, reason: string): void {
  for (const [place, view] of openViews)
    if (isDone(view, place)) {
      openViews.delete(place);
      void view.close(reason);
    }
}
