// Browsers cap an element's height, so the list owns its position and the scrollbar is only a scale model of it.

const TALLEST_SPACER = 4_000_000;

export interface ListGeometry {
  spacer: number;
  /** The largest offset, in pixels of the whole list. */
  farthest: number;
  /** Pixels of the whole list for each pixel of the scrollbar's range. */
  scale: number;
}

export function listGeometry(count: number, rowHeight: number, viewport: number): ListGeometry {
  const whole = count * rowHeight;
  const spacer = Math.min(whole, TALLEST_SPACER);
  const farthest = Math.max(0, whole - viewport);
  return { spacer, farthest, scale: whole > spacer ? farthest / (spacer - viewport) : 1 };
}

/** The offset nearest to `offset` at which a row is wholly in view. */
export function offsetShowing(index: number, offset: number, rowHeight: number, viewport: number): number {
  return Math.min(index * rowHeight, Math.max(offset, (index + 1) * rowHeight - viewport));
}

/** The row that a key moves to, if it is one that moves. */
export function indexForKey(key: string, from: number, page: number, count: number): number | undefined {
  const target = {
    ArrowDown: from + 1,
    ArrowUp: from - 1,
    PageDown: from + page,
    PageUp: from - page,
    Home: 0,
    End: count - 1,
  }[key];
  return target === undefined || count === 0 ? undefined : Math.max(0, Math.min(target, count - 1));
}
