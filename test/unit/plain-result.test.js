import { expect, test } from 'vitest';
import { plainResultOf } from '../../shared/capture/plain-parts.ts';
import { JsonNode } from '../../shared/json.ts';

const plain = (method, result) =>
  plainResultOf(method, JsonNode.of(`{"result":${JSON.stringify(result)}}`).get('result'));

test.each([
  ['tools/list', { tools: [{ name: 'add', inputSchema: { properties: { a: {}, b: {} } } }] }, 'a, b'],
  ['prompts/list', { prompts: [{ name: 'add', arguments: [{ name: 'a' }] }] }, 'a'],
  ['resources/list', { resources: [{ name: 'add', uri: 'x://a' }] }, 'x://a'],
  ['resources/templates/list', { resourceTemplates: [{ name: 'add', uriTemplate: 'x://{a}' }] }, 'x://{a}'],
])('the answer to %s is a list', (method, result, detail) => {
  expect(plain(method, result)).toMatchObject([{ listing: { count: 1, items: [{ name: 'add', detail }] } }]);
});

test('a long list says what it leaves out, and a malformed one is shown as it came', () => {
  const [{ listing }] = plain('tools/list', { tools: Array(600).fill(7), nextCursor: 'c' });
  expect([listing.count, listing.items.length, listing.items[0].name, listing.continues]).toEqual([
    600,
    500,
    '7',
    true,
  ]);
  expect(plain('tools/list', { tools: 7 })).toMatchObject([{ type: 'text', text: '{\n  "tools": 7\n}' }]);
});

test('content is whole, and only sound media gets an address', () => {
  const content = [
    { type: 'text', text: '{"id":9007199254740993}' },
    { type: 'image', mimeType: 'image/png', data: 'AAAA' },
    { type: 'image', mimeType: 'text/html', data: 'AAAA' },
    { type: 'image', mimeType: 'image/png', data: 'AA[masked:key]' },
  ];
  expect(plain('tools/call', { content, structuredContent: [] }).map(({ text, url }) => text ?? url)).toEqual([
    '{\n  "id": 9007199254740993\n}',
    'data:image/png;base64,AAAA',
    undefined,
    undefined,
    '[]',
  ]);
});
