import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { currentMachine } from '../../electron/environment/machine.ts';
import { OpenRehearsal } from '../../electron/scripts/open-rehearsal.ts';
import { parseScript } from '../../electron/scripts/script-file.ts';
import { pageMaskerFor } from '../../electron/sharing/page-masker.ts';
import { scriptPage } from '../../electron/sharing/script-page.ts';
import { porthole } from '../support/cli.js';
import { root } from '../support/paths.js';
import { captureOf } from '../support/recordings.js';
import { scratchFolder } from '../support/scratch.js';
import { scriptFile } from '../support/scripts.js';

const echoing = (...texts) =>
  scriptFile(texts.map((text) => `\n  - {call: echo, arguments: {text: ${text}}}`).join(''));

test("a capture's page holds no session id, and not the words of its filter", async () => {
  const path = captureOf([['ping', {}, {}]]);
  const headers = [['Mcp-Session-Id', 'SESS77aa88bb99']];
  const entries = [
    { kind: 'http', dir: 'in', exchange: { status: 200, headers } },
    { kind: 'event', title: 'detached', text: 'session SESS77aa88bb99 is left alive' },
  ];
  appendFileSync(path, entries.map((entry, at) => `${JSON.stringify({ n: 90 + at, t: 9, ...entry })}\n`).join(''));
  const { stdout } = await porthole(['log', path, '--export', 'html', '--filter', 'detached -typedPw77x9']);
  expect(stdout.match(/SESS77|typedPw|session \S+ is left alive/g)).toEqual([
    'session [masked:session-id] is left alive',
  ]);
});

test('a page has nothing of a step that was removed since the rehearsal, and no result for a new one', async () => {
  const path = join(scratchFolder(), 'run.jsonl');
  await porthole(['run', echoing('kept-text', 'removed-text'), '--capture', path]);
  const script = parseScript(readFileSync(echoing('kept-text', 'new-text'), 'utf8'), 'edited');
  const rehearsal = await OpenRehearsal.open({ path, at: '2027-01-02T09:00:00.000Z' });
  const masker = pageMaskerFor(currentMachine(), { secrets: [], words: [], folders: [] });
  const page = await readAll(scriptPage(script, [rehearsal], { masker, programFolder: join(root, 'dist') }));
  rehearsal.capture.close();
  const { steps } = JSON.parse(/<template id="contents">(.*)<\/template>/.exec(page)[1]);
  expect(steps.map(({ outcome }) => outcome?.arguments)).toEqual(['{"text":"kept-text"}', undefined]);
  expect(['removed-text', script.steps[0].key].filter((text) => page.includes(text))).toEqual([]);
});
