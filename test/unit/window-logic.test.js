import { expect, test } from 'vitest';
import { listGeometry, offsetShowing } from '../../renderer/ui/list-geometry.ts';

test("the end of the scrollbar is the last of five million rows, below any browser's height limit", () => {
  const { spacer, farthest, scale } = listGeometry(5e6, 24, 300);
  expect(spacer * 2).toBeLessThan(16e6);
  expect((spacer - 300) * scale).toBeCloseTo(farthest);
  expect(offsetShowing(5e6 - 1, 0, 24, 300)).toBe(farthest);
});
