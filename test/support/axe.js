import axe from 'axe-core';
import { expect } from 'vitest';

/** Runs in the page: the controls that are cut off where no scrolling reaches them. */
async function controlsOutOfReach() {
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  const scope = document.querySelector('dialog[open]') ?? document;
  const isCutOff = (control) => {
    const { left, right } = control.getBoundingClientRect();
    for (let box = control.parentElement; box; box = box.parentElement) {
      const { overflowX, position, textOverflow } = getComputedStyle(box);
      if (/auto|scroll/.test(overflowX) || textOverflow === 'ellipsis') return false;
      const edges = box.getBoundingClientRect();
      if (overflowX !== 'visible' && (left < edges.left - 1 || right > edges.right + 1)) return true;
      if (position === 'fixed') return left < -1 || right > innerWidth + 1;
    }
    return false;
  };
  const overflows = (box) => box.scrollWidth > box.clientWidth + 1;
  return [
    ...[...scope.querySelectorAll('button, input, select, textarea')].filter(
      (control) => control.checkVisibility() && !control.closest('.list') && isCutOff(control),
    ),
    ...[...scope.querySelectorAll('#root, [data-panel] > *')].filter(overflows),
  ].map((element) => `${element.outerHTML.slice(0, 100)} ${element.textContent.slice(0, 60)}`);
}

async function expectToFit(page) {
  const device = await page.context().newCDPSession(page);
  for (const zoom of [1, 2]) {
    const size = { width: 1024 / zoom, height: 680 / zoom, deviceScaleFactor: 0, mobile: false };
    await device.send('Emulation.setDeviceMetricsOverride', size);
    const message = `at 1024×680 and ${zoom * 100}% zoom`;
    await expect.poll(() => page.evaluate(controlsOutOfReach), { message, timeout: 5000 }).toEqual([]);
  }
  await device.send('Emulation.clearDeviceMetricsOverride');
  await device.detach();
}

/** What is on screen passes axe in light and in dark, and fits a small window, also at 200% zoom. */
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
  await expectToFit(page);
}
