import { expect, test } from 'vitest';
import { downloadsIn } from '../../electron/mcp-apps/view-downloads.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { JsonNode } from '../../shared/json.ts';

const SECRET = 'madeUp0123456789';
const embedded = (resource) => ({ type: 'resource', resource: { uri: 'file:///a.txt', ...resource } });
const offer = (...contents) =>
  downloadsIn(JsonNode.of(JSON.stringify(contents)), new Masker([{ name: 'KEY', value: SECRET }]), async () =>
    JsonNode.of('{"error":{"message":"Gone"}}'),
  );

test.each([
  ['file:///Q4%20plan.csv?v=2', 'Q4-plan.csv'],
  ['file:///..\\..\\notes.txt', '--..-notes.txt'],
  ['file:///.profile', '-profile'],
  ['file:///NUL.txt', '-NUL.txt'],
  ['file:///photo\u202Egnp.exe', 'photo-gnp.exe'],
  ['file:///100%', '100-.txt'],
  [`file:///${SECRET}.txt`, '-masked-KEY-.txt'],
  [`file:///${'a'.repeat(300)}.txt`, `${'a'.repeat(96)}.txt`],
  ['', 'result.txt'],
])('%s is offered under a harmless name', async (uri, name) => {
  expect((await offer(embedded({ uri, text: '' })))[0].file.name).toBe(name);
});

test.each([
  ['larger than', Array(2).fill(embedded({ text: 'é'.repeat(2_500_001) }))],
  ['more than 20 files', Array(21).fill(embedded({ text: '' }))],
  ['neither text nor a blob', [embedded({ blob: 'not, base64' })]],
  ['holds a secret', [embedded({ blob: btoa(`\0${SECRET}`) })]],
  ['cannot be read: Gone', [{ type: 'resource_link', uri: 'file:///a.txt', name: 'a' }]],
])('a download is refused with "%s"', async (reason, contents) => {
  await expect(offer(...contents)).rejects.toThrow(reason);
});

test('a web address is left to the browser', async () => {
  const url = 'https://example.invalid/q4.pdf';
  expect(await offer({ type: 'resource_link', uri: url, name: 'Q4' })).toEqual([{ file: { name: 'Q4', url } }]);
});
