import axe from 'axe-core';
import { expect } from 'vitest';

/** What is on screen passes axe, in light and in dark. */
export async function expectAccessible({ page }) {
  await page.evaluate(axe.source);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    const { violations } = await page.evaluate(() => globalThis.axe.run({ iframes: false, preload: false }));
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${colorScheme}, ${id}: ${html.slice(0, 160)}\n${failureSummary}`),
    );
    expect(found).toEqual([]);
  }
}
