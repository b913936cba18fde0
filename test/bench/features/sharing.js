// A capture of 100,000 messages as one page: making it, opening it in Chromium, and searching it.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { cliScript, root, scratchEnvironment } from '../../support/paths.js';
import { command, loadServer, ROWS, STATUS } from '../cases.js';
import { inScratchHome, timed, withWindow } from '../measure.js';

async function inBrowser(ui, path) {
  const open = await timed(async () => {
    await ui.page.goto(pathToFileURL(path).href);
    await ui.measure(() => {}, ROWS, '.');
  });
  const search = await ui.type('Filter traffic', 'flood-end', STATUS, '^1 of [\\d,]+ entries(?!, searching)');
  return { open, search: search.ms, gap: search.gap };
}

export const CASES = {
  'share-100k': () =>
    inScratchHome(async (home) => {
      const [capture, page] = [join(home, 'flood.jsonl'), join(home, 'flood.html')];
      const porthole = (...args) =>
        execFileSync(process.execPath, [cliScript, ...args], { env: scratchEnvironment(home), maxBuffer: 1e9 });
      porthole('call', 'flood', '--args', '{"count":100000,"bytes":200}', '--capture', capture, ...loadServer());
      const ms = await timed(() => writeFileSync(page, porthole('log', capture, '--export', 'html')));
      const asCapture = await command(['log', capture, '--export', 'capture']);
      const entry = join(root, 'test', 'support', 'browser.cjs');
      return { ms, asCapture, ...(await withWindow([], (ui) => inBrowser(ui, page), { entry })) };
    }),
};
