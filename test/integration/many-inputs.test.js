import { once } from 'node:events';
import { createServer } from 'node:http';
import { json as readJson } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { shrink } from '../../electron/fuzz/shrinking.ts';
import { ToolFuzzer } from '../../electron/fuzz/tool-fuzzer.ts';
import { VariedInputs } from '../../electron/trials/varied-inputs.ts';
import { JsonNode } from '../../shared/json.ts';
import { porthole } from '../support/cli.js';
import { mockHttp, textResult } from '../support/mock-http.js';
import { serverScript } from '../support/paths.js';
import { commandOf, nodeServer } from '../support/servers.js';

const fuzz = (script, ...flags) =>
  porthole(['fuzz', '--json', ...flags, ...commandOf(nodeServer(serverScript(script)))]);

test('planted faults are found and shrunk, and a tool that may write is left alone', async () => {
  const { status, json } = await fuzz('fragile.js', '--runs', '50', '--timeout', '1000');
  expect(json().findings.map((found) => [found.tool, found.rule, found.arguments, found.repeats])).toEqual([
    ['crashes', 'crash', { word: '\n' }, true],
    ['dies_later', 'crash', { on: true }, true],
    ['hangs', 'hang', { step: 0 }, true],
    ['miscounts', 'output-schema', { n: 1235 }, true],
    ['careless', 'accepts-invalid', { n: 11 }, true],
  ]);
  expect(json().findings[0].evidence).toContain('A word has one line.');
  expect([status, json().skipped]).toEqual([1, ['writes']]);
});

test('a sound server gets no finding, though it coerces, strips keys, ignores formats and throws', async () => {
  const { status, json } = await fuzz('sound.js', '--runs', '150');
  expect([status, json().findings]).toEqual([0, []]);
  expect(json().tools.map(({ accepted, refused }) => accepted > 10 && refused > 10)).toEqual([true, true, true]);
});

test('a made-up password is shown, and one that the schema gave is not', async () => {
  const tool = (name, password) => ({
    name,
    inputSchema: { type: 'object', properties: { password: { type: 'string', ...password } }, required: ['password'] },
    outputSchema: { type: 'object' },
    annotations: { readOnlyHint: true },
  });
  const tools = [tool('made', { pattern: '^[a-z]{6}[0-9]{6}$' }), tool('given', { const: 'madeUpKey77abc' })];
  const server = await mockHttp({
    'tools/list': (exchange) => exchange.reply({ tools }),
    'tools/call': (exchange) => exchange.reply(textResult('ok')),
  });
  const { json } = await porthole(['fuzz', '--json', '--runs', '1', '--url', server.endpoint]);
  expect(json().findings.map((found) => found.arguments.password)).toEqual([
    expect.stringMatching(/^[a-z]{6}\d{6}$/),
    expect.stringContaining('[masked:'),
  ]);
});

test('a named tool is called whatever it does, and an unknown one is refused', async () => {
  const [named, unknown] = await Promise.all(
    ['writes', 'absent'].map((name) => fuzz('fragile.js', '--tool', name, '--runs', '1')),
  );
  expect(named.json()).toMatchObject({ findings: [{ rule: 'crash', arguments: {} }], tools: [{ name: 'writes' }] });
  expect([unknown.status, unknown.stderr]).toEqual([2, expect.stringContaining('no tool named absent')]);
});

test('an input that ends an HTTP server is not said to have been tried again', async () => {
  const results = {
    initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } },
    'tools/list': { tools: [{ name: 'ends', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } }] },
  };
  const end = () => void server.close().closeAllConnections();
  const server = createServer(async (request, response) => {
    const { id, method } = request.method === 'POST' ? await readJson(request) : {};
    if (method === 'tools/call') return end();
    if (!results[method]) return response.writeHead(method ? 202 : 405).end();
    response
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] }));
  });
  onTestFinished(end);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/mcp`;
  const { status, stdout } = await porthole(['fuzz', '--protocol', '2025-11-25', '--url', url]);
  expect([status, stdout]).toEqual([1, expect.stringContaining('. The input could not be sent again')]);
});

test('a tool whose every answer comes after the time limit is left early', async () => {
  const value = { name: 'slow', inputSchema: { type: 'object', properties: { steps: { type: 'integer' } } } };
  const fuzzer = new ToolFuzzer({
    tool: { value, exact: () => JsonNode.of(JSON.stringify(value)) },
    subject: { timeout: -1, send: async () => ({ kind: 'accepted' }), lateCrash: async () => undefined },
    judge: { unchecked: 0, faultsOf: async () => [] },
  });
  await fuzzer.run(1, 300, () => {});
  expect(fuzzer.tally.inputs).toBeLessThanOrEqual(6);
});

test('a seed decides the inputs, and none comes twice', () => {
  const schema = JsonNode.of('{"properties":{"a":{"type":"string"},"b":{"items":{"type":"integer"}}}}');
  const inputsOf = (seed) => {
    const inputs = [];
    for (const { json } of new VariedInputs(schema, seed)) if (inputs.push(json) === 200) break;
    return inputs;
  };
  expect(inputsOf(1)).toEqual(inputsOf(1));
  expect(inputsOf(1)).not.toEqual(inputsOf(2));
  expect(new Set(inputsOf(1).map((json) => JSON.stringify(JSON.parse(json)))).size).toBe(200);
});

test.each([
  ['{"a":"abcdefgh","b":[1,2]}', ({ a }) => a?.length > 4, '{"a":"abcde"}'],
  ['{"a":[{"n":1},{"n":-900,"m":2},{"n":3}]}', ({ a }) => a?.some(({ n }) => n < -6), '{"a":[{"n":-7}]}'],
  ['{"n":1e308}', ({ n }) => n >= 1000, '{"n":1000}'],
])('%s shrinks to the least that fails', async (json, fails, smallest) => {
  expect(await shrink(json, async (input) => fails(JSON.parse(input)), 50)).toBe(smallest);
});
