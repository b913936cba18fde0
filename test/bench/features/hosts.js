import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { cliScript, scratchEnvironment } from '../../support/paths.js';
import { loadServer } from '../cases.js';
import { inScratchHome, median, timed, withWindow } from '../measure.js';

const ROUND_TRIPS = 3000;
const SERVER = loadServer().slice(1);
const TAP = [process.execPath, cliScript, 'tap'];
const call = (id, name = 'echo', input = { text: 'hello' }) =>
  JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params: { name, arguments: input } });

async function running([command, ...args], home, work) {
  const child = spawn(command, args, { env: scratchEnvironment(home) });
  const exited = once(child, 'exit');
  try {
    return await work(child);
  } finally {
    child.kill();
    await exited;
  }
}

async function roundTrips(exchange) {
  const start = await timed(() => exchange(call(0)));
  const times = [];
  for (let id = 1; id <= ROUND_TRIPS; id++) times.push(1000 * (await timed(() => exchange(call(id)))));
  return { start, typical: median(times), slow: times.toSorted((a, b) => a - b)[Math.floor(ROUND_TRIPS * 0.99)] };
}

const overStdio = (words, home, work) =>
  running(words, home, ({ stdin, stdout }) => {
    let answered;
    createInterface({ input: stdout }).on('line', (line) => line.slice(0, 40).includes('"id"') && answered());
    return work((message) => new Promise((resolve) => ((answered = resolve), stdin.write(`${message}\n`))));
  });

async function overHttp(url) {
  const agent = new Agent({ keepAlive: true });
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  return roundTrips(async (message) => {
    const [response] = await once(request(url, { method: 'POST', agent, headers }).end(message), 'response');
    await text(response);
  }).finally(() => agent.destroy());
}

const announced = async (stream) => /http\S+/.exec((await once(stream, 'data'))[0])[0];
const added = (direct, tapped) => ({
  usDirect: direct.typical,
  usAdded: tapped.typical - direct.typical,
  usAddedAtP99: tapped.slow - direct.slow,
  msAddedToStart: tapped.start - direct.start,
});

const bulk = (name, input) => () =>
  inScratchHome(async (home) => {
    const measure = async (exchange) => (await exchange(call(0)), timed(() => exchange(call(1, name, input))));
    return {
      ms: await overStdio([...TAP, '--', ...SERVER], home, measure),
      bare: await overStdio(SERVER, home, measure),
    };
  });

function writeConfig(home, name, config) {
  mkdirSync(dirname(join(home, name)), { recursive: true });
  writeFileSync(join(home, name), JSON.stringify(config, null, 2), { mode: 0o600 });
}

/** `history` is the megabytes of other things that the file holds. */
const configured =
  (count, history = 0) =>
  (home) => {
    const entry = (at) => ({ command: 'npx', args: ['-y', `shop-${at}`], env: { SHOP_TOKEN: `made-up-${at}-1234` } });
    writeConfig(home, '.claude.json', {
      mcpServers: Object.fromEntries(Array.from({ length: count }, (_, at) => [`shop-${at}`, entry(at)])),
      history: Array.from({ length: history * 5000 }, (_, at) => ({
        display: `${at} `.repeat(25),
        pastedContents: {},
      })),
    });
  };

const onCommandLine = (prepare, args, env) => () =>
  inScratchHome(async (home) => {
    prepare(home);
    const options = { cwd: home, env: scratchEnvironment(home, env), stdio: 'ignore' };
    return { ms: await timed(() => spawnSync(process.execPath, [cliScript, ...args], options)) };
  });

const inWindow = (count, history) => () =>
  withWindow(
    [],
    async (ui) => {
      const preview = await ui.press(`Review ${count} servers…`, '.import-row', `shop-${count - 1}`);
      const imported = await ui.press(`Import ${count} servers`, 'h1', '^shop-0$');
      await ui.button('Configs on this machine').scrollIntoViewIfNeeded();
      const audit = await ui.press('Configs on this machine', '.machine-table', `shop-${count - 1}`);
      const tap = await ui.press('Tap shop-0', '.config-diff', 'tap');
      return { ms: imported.ms, preview: preview.ms, audit: audit.ms, tapDiff: tap.ms };
    },
    { prepare: configured(count, history) },
  );

function lackingOneOf(count) {
  const env = Object.fromEntries(Array.from({ length: count }, (_, at) => [`SETTING_${at}`, 'x']));
  const shop = { command: '/bin/sh', args: ['-c', 'test "$SETTING_7" && exec "$@"', 'sh', ...SERVER] };
  const prepare = (home) => writeConfig(home, '.cline/data/settings/cline_mcp_settings.json', { mcpServers: { shop } });
  return onCommandLine(prepare, ['why', '--server', 'shop'], env);
}

export const CASES = {
  'tap-stdio': () =>
    inScratchHome(async (home) =>
      added(await overStdio(SERVER, home, roundTrips), await overStdio([...TAP, '--', ...SERVER], home, roundTrips)),
    ),
  'tap-http': () =>
    inScratchHome((home) =>
      running([...SERVER, '--http', '0'], home, async (server) => {
        const url = await announced(server.stderr);
        await overHttp(url);
        const direct = await overHttp(url);
        return running([...TAP, '--url', url], home, async (tap) =>
          added(direct, await overHttp(await announced(tap.stdout))),
        );
      }),
    ),
  'tap-flood-100k': bulk('flood', { count: 100_000, bytes: 200 }),
  'tap-text-10mb': bulk('big', { megabytes: 10 }),
  'import-10': inWindow(10),
  'import-300': inWindow(300),
  'import-10-in-20mb': inWindow(10, 20),
  'cli-import-10': onCommandLine(configured(10), ['import', '--machine']),
  'cli-import-300': onCommandLine(configured(300), ['import', '--machine']),
  'cli-machine-10': onCommandLine(configured(10), ['audit', '--machine']),
  'cli-machine-300': onCommandLine(configured(300), ['audit', '--machine']),
  'cli-machine-20mb': onCommandLine(configured(10, 20), ['audit', '--machine']),
  'cli-export': onCommandLine(configured(10), ['export', 'codex', '--config', '.claude.json', '--server', 'shop-0']),
  'cli-why-40': lackingOneOf(40),
  'cli-why-2000': lackingOneOf(2000),
};
