// Each case returns its figures. `ms` is the time a user waits; `gap` the longest wait for a frame;
// `stall` the longest that the main process answered nothing.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cliScript, root, scratchEnvironment, serverScript } from '../support/paths.js';
import { inScratchHome, median, timed, withWindow } from './measure.js';

const LOAD_SERVER = serverScript('load-server.mjs');
export const RESULT = '[data-pane=Result]';
export const ROWS = '[data-pane=Traffic] .list [role=option]';
export const STATUS = '.status-bar';
const benchScript = (name) => join(root, 'test', 'bench', name);
export const loadServer = (tools = 10) => ['--', process.execPath, LOAD_SERVER, '--tools', String(tools - 4)];
export const bare = (name, input, script = 'load-server.mjs') =>
  Number(
    execFileSync(process.execPath, [benchScript('bare-reader.js'), script, JSON.stringify({ name, arguments: input })]),
  );

/** Reads a file through one buffer and looks for exact bytes, which is the least that a search can do. */
export function plainScan(path) {
  return timed(() => {
    const [fd, buffer] = [openSync(path), Buffer.allocUnsafe(2 ** 20)];
    while (readSync(fd, buffer) > 0) buffer.indexOf('FLOOD-END');
    closeSync(fd);
  });
}

export async function overHttp(work, script = LOAD_SERVER) {
  const server = spawn(process.execPath, [script, '--http', '0']);
  const [announcement] = await once(server.stderr, 'data');
  return work(['--url', /http\S+/.exec(announcement)[0]]).finally(() => server.kill());
}

const TRANSPORTS = { stdio: (work) => work(loadServer()), http: overHttp };

export function command(args, env) {
  return inScratchHome((home) =>
    timed(() =>
      execFileSync(process.execPath, [cliScript, ...args], {
        cwd: home,
        env: scratchEnvironment(home, env),
        stdio: 'ignore',
      }),
    ),
  );
}

export async function flood(ui, count) {
  await ui.fill('flood', { count, bytes: 200 });
  await sleep(1000);
  const idle = ui.memory();
  return { ...(await ui.press('Run', ROWS, 'FLOOD-END')), mibAboveIdle: ui.memory() - idle };
}

const floodCase = (count) => async (target) => ({
  ...(await withWindow(['open', ...target], (ui) => flood(ui, count))),
  bare: bare('flood', { count, bytes: 200 }),
});

const bigCase = (input) => async (target) => ({
  ...(await withWindow(['open', ...target], (ui) =>
    ui
      .fill('big', input)
      .then(() => sleep(500))
      .then(() => ui.press('Run', RESULT, 'BIG-START')),
  )),
  bare: bare('big', input),
});

const commandCase = (tool, input) => async (target) => ({
  ms: await command(['call', tool, '--args', JSON.stringify(input), '--capture', 'c.jsonl', ...target]),
  bare: bare(tool, input),
});

const OVER_EACH_TRANSPORT = {
  echo: (target) =>
    withWindow(['open', ...target], async (ui) => {
      const times = [];
      for (let turn = 0; turn < 20; turn++) {
        await ui.fill('echo', { text: `hello-${turn}.` });
        times.push((await ui.press('Run', RESULT, `hello-${turn}\\.`)).ms);
      }
      return { ms: median(times) };
    }),
  'flood-100k': floodCase(100_000),
  'flood-1m': floodCase(1_000_000),
  'text-10mb': bigCase({ megabytes: 10 }),
  'json-1mb': bigCase({ megabytes: 1, shape: 'json' }),
  'text-50mb': bigCase({ megabytes: 50 }),
  'json-50mb': bigCase({ megabytes: 50, shape: 'json' }),
  'cli-list': async (target) => ({ ms: await command(['list', 'tools', ...target]) }),
  'cli-flood-1m': commandCase('flood', { count: 1_000_000, bytes: 200 }),
  'cli-text-50mb': commandCase('big', { megabytes: 50 }),
};

async function launch(ui, selector, text) {
  await ui.page.waitForSelector(selector);
  await ui.measure(() => {}, selector, text);
  const ms = performance.now() - ui.launchedAt;
  await sleep(4000);
  return { ms, mib: ui.memory() };
}

export const CASES = {
  'empty-window': () => withWindow([], (ui) => launch(ui, 'p', 'empty'), { entry: benchScript('empty-window.cjs') }),
  launch: () => withWindow(['open', ...loadServer()], (ui) => launch(ui, '.tool', '_6')),
  'tools-5000': () =>
    withWindow([], async (ui) => {
      await ui.page.getByLabel('Command line or URL').fill(loadServer(5000).slice(1).join(' '));
      await ui.button('Add without starting').click();
      await ui.page.getByRole('tab', { name: 'Tools' }).click();
      await sleep(1000);
      return ui.press('Connect', '.tool', 'flood');
    }),
  ...Object.fromEntries(
    Object.entries(OVER_EACH_TRANSPORT).flatMap(([name, run]) =>
      Object.entries(TRANSPORTS).map(([transport, serve]) => [`${name}-${transport}`, () => serve(run)]),
    ),
  ),
  'search-1m': () =>
    withWindow(['open', ...loadServer()], async (ui) => {
      await flood(ui, 1_000_000);
      const firstHits = (await ui.type('Filter traffic', 'eviction', STATUS, '^(?!1,000,0)[1-9]')).ms;
      const { ms } = await ui.type('Filter traffic', 'flood-end', STATUS, '^1 of [\\d,]+ entries(?!, searching)');
      const folder = join(ui.home, 'data', 'captures');
      return {
        ms,
        firstHits,
        bare: await plainScan(join(folder, readdirSync(folder)[0])),
      };
    }),
};
