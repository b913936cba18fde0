// Traffic of other shapes than the headline cases, and what is done with a large capture.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cliScript, scratchEnvironment, serverScript } from '../../support/paths.js';
import { bare, command, flood, loadServer, plainScan, ROWS, STATUS } from '../cases.js';
import { inScratchHome, withWindow } from '../measure.js';

const VARIED = 'varied-load.js';

const floodOf =
  (tool, count, script = VARIED, end = 'FLOOD-END') =>
  async () => ({
    ...(await withWindow(['open', '--', process.execPath, serverScript(script)], async (ui) => {
      await ui.fill(tool, { count });
      await sleep(500);
      return ui.press('Run', ROWS, end);
    })),
    ...(script === VARIED && { bare: bare(tool, { count }, script) }),
  });

/** Gives `work` the path of a capture of a million messages. */
const withMillion = (work) => () =>
  inScratchHome((home) => {
    const path = join(home, 'million.jsonl');
    const flags = ['--args', '{"count":1000000,"bytes":200}', '--capture', path];
    execFileSync(process.execPath, [cliScript, 'call', 'flood', ...flags, ...loadServer()], {
      env: scratchEnvironment(home),
    });
    return work(path);
  });

/** Several servers are set off at once, which no hand could do. */
async function floodFromAll(ui, count) {
  await ui.page.evaluate(
    async (input) => {
      const { servers } = (await window.porthole.request('getState')).value;
      const text = JSON.stringify({ id: 1, method: 'tools/call', params: { name: 'flood', arguments: input } });
      const order = { text, exact: false, times: 1, concurrency: 1 };
      dispatchEvent(new Event('input'));
      // The longest that the main process, through which all input passes, keeps the window waiting.
      window.lag = 0;
      const probe = setInterval(async () => {
        const askedAt = performance.now();
        await window.porthole.request('getLimits');
        window.lag = Math.max(window.lag, performance.now() - askedAt);
      }, 100);
      await Promise.all(
        servers.map(({ profile }) => window.porthole.request('sendMessage', { serverId: profile.id, ...order })),
      );
      clearInterval(probe);
      document.title = 'all answered';
    },
    { count, bytes: 200 },
  );
}

export const CASES = {
  'traffic-unicode-100k': floodOf('unicode', 100_000),
  'traffic-mixed-100k': floodOf('mixed', 100_000),
  'traffic-nested-10k': floodOf('nested', 10_000),
  'traffic-pings-100k': floodOf('requests', 100_000),
  'traffic-progress-100k': floodOf('progress', 100_000),
  'traffic-stderr-1m': floodOf('stderr', 1_000_000, 'load-server.mjs', 'STDERR-END'),
  'traffic-repeat-20k': () =>
    withWindow(['open', ...loadServer()], async (ui) => {
      await ui.fill('echo', { text: 'again' });
      await ui.press('Run', ROWS, 'again');
      await ui.page.locator(ROWS, { hasText: 'again' }).click();
      await ui.button('Repeat this request').click();
      await ui.page.getByLabel('Times').fill('20000');
      await ui.page.getByLabel('At once').fill('50');
      return ui.press('Send', 'dialog figcaption', '20,000 done');
    }),
  'traffic-ten-servers-1m': () =>
    withWindow([], async (ui) => {
      for (let server = 0; server < 10; server++) {
        await ui.button('Add a server').click();
        const dialog = ui.page.getByRole('dialog');
        await dialog.getByLabel('Command line or URL').fill(
          loadServer(10 + server)
            .slice(1)
            .join(' '),
        );
        await dialog.getByRole('button', { name: 'Connect', exact: true }).click();
        await ui.page.getByRole('tab', { name: `Tools ${10 + server}` }).waitFor();
      }
      const figures = await ui.measure(() => floodFromAll(ui, 100_000), 'title', 'all answered');
      return { ...figures, lag: await ui.page.evaluate(() => window.lag) };
    }),
  'traffic-open-1m': withMillion((path) =>
    withWindow([], async (ui) => {
      await ui.app.evaluate(({ dialog }, file) => (dialog.showOpenDialog = async () => ({ filePaths: [file] })), path);
      await sleep(1000);
      const start = performance.now();
      const firstRows = (await ui.press('Open a capture file', ROWS, '.')).ms;
      await ui.measure(() => {}, ROWS, 'FLOOD-END');
      const ms = performance.now() - start;
      const done = (count) => `^${count} of [\\d,]+ entries(?!, searching)`;
      const field = (await ui.type('Filter traffic', 'kind:request', STATUS, done('\\d'))).ms;
      const expression = (await ui.type('Filter traffic', '/#\\d+ FLOOD-END/', STATUS, done(1))).ms;
      await ui.page.getByLabel('Filter traffic').clear();
      await sleep(500);
      const statistics = (await ui.press('Statistics', '.figures', '1,000,000')).ms;
      return { ms, firstRows, field, expression, statistics };
    }),
  ),
  'traffic-export-100k': () =>
    withWindow(['open', ...loadServer()], (ui) => flood(ui, 100_000).then(() => ui.exportCapture())),
  'traffic-log-1m': withMillion(async (path) => ({
    ms: await command(['log', path, '--filter', 'flood-end']),
    statistics: await command(['log', path, '--stats']),
    export: await command(['log', path, '--export', 'capture']),
    print: await command(['log', path]),
    bare: await plainScan(path),
  })),
};
