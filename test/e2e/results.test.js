import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { porthole } from '../support/cli.js';
import { listenOnLoopback } from '../support/mock-http.js';
import { serverScript } from '../support/paths.js';
import { openSchemas } from '../support/schemas.js';
import { commandOf, nodeServer } from '../support/servers.js';
import { expectSoon } from '../support/window.js';

const SILENCE = Buffer.concat([
  Buffer.from('524946464403000057415645666d74201000000001000100401f0000401f0000010008006461746120030000', 'hex'),
  Buffer.alloc(800, 128),
]).toString('base64');

async function expectSaved(ui, label, offered, bytes) {
  const path = join(ui.home, `saved-${offered}`);
  await ui.saveTo(path);
  await ui.press(label);
  await expectSoon(ui.button(label).last()).toHaveAttribute('title', `Saved as ${path}`);
  expect(basename(await ui.app.evaluate(() => globalThis.offered))).toBe(offered);
  expect(readFileSync(path).equals(bytes)).toBe(true);
}

test('every part is shown in order and can be saved, and nothing is fetched unasked', async () => {
  let fetched = 0;
  const remote = `http://127.0.0.1:${await listenOnLoopback(createServer((_, response) => response.end(String(++fetched))))}`;
  const ui = await openSchemas();
  await ui.app.evaluate(({ shell }) => void (shell.openExternal = async (url) => void (globalThis.opened = url)));
  await ui.answer({ structuredContent: { only: 'this' } });
  await expectSoon(ui.result).toContainText(/Structured content.*only: "this"/);
  await ui.answer({ content: [] });
  await expectSoon(ui.result).toContainText(/done.*its result is empty/);

  const markdown = `## Report\n\n|a|b|\n|---|---|\n|1|2|\n\n![chart](${remote}/a.png) [docs](${remote}/b) [run](javascript:void(0)) <img src="${remote}/c">`;
  await ui.answer({
    content: [
      { type: 'text', text: markdown },
      { type: 'resource_link', uri: `${remote}/d.csv`, name: 'Export' },
      { type: 'audio', mimeType: 'audio/wav', data: SILENCE },
      { type: 'resource', resource: { uri: 'file:///tmp/../report.pdf', mimeType: 'application/pdf', blob: 'AP8Q' } },
      { type: 'image', mimeType: 'image/png', data: 'data:image/png;base64,AAAA' },
      { type: 'hologram', depth: 3 },
    ],
  });
  await expectSoon(ui.result.getByRole('figure')).toHaveText([
    /Report.*Image not loaded: chart.*<img src=/s,
    /resource link.*Export/,
    /audio\/wav, 844 B/,
    /report\.pdf.*application\/pdf, 3 B/,
    /not plain base64/,
    /hologram.*depth: 3/,
  ]);
  await expectSoon(ui.result.getByRole('cell')).toHaveText(['1', '2']);
  await expectSoon(ui.result.getByRole('link', { name: 'run' })).toHaveCount(0);
  await expectSoon.poll(() => ui.result.locator('audio').evaluate(({ readyState }) => readyState)).toBeGreaterThan(0);
  await expectAccessible(ui);
  await expectSaved(ui, 'Save the data', 'report.pdf', Buffer.from([0, 255, 16]));
  await expectSaved(ui, 'Save the text', 'result.md', Buffer.from(markdown));
  await ui.result.getByRole('link', { name: 'docs' }).click();
  await expectSoon.poll(() => ui.app.evaluate(() => globalThis.opened)).toBe(`${remote}/b`);
  await ui.filter('method:resources/read');
  await expectSoon(ui.rows()).toHaveCount(0);
  await ui.press('Read');
  await expectSoon(ui.result).toContainText('read on request');
  expect(fetched).toBe(0);

  await ui.answer({ content: [{ type: 'text', text: `# Long\n\n${'word '.repeat(9000)}**end**` }] });
  await expectSoon(ui.result.locator('.markdown strong')).toHaveText('end');
  await ui.answer({ content: [{ type: 'text', text: `# Deep\n\n${'*a '.repeat(3000)}${'a* '.repeat(3000)}` }] });
  await expectSoon(ui.result).toContainText('too much markup');
  await ui.answer({ content: Array.from({ length: 21 }, (_, index) => ({ type: 'text', text: `part ${index}` })) });
  await ui.press('Show more (1 left)');
  await expectSoon(ui.result).toContainText('part 20');
});

test('a result is judged by its output schema, and an image of 15 MB is shown and saved whole', async () => {
  const ui = await openSchemas();
  await ui.answer({ content: [], structuredContent: { rows: [{ id: 1 }] } }, 'measured');
  await expectSoon(ui.result).toContainText('It matches its output schema.');
  await ui.answer({ content: [], structuredContent: { rows: [{ id: 1 }, { id: '2' }] } }, 'measured');
  await expectSoon(ui.result).toContainText('structuredContent/rows/1/id must be of type integer, not string');
  await ui.answer({ content: [] }, 'measured');
  await expectSoon(ui.result).toContainText('structuredContent is missing');

  const server = commandOf(nodeServer(serverScript('schemas.js')));
  const [sent] = await Promise.all([
    porthole(['call', 'picture', '--arg', 'side=2000', '--json', ...server]),
    ui.run('picture', { side: '2000' }),
  ]);
  const [{ data }] = sent.json().content;
  expect(data.length).toBeGreaterThan(15e6);
  await expectSoon.poll(() => ui.result.getByRole('img').evaluate(({ naturalWidth }) => naturalWidth)).toBe(2000);
  await expectSaved(ui, 'Save the image', 'result.png', Buffer.from(data, 'base64'));
});
