import axe from 'axe-core/axe.min.js';
import { expect } from 'vitest';

// The themes differ only in colour, so the other rules run once.
const RULES = { dark: ['color-contrast', 'link-in-text-block'], light: undefined };

/** Runs in the page. Describing all that passed would take longer than the scan. */
async function violations(runOnly) {
  const results = await globalThis.axe.run({ runOnly, iframes: false, preload: false, resultTypes: ['violations'] });
  return results.violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)}\n${failureSummary}`),
  );
}

/** Runs in the page: what sticks out of its pane, and the controls that are cut off where no scrolling reaches them. */
async function misfits() {
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  const sticksOut = (element) => {
    const { left, right } = element.getBoundingClientRect();
    for (let box = element.parentElement; box; box = box.parentElement) {
      const { overflowX, position, textOverflow } = getComputedStyle(box);
      const edges = box.getBoundingClientRect();
      const outside = left < edges.left - 1 || right > edges.right + 1;
      if (box.matches('[data-panel] > *, #root, dialog') || position === 'fixed') return outside;
      if (/auto|scroll/.test(overflowX) || textOverflow === 'ellipsis') return false;
      if (overflowX !== 'visible' && (outside || !element.matches('button, input, select, textarea')))
        return element.matches('button, input, select, textarea');
    }
    return false;
  };
  const scope = document.querySelector('dialog[open]') ?? document.querySelector('main');
  return [...scope.querySelectorAll(':not(.list *, svg *)')]
    .filter((element) => element.checkVisibility() && sticksOut(element))
    .slice(0, 5)
    .map((element) => element.outerHTML.slice(0, 200));
}

export async function expectToFit(page, zooms = [1, 2]) {
  const device = await page.context().newCDPSession(page);
  for (const zoom of zooms) {
    const size = { width: 1024 / zoom, height: 680 / zoom, deviceScaleFactor: 0, mobile: false };
    await device.send('Emulation.setDeviceMetricsOverride', size);
    const message = `at 1024×680 and ${zoom * 100}% zoom`;
    await expect.poll(() => page.evaluate(misfits), { message, timeout: 5000 }).toEqual([]);
  }
  await device.send('Emulation.clearDeviceMetricsOverride');
  await device.detach();
}

/** What is on screen passes axe in light and in dark, and fits a small window, also at 200% zoom. */
export async function expectAccessible({ page }) {
  if (await page.evaluate(() => !globalThis.axe)) await page.evaluate(axe.source);
  for (const [colorScheme, rules] of Object.entries(RULES)) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    expect(await page.evaluate(violations, rules), colorScheme).toEqual([]);
  }
  await expectToFit(page);
}
