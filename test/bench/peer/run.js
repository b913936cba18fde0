// Usage: node test/bench/peer/run.js FOLDER [--only REGEX] [--runs N] > peer.json
// Times the official Inspector, installed in FOLDER, on the cases of the same names. `chromium` must be on the PATH.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { median, timed } from '../measure.js';
import { Inspector, UI } from './inspector.js';

const big = (megabytes, shape, transport) => async (app) => {
  await app.open({ tab: 'Protocol', transport });
  await app.select('big', { megabytes });
  // "text" is preselected, and choosing it again would clear the field.
  if (shape !== 'text') {
    await app.page.locator('[data-variant=gridLead] input[aria-haspopup=listbox]').click();
    await app.page.getByRole('option', { name: shape }).click();
  }
  return app.execute('BIG-START');
};

const CASES = {
  async launch(app) {
    await app.useLoadServer();
    const ms = await timed(async () => {
      await app.startBackend();
      await app.startBrowser();
      await app.page.goto(app.url, { waitUntil: 'commit' });
      await app.connect(10);
    });
    await sleep(4000);
    return { ms, mib: app.memory().pssMB };
  },
  async 'tools-5000'(app) {
    await app.useLoadServer({ tools: 5000 });
    await app.load();
    await sleep(1000);
    return { ms: await app.connect(5000) };
  },
  async 'echo-stdio'(app) {
    await app.open();
    const times = [];
    for (let turn = 0; turn < 20; turn++) {
      await app.select('echo', { text: `hello-${turn}.` });
      times.push((await app.execute(`hello-${turn}.`)).ms);
    }
    return { ms: median(times) };
  },
  async 'flood-100k-stdio'(app) {
    await app.open();
    await app.select('flood', { count: 100_000, bytes: 200 });
    const result = await app.click(UI.execute, [{ selector: UI.rows.Logs, text: 'FLOOD-END' }]);
    return result.gaveUp ? result : { ...result, kept: await app.retained() };
  },
  'text-10mb-stdio': big(10, 'text', 'stdio'),
  'text-10mb-http': big(10, 'text', 'http'),
  'json-1mb-stdio': big(1, 'json', 'stdio'),
  'text-50mb-stdio': big(50, 'text', 'stdio'),
  async 'cli-list-stdio'(app) {
    await app.useLoadServer();
    const args = [app.launcher, '--cli', '--config', app.config, '--server', 'bench', '--method', 'tools/list'];
    return { ms: await timed(() => execFileSync(process.execPath, args, { env: app.env, stdio: 'pipe' })) };
  },
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string', default: '' }, runs: { type: 'string', default: '3' } },
});
const times = {};
for (const [name, work] of Object.entries(CASES).filter(([candidate]) => new RegExp(values.only).test(candidate))) {
  const runs = [];
  const failed = () => runs.some(({ gaveUp, error }) => gaveUp || error);
  while (runs.length < Number(values.runs) && !failed()) {
    const app = new Inspector(positionals[0]);
    runs.push(await work(app).finally(() => app.close()));
    console.error(name, JSON.stringify(runs.at(-1)));
  }
  if (!failed()) times[name] = median(runs.map(({ ms }) => ms));
}
console.log(JSON.stringify(times));
