// Timing inside the real window, from the input event to the end of the first frame that shows the outcome.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchElectron } from '../support/electron.js';
import { scratchEnvironment } from '../support/paths.js';

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

export async function inScratchHome(work) {
  const home = mkdtempSync(join(tmpdir(), 'porthole-bench-'));
  try {
    return await work(home);
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function watchFrames({ selector, text }) {
  window.measured = new Promise((resolve) => {
    let [start, last, gap] = [undefined, performance.now(), 0];
    for (const type of ['pointerdown', 'input'])
      addEventListener(type, (event) => (start ??= event.timeStamp), { once: true, capture: true });
    const frame = () => {
      const now = performance.now();
      [gap, last] = [Math.max(gap, start === undefined ? 0 : now - last), now];
      const shown = Array.from(document.querySelectorAll(selector)).some((element) =>
        new RegExp(text).test(element.textContent),
      );
      if (shown) setTimeout(() => resolve({ ms: performance.now() - (start ?? 0), gap }));
      else requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
  });
}

/**
 * Runs in the main process, and keeps its longest wait between two ticks of a timer. `stallCpu` counts only the time
 * that its thread ran, so other programs on the machine add little to it. `cpu` is all the time that it ran.
 */
function watchMainProcess() {
  const now = () => {
    const { user, system } = process.threadCpuUsage();
    return { stall: performance.now(), stallCpu: (user + system) / 1000 };
  };
  const figures = (globalThis.mainProcess = { stall: 0, stallCpu: 0, cpu: 0 });
  const first = now();
  let last = first;
  setInterval(() => {
    const tick = now();
    for (const key in tick) figures[key] = Math.max(figures[key], tick[key] - last[key]);
    figures.cpu = tick.stallCpu - first.stallCpu;
    last = tick;
  }, 4).unref();
}

/** Proportional memory of a process and its descendants, in MiB, leaving out the servers. */
function memoryOf(pid) {
  const read = (path) => {
    try {
      return readFileSync(`/proc/${pid}/${path}`, 'utf8');
    } catch {
      return '';
    }
  };
  if (read('cmdline').includes('load-server') && !read('cmdline').includes('electron')) return 0;
  const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
    read(`task/${task}/children`).split(' ').filter(Boolean),
  );
  return (
    Number(/^Pss: +(\d+)/m.exec(read('smaps_rollup'))?.[1] ?? 0) / 1024 +
    children.reduce((sum, child) => sum + memoryOf(child), 0)
  );
}

/** Adds the main process's longest stall, from the first measurement on, to the figures that `work` gives. */
export function withWindow(args, work, { env, entry, prepare } = {}) {
  return inScratchHome(async (home) => {
    await prepare?.(home);
    const launchedAt = performance.now();
    const { app, page } = await launchElectron(args, scratchEnvironment(home, env), { entry });
    page.setDefaultTimeout(120_000);
    let watching;
    const measure = async (act, selector, text) => {
      await (watching ??= app.evaluate(watchMainProcess));
      await page.evaluate(watchFrames, { selector, text });
      await act();
      return page.evaluate(() => window.measured);
    };
    const click = (locator) => async () => {
      const { x, y, width, height } = await locator.boundingBox();
      await page.mouse.click(x + width / 2, y + height / 2);
    };
    const button = (name) => page.getByRole('button', { name, exact: true }).last();
    const ui = {
      app,
      page,
      home,
      launchedAt,
      button,
      measure,
      memory: () => memoryOf(app.process().pid),
      press: (name, selector, text) =>
        button(name)
          .waitFor()
          .then(() => measure(click(button(name)), selector, text)),
      async type(label, typed, selector, text) {
        await page.getByLabel(label, { exact: true }).selectText();
        // As long as a hand takes to get from the mouse to the keys.
        await sleep(300);
        return measure(() => page.keyboard.insertText(typed), selector, text);
      },
      async exportCapture() {
        const path = join(home, 'export.jsonl');
        await app.evaluate(({ dialog }, filePath) => (dialog.showSaveDialog = async () => ({ filePath })), path);
        await button('Export and more').click();
        return measure(
          () => page.getByRole('menuitem', { name: 'Export the whole capture…' }).click(),
          'body',
          'export\\.jsonl',
        );
      },
      async fill(tool, input) {
        await page.getByRole('listbox', { name: 'Tools' }).getByText(tool, { exact: true }).click();
        for (const [name, value] of Object.entries(input)) {
          const field = page.getByLabel(name, { exact: true });
          await (name === 'shape' ? field.selectOption(value) : field.fill(String(value)));
        }
      },
    };
    try {
      const figures = await work(ui);
      // What follows an outcome, such as a late write, can stall too.
      await sleep(300);
      return { ...figures, ...(await app.evaluate(() => globalThis.mainProcess)) };
    } finally {
      await app.close();
    }
  });
}
