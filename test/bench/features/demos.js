import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cliScript, packageScript, scratchEnvironment } from '../../support/paths.js';
import { command, loadServer, ROWS } from '../cases.js';
import { inScratchHome, timed, withWindow } from '../measure.js';

const echoes = (count) => Array.from({ length: count }, (_, n) => ({ call: 'echo', arguments: { text: `text ${n}` } }));
const FLOOD = [{ call: 'flood', arguments: { count: 100_000, bytes: 200 } }];
const BIG = [{ call: 'big', arguments: { megabytes: 10 } }];

function writeScript(home, steps) {
  const [, program, ...args] = loadServer();
  const path = join(home, 'bench.porthole.yaml');
  writeFileSync(
    path,
    JSON.stringify({ porthole: 'script', format: 1, servers: { load: { command: program, args } }, steps }),
  );
  return path;
}

const withCapture = (steps, work) => () =>
  inScratchHome(async (home) => {
    const [script, capture] = [writeScript(home, steps), join(home, 'run.jsonl')];
    const ms = await command(['run', script, '--capture', capture]);
    return work({ ms, home, capture });
  });

/** From starting `porthole replay` to its last answer. */
const replay = (steps) =>
  withCapture(steps, async ({ home, capture }) => {
    const input = steps
      .map(({ call: name, arguments: args }, id) =>
        JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params: { name, arguments: args } }),
      )
      .join('\n');
    const options = { input, env: scratchEnvironment(home), stdio: 'pipe', maxBuffer: 1e9 };
    return {
      ms: await timed(() => execFileSync(process.execPath, [cliScript, 'replay', capture, '--instant'], options)),
    };
  });

const inWindow = (steps, answer) => () =>
  withWindow([], async (ui) => {
    await ui.app.evaluate(
      ({ dialog }, path) => void (dialog.showOpenDialog = async () => ({ filePaths: [path] })),
      writeScript(ui.home, steps),
    );
    const open = (await ui.press('Open a script', 'main .banner', 'Nothing has been started')).ms;
    await ui.press('Allow', '.step-row', '');
    const rehearse = (await ui.press('Rehearse', 'main .banner', 'passed')).ms;
    const present = (await ui.press('Present the recording', '.slide-result', 'Not sent')).ms;
    return { ...(await ui.press('R Recording', '.slide-result', answer)), open, rehearse, present };
  });

export const CASES = {
  'cli-run-1': withCapture(echoes(1), ({ ms }) => ({ ms })),
  'cli-run-1000': withCapture(echoes(1000), ({ ms }) => ({ ms })),
  'cli-replay-1': replay(echoes(1)),
  'cli-replay-1000': replay(echoes(1000)),
  'cli-replay-flood-100k': replay(FLOOD),
  'cli-compare-1000': withCapture(echoes(1000), async ({ capture }) => ({
    ms: await command(['compare', capture, capture]),
  })),
  'present-10': inWindow(echoes(10), 'text 0'),
  'present-1000': inWindow(echoes(1000), 'text 0'),
  'present-10mb': inWindow(BIG, 'BIG-START'),
  'present-flood-100k': inWindow(FLOOD, 'Result [\\d.]+ m?s'),
  'app-view': () =>
    withWindow(['open', '--', process.execPath, packageScript('server-basic-vanillajs'), '--stdio'], async (ui) => {
      await ui.fill('get-time', {});
      return ui.press('Run', ROWS, 'tool-result');
    }),
};
