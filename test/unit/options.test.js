import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeHeaderValue, findHeaderMarks } from '../../electron/protocol/mirrored-headers.ts';
import { joinCommandLine, settingsFromPaste } from '../../shared/command-line.ts';
import { splitCommandLine } from '../../shared/shell-words.ts';
import { httpOptions, parseOptions, stdioOptions } from '../../shared/options.ts';
import { planOf } from '../support/engine.js';

const endpoint = 'http://127.0.0.1/mcp';

test('the defaults are the documented ones', () => {
  expect(stdioOptions.parse({ command: 'x' })).toMatchObject({
    arguments: [],
    inheritEnvironmentVariables: true,
    environmentVariables: {},
    shutdownTimeout: 5000,
  });
  expect(httpOptions.parse({ endpoint })).toMatchObject({
    transportMode: 'autoDetect',
    connectionTimeout: 30_000,
    defaultReconnectionInterval: 1000,
    maxReconnectionAttempts: 2,
    ownsSession: true,
  });
});

test.each([
  ['command', ' \t'],
  ['arguments', ['a\0']],
  ['environmentVariables', { 'A=B': '1' }],
  ['environmentVariables', { '': '1' }],
  ['shutdownTimeout', -1],
  ['shutdownTimeout', 2 ** 31],
  ['standardErrorLines', 'print'],
])('stdio refuses %s = %j by name', (field, value) => {
  expect(() => parseOptions(stdioOptions, { command: 'x', [field]: value })).toThrow(new RegExp(`^${field}: `));
});

test.each([
  ['endpoint', '/mcp'],
  ['endpoint', 'localhost:3000'],
  ['endpoint', 'ws://127.0.0.1/'],
  ['transportMode', 'http'],
  ['additionalHeaders', { '': 'x' }],
  ['additionalHeaders', { 'a b': 'x' }],
  ['additionalHeaders', { a: 'x\r\nb: y' }],
  ['connectionTimeout', 0.5],
  ['defaultReconnectionInterval', '1000'],
  ['maxReconnectionAttempts', -1],
  ['knownSessionId', 'a b'],
  ['proxy', 'socks5://127.0.0.1'],
])('HTTP refuses %s = %j by name', (field, value) => {
  expect(() => parseOptions(httpOptions, { endpoint, [field]: value })).toThrow(new RegExp(`^${field}: `));
});

test.each([
  [{ knownSessionId: 's', transportMode: 'sse' }, 'knownSessionId'],
  [{ knownSessionId: 's', protocolVersion: '2026-07-28' }, 'knownSessionId'],
  [{ transportMode: 'sse', protocolVersion: '2026-07-28' }, 'transportMode'],
  [
    {
      additionalHeaders: [
        { name: 'A', value: '1' },
        { name: 'a', value: '2' },
      ],
    },
    'additionalHeaders',
  ],
])('%j is a conflict in %s', (settings, field) => {
  expect(planOf({ transport: 'http', endpoint, ...settings }).issues).toMatchObject([{ field }]);
});

test.each([
  [
    'S2',
    String.raw`run "my dir/a.json" '{"k":"a b"}' "" C:\Users\me\app.jar`,
    ['run', 'my dir/a.json', '{"k":"a b"}', '', 'C:\\Users\\me\\app.jar'],
  ],
  ['escaped quotes and spaces', String.raw`run "{\"k\":1}" my\ dir`, ['run', '{"k":1}', 'my dir']],
  [
    'Windows folders',
    String.raw`"C:\Program Files\x\" D:\data\ \\host\share`,
    ['C:\\Program Files\\x\\', 'D:\\data\\', '\\\\host\\share'],
  ],
  ['continued lines and curly quotes', 'run \\\r\n  “a b” ~/x "~/y" "|"', ['run', 'a b', '/home/me/x', '~/y', '|']],
])('a typed command line is split: %s', (_, line, words) => {
  expect(splitCommandLine(line, '/home/me')).toEqual(words);
});

test('property: a joined command line splits into the same words', () => {
  fc.assert(
    fc.property(fc.array(fc.string()), (words) => void expect(splitCommandLine(joinCommandLine(words))).toEqual(words)),
  );
});

test('a paste becomes a named server, or a clear refusal', () => {
  expect(settingsFromPaste('$ TOKEN=a=b npx -y @scope/notes-mcp@1.2 /data\n')).toMatchObject({
    name: 'notes-mcp',
    command: 'npx',
    environment: { variables: [{ name: 'TOKEN', value: 'a=b' }] },
  });
  expect(settingsFromPaste('node /src/orders/dist/index.js').name).toBe('orders');
  expect(settingsFromPaste('localhost:3000/mcp')).toEqual({
    transport: 'http',
    endpoint: 'http://localhost:3000/mcp',
    name: 'localhost:3000',
  });
  expect(settingsFromPaste('https://me:made-up@example.test/?a=1&b').name).toBe('example.test');
  for (const [pasted, cause] of [
    ['cd x && node y', 'needs a shell'],
    ['run "open', 'never closed'],
    [' ', 'Type a command'],
    ['{"mcpServers":{}}', 'JSON config'],
  ]) {
    expect(() => settingsFromPaste(pasted)).toThrow(cause);
  }
});

test('header values are wrapped exactly when they have to be', () => {
  expect(['us-west1', 'a\nb', '=?base64?literal?='].map(encodeHeaderValue)).toEqual([
    'us-west1',
    '=?base64?YQpi?=',
    '=?base64?PT9iYXNlNjQ/bGl0ZXJhbD89?=',
  ]);
});

test('x-mcp-header marks are valid only on simple properties, once each', () => {
  const marked = (name) => ({ type: 'string', 'x-mcp-header': name });
  expect(
    findHeaderMarks({
      properties: { outer: { properties: { default: marked('A') } }, 'x-mcp-header': { default: marked('B') } },
    }),
  ).toEqual({ marks: [{ header: 'A', path: ['outer', 'default'] }] });
  for (const properties of [
    { a: marked('') },
    { a: marked('a b') },
    { a: marked('X'), b: marked('x') },
    { a: { items: marked('X') } },
    { a: { anyOf: [{ properties: { b: marked('X') } }] } },
  ]) {
    expect(findHeaderMarks({ properties }).fault).toBeDefined();
  }
});
