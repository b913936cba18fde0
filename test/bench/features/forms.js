import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { serverScript } from '../../support/paths.js';
import { command, flood, loadServer } from '../cases.js';
import { inScratchHome, median, withWindow } from '../measure.js';

const SCHEMAS = ['open', '--', process.execPath, serverScript('schemas.js')];
const [INPUT, RESULT, PANEL] = ['[data-pane=Input]', '[data-pane=Result]', '[role=tabpanel]'];
const pick = (ui, tool, selector, text) =>
  ui.measure(
    () => ui.page.getByRole('listbox', { name: 'Tools' }).getByText(tool, { exact: true }).click(),
    selector,
    text,
  );
const openChecks = (ui, text) => ui.measure(() => ui.page.getByRole('tab', { name: 'Checks' }).click(), PANEL, text);

const answering = (tool, result, selector, text) => () =>
  withWindow(SCHEMAS, async (ui) => {
    await ui.fill(tool, { result: JSON.stringify(result) });
    await sleep(1000);
    return ui.press('Run', selector, text);
  });

const checkCapture = (count) => () =>
  inScratchHome(async (folder) => {
    const path = join(folder, 'c.jsonl');
    writeFileSync(path, '');
    await command([
      'call',
      'flood',
      '--args',
      JSON.stringify({ count, bytes: 200 }),
      '--capture',
      path,
      ...loadServer(),
    ]);
    return { ms: await command(['check', path]) };
  });

const bySize = (tools) => ({
  // Here `bare` is `list tools`.
  [`cli-check-${tools}`]: async () => ({
    ms: await command(['check', ...loadServer(tools)]),
    bare: await command(['list', 'tools', ...loadServer(tools)]),
  }),
  [`checks-tab-${tools}`]: () =>
    withWindow(['open', ...loadServer(tools)], async (ui) => {
      await ui.page.locator('.tool').first().waitFor();
      return openChecks(ui, 'About \\d');
    }),
});

export const CASES = {
  'form-nested': () => withWindow(SCHEMAS, (ui) => sleep(1500).then(() => pick(ui, 'create_order', INPUT, 'customer'))),
  'form-2000-fields': () =>
    withWindow(SCHEMAS, async (ui) => {
      await sleep(1500);
      const { ms } = await pick(ui, 'wide', INPUT, 'field_49');
      const keys = [];
      for (let turn = 0; turn < 5; turn++)
        keys.push((await ui.type('field_0', `typed${turn}`, 'textarea', `typed${turn}`)).ms);
      return { ms, key: median(keys) };
    }),
  'markdown-90kb': answering(
    'answer',
    { content: [{ type: 'text', text: '## Part\n\nSome **bold** words, and a few that are plain.\n\n'.repeat(1600) }] },
    '.markdown .h2',
    'Part',
  ),
  'output-schema-10k-rows': answering(
    'measured',
    { content: [], structuredContent: { rows: Array.from({ length: 10_000 }, (_, id) => ({ id })) } },
    RESULT,
    'It matches',
  ),
  ...bySize(10),
  ...bySize(5000),
  'checks-tab-after-100k': () =>
    withWindow(['open', ...loadServer()], (ui) =>
      flood(ui, 100_000).then(() => openChecks(ui, '100,0\\d\\d messages')),
    ),
  'cli-check-capture-1m': checkCapture(1_000_000),
};
