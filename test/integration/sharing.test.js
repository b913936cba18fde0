import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { currentMachine } from '../../electron/environment/machine.ts';
import { OpenRehearsal } from '../../electron/scripts/open-rehearsal.ts';
import { secretsMaskedIn } from '../../electron/scripts/recorded-secrets.ts';
import { parseScript } from '../../electron/scripts/script-file.ts';
import { pageMaskerFor } from '../../electron/sharing/page-masker.ts';
import { recordingText } from '../../electron/sharing/recording-text.ts';
import { scriptPage } from '../../electron/sharing/script-page.ts';
import { porthole } from '../support/cli.js';
import { root } from '../support/paths.js';
import { captureOf } from '../support/recordings.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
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

const scriptOf = (steps) => parseScript(readFileSync(scriptFile(` [${steps}]`), 'utf8'), 'script');

/** A rehearsal of marks alone. `sent` has what was recorded of each step's arguments. */
function rehearsalOf({ steps }, sent = []) {
  const header = { porthole: 'capture', format: 1, name: 'Initech (rehearsal)', startedAt: '2027-01-02T09:00:00.000Z' };
  const marks = steps.flatMap(({ key, title, subject }, index) => {
    const outcome = { subject, arguments: JSON.stringify(sent[index] ?? {}), took: 1, failures: [], leaks: [] };
    return [
      { title: 'step', text: `${index + 1}. ${title}`, step: { key } },
      { title: 'step passed', text: 'in 1 ms', step: { key, outcome } },
    ];
  });
  const lines = [header, ...marks.map((mark, at) => ({ n: at + 1, t: at, kind: 'event', ...mark }))];
  const path = writeFile(scratchFolder(), 'run.jsonl', lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
  return OpenRehearsal.open({ path, at: header.startedAt });
}

test('a page and a recording have the present titles and numbers of steps', async () => {
  const rehearsal = await rehearsalOf(scriptOf('{call: a, title: Initech renewal}, {call: b}'));
  const script = scriptOf('{call: b}, {slide: Then}, {call: a, title: Renewal}');
  const masker = pageMaskerFor(currentMachine(), { secrets: [], words: [], folders: [] });
  for (const compose of [scriptPage, recordingText]) {
    const text = await readAll(compose(script, [rehearsal], { masker, programFolder: join(root, 'dist') }));
    expect(text.match(/Initech|(?<="text":")\d\. \w+/g)).toEqual(['3. Renewal', '1. b']);
  }
  rehearsal.capture.close();
});

test.each(
  [
    ['{call: v, arguments: {combo: Vault88}}', { combo: '[masked:combo]' }, ['Vault88']],
    ['{app: v, arguments: {a: [{pin: 4711}]}}', { a: [{ pin: '[masked:pin]' }] }, ['4711']],
    ['{call: v, arguments: {q: Acme has K9x-77 now}}', { q: '[masked:hidden.2] has [masked:KEY] now' }, ['K9x-77']],
    ['{call: v, arguments: {q: "As ${env:WHO} with K9x 77 go"}}', { q: 'As Ann Lee with [masked:pw] go' }, ['K9x 77']],
    ['{call: v, arguments: {path: /srv/a, user: ann}}', { path: '[masked:path]/a', user: '[masked:user]' }, []],
    ['{call: v, arguments: {combo: "${secret:combo}"}}', { combo: '[masked:combo]' }, []],
    ['{call: v}', { combo: '[masked:combo.2]' }, ['Edited99'], '{call: v, arguments: {n: 1, combo: Edited99}}'],
  ].map(([step, sent, values, edited = step]) => ({ step, sent, values, edited })),
)('a rehearsal tells which values of $edited are secrets', async ({ step, sent, values, edited }) => {
  const shown = '{call: show}, ';
  const rehearsal = await rehearsalOf(scriptOf(shown + step), [{}, sent]);
  rehearsal.capture.close();
  const found = secretsMaskedIn(rehearsal, scriptOf(shown + edited).steps);
  expect([...new Set(found.map(({ value }) => value))]).toEqual(values);
});

test('a page has no failure of an expectation that was corrected since', async () => {
  const path = join(scratchFolder(), 'run.jsonl');
  const step = (word) => `{ call: echo, arguments: { text: Salt }, expect: { contains: ${word} } }`;
  await porthole(['run', scriptFile(` [${step('Slat')}]`), '--capture', path]);
  const rehearsal = await OpenRehearsal.open({ path, at: '2027-01-02T09:00:00.000Z' });
  const masker = pageMaskerFor(currentMachine(), { secrets: [], words: [], folders: [] });
  const pageFor = (word) =>
    readAll(scriptPage(scriptOf(step(word)), [rehearsal], { masker, programFolder: join(root, 'dist') }));
  const [corrected, tightened] = [await pageFor('Salt'), await pageFor('Pepper')];
  rehearsal.capture.close();
  expect([corrected, tightened].map((page) => /Slat|Pepper/.exec(page)?.[0])).toEqual([undefined, 'Pepper']);
  expect(tightened.includes('Slat')).toBe(false);
});
