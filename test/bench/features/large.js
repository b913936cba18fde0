// Large results, arguments and schemas. `parse` is the CPU time of one JSON.parse of the same data as structured JSON.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cliScript, scratchEnvironment, serverScript } from '../../support/paths.js';
import { bare, overHttp, RESULT, ROWS } from '../cases.js';
import { inScratchHome, withWindow } from '../measure.js';

const SCRIPT = 'large.js';
const STDIO = ['--', process.execPath, serverScript(SCRIPT)];
const SIZE = { megabytes: 55 };
const SECRET = ['--env', 'SHOP_TOKEN=made-up-Zq81xLw0Pk37vTn5'];
const INPUT = '[data-pane=Input]';

function oneParse() {
  const request = { id: 1, method: 'tools/call', params: { name: 'structured', arguments: SIZE } };
  const reply = execFileSync(process.execPath, [serverScript(SCRIPT)], {
    input: `${JSON.stringify(request)}\n`,
    maxBuffer: Infinity,
    encoding: 'utf8',
  });
  const before = process.cpuUsage();
  const start = performance.now();
  JSON.parse(reply);
  // The collector's threads count as CPU time, and other programs as elapsed time.
  const { user, system } = process.cpuUsage(before);
  return Math.min((user + system) / 1000, performance.now() - start);
}

async function result(tool, target, { input = SIZE, shown = 'BIG-START' } = {}) {
  const figures = await withWindow(['open', ...target], async (ui) => {
    await ui.fill(tool, input);
    await sleep(500);
    return ui.press('Run', RESULT, shown);
  });
  return { ...figures, bare: bare(tool, SIZE, SCRIPT), parse: oneParse() };
}

const resultCases = (name, tool) => ({
  [`${name}-55mb-stdio`]: () => result(tool, STDIO),
  [`${name}-55mb-http`]: () => overHttp((target) => result(tool, target), serverScript(SCRIPT)),
  [`${name}-55mb-secret`]: () => result(tool, [...SECRET, ...STDIO]),
  [`${name}-55mb-leaking`]: () => result(tool, [...SECRET, ...STDIO], { input: { ...SIZE, repeat: 'SHOP_TOKEN' } }),
});

const inWindow = (work) => () =>
  withWindow(['open', ...STDIO], async (ui) => {
    await ui.page.locator('.tool').first().waitFor();
    await sleep(1000);
    return work(ui);
  });

const largeArguments = (megabytes) =>
  inWindow(async (ui) => {
    // No text field holds this much with ease, so the request is the one that Run would send.
    const run = () =>
      ui.page.evaluate(async (length) => {
        const [{ profile }] = (await window.porthole.request('getState')).value.servers;
        const toolArguments = JSON.stringify({ text: 'A "line" of a file.\n'.repeat(length / 20) });
        dispatchEvent(new Event('input'));
        await window.porthole.request('callTool', { serverId: profile.id, callId: 'a', name: 'count', toolArguments });
      }, megabytes * 1e6);
    return ui.measure(run, ROWS, 'Got \\d+');
  });

const choices = (tool, field) => inWindow((ui) => ui.measure(() => ui.fill(tool, {}), `${INPUT} label`, field));

/** Opens a capture that holds one large result, and goes on with `work`. */
const withCapture = (work) => () =>
  inScratchHome((home) => {
    const path = join(home, 'large.jsonl');
    const call = ['call', 'structured', '--args', JSON.stringify(SIZE), '--capture', path, ...STDIO];
    execFileSync(process.execPath, [cliScript, ...call], { env: scratchEnvironment(home), stdio: 'ignore' });
    return withWindow([], async (ui) => {
      await ui.app.evaluate(({ dialog }, file) => (dialog.showOpenDialog = async () => ({ filePaths: [file] })), path);
      await sleep(1000);
      return work(ui, await ui.press('Open a capture file', ROWS, 'BIG-START'));
    });
  });

export const CASES = {
  ...resultCases('structured', 'structured'),
  ...resultCases('inside-text', 'inside_text'),
  'structured-55mb-schema': () => result('checked', STDIO, { shown: 'It matches' }),
  'arguments-1mb': largeArguments(1),
  'arguments-10mb': largeArguments(10),
  'enum-20k': choices('choose', 'city'),
  'enum-list-20k': choices('choose_many', 'cities'),
  'open-55mb': withCapture(async (ui, opened) => {
    const select = () => ui.page.locator(ROWS, { hasText: 'BIG-START' }).click();
    return { ...opened, detail: (await ui.measure(select, '[role=treeitem]', 'BIG-START')).ms };
  }),
  'export-55mb': withCapture((ui) => ui.exportCapture()),
};
