import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolveJson } from '../../electron/scripts/references.ts';
import { parseScript, readScriptText } from '../../electron/scripts/script-file.ts';
import { Failure } from '../../shared/failure.ts';
import { canonicalJson, differences, extendPath, followPath, parsePath } from '../../shared/json-paths.ts';
import { JsonNode } from '../../shared/json.ts';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { HEAD } from '../support/scripts.js';

const SEEDED = { seed: 7, numRuns: 400 };
const SAMPLE = readFileSync(new URL('../fixtures/format-1/orders.porthole.yaml', import.meta.url), 'utf8');
const withSteps = (steps) => parseScript(`${HEAD}servers: {s: {demo: stdio}}\nsteps:\n${steps}`, 'x.yaml');
const canonical = (json) => canonicalJson(JsonNode.of(json));

test('numbers keep their digits, and text outside arguments stays as typed', () => {
  const { steps, servers } = parseScript(
    `${HEAD}servers: {s: {command: x, args: [--port, 080, 1.10], env: {ON: true, GONE: null}}}
steps: [{call: 7, title: 1.50, arguments: {id: 9007199254740993, rate: 0.10, country: no, 2: b, 1: a, none: }}]`,
    'x.yaml',
  );
  expect(steps[0]).toMatchObject({ subject: '7', title: '1.50' });
  expect(steps[0].arguments).toBe('{"id":9007199254740993,"rate":0.10,"country":"no","2":"b","1":"a","none":null}');
  expect(servers.s.arguments).toEqual(['--port', '080', '1.10']);
  expect(servers.s.environment.variables).toEqual([
    { name: 'ON', value: 'true' },
    { name: 'GONE', value: null },
  ]);
});

test('a file as editors save it reads like a clean one, or says what is wrong', () => {
  const read = (content) => parseScript(readScriptText(writeFile(scratchFolder(), 's.yaml', content)), 's.yaml');
  const clean = read(SAMPLE);
  expect(clean.steps).toHaveLength(6);
  for (const text of [
    `\uFEFF${SAMPLE}`,
    SAMPLE.replaceAll('\n', '\r\n'),
    SAMPLE.replaceAll('\n', '  \n'),
    `---\n${SAMPLE.trimEnd()}`,
    Buffer.from(`\uFEFF${SAMPLE}`, 'utf16le'),
  ])
    expect(read(text)).toEqual(clean);
  expect(() => read(Buffer.from(SAMPLE, 'utf16le'))).toThrow('not UTF-8');
  expect(() => read(SAMPLE.replace(': ', ':\u00a0'))).toThrow('no-break space');
  expect(() => read(`\`\`\`yaml\n${SAMPLE}\`\`\``)).toThrow('Markdown code block');
  expect(() => read('')).toThrow('not a Porthole script');
  expect(() => read(SAMPLE.replace('format: 1', 'format: 2'))).toThrow('has format 2');
  expect(() => read(SAMPLE + '#'.repeat(5_000_000))).toThrow('larger than a script may be');
});

test.each([
  ['- call: a\n  expects: {}', 'line 6: steps[0].expects is not a key'],
  ['- {slide: a, call: b}', 'needs exactly one of'],
  ['- {slide: a, expect: {within: 5}}', 'is a slide, which takes a note and speakerNotes, but no expect'],
  ['- title: a', 'line 5: Step 1 needs exactly one of call, read, prompt, request'],
  ['- call: a\n  server: t', 'line 6: Step 1 needs a server'],
  ['- call: a\n  arguments: [1]', 'line 6: steps[0].arguments has to be a map'],
  ['- call: a\n  arguments:\n    zip: 01234', 'line 7: JSON does not write a number this way'],
  ['- call: a\n  call: b', 'line 6: This key is given twice'],
  ['- call: a\n\ttitle: b', 'line 6: This is not valid YAML: Tabs'],
  ['- call: a\n  note: Next: the rest', 'line 6: This is not valid YAML'],
  ['- call: a\n  arguments: {x: "${step:later.id}"}\n- {id: later, call: b}', 'no earlier step has that id'],
  ['- {id: a, call: a}\n- {id: a, call: b}', 'line 6: Step 2 has the id of an earlier step'],
  ['- call: a\n  expect: {within: 2s}', 'within has to be a whole number'],
  ['- call: a\n  expect: {values: {"a..b": 1}}', 'needs a path'],
  ['- call: a\n  arguments: &loop {again: *loop}', 'nested 200 levels'],
  [`- call: a\n  arguments: {x: ${'['.repeat(20_000)}${']'.repeat(20_000)}}`, 'nested 200 levels'],
  [
    `- call: a\n  arguments:\n    a0: &a0 [x]\n${Array.from({ length: 40 }, (_, n) => `    a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join('')}`,
    'Aliases may repeat',
  ],
])('mistake %# is refused with its cause', (steps, message) => {
  expect(() => withSteps(steps)).toThrow(message);
});

test('junk and mangled scripts are read or refused, and never crash the parser', () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 4 }),
    fc.constantFrom(
      '\n',
      ': ',
      '- ',
      '&a ',
      '*a',
      '!!binary ',
      '!!set ',
      '{',
      '[',
      '"',
      '|',
      '? ',
      '---\n',
      '${step:',
      '__proto__: ',
      '~',
    ),
  );
  const mangled = fc
    .array(fc.tuple(fc.nat(SAMPLE.length), fc.nat(12), piece), { maxLength: 4 })
    .map((cuts) => cuts.reduce((text, [at, length, put]) => text.slice(0, at) + put + text.slice(at + length), SAMPLE));
  const reads = (text) => {
    try {
      return parseScript(text, 'x.yaml').steps.every((step) => typeof JSON.parse(step.arguments) === 'object');
    } catch (error) {
      return error instanceof Failure && error.message.startsWith('x.yaml');
    }
  };
  expect(
    fc.check(fc.property(fc.oneof(mangled, fc.string({ unit: piece })), reads), { ...SEEDED, numRuns: 800 })
      .counterexample,
  ).toBeNull();
});

test('any JSON is valid as arguments, and means the same', () => {
  fc.assert(
    fc.property(fc.json(), (json) => {
      const written = `{"value":${json}}`;
      expect(canonical(withSteps(`- call: a\n  arguments: ${written}`).steps[0].arguments)).toBe(canonical(written));
    }),
    SEEDED,
  );
});

test('a path is read as it was written, and leads to each difference', () => {
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.string(), fc.nat(99))), (keys) => {
      expect(parsePath(keys.reduce((path, key) => extendPath(path, key), ''))).toEqual(keys);
    }),
    SEEDED,
  );
  fc.assert(
    fc.property(fc.json(), fc.json(), (a, b) => {
      const found = [...differences(JsonNode.of(a), JsonNode.of(b))];
      expect(found.length === 0).toBe(canonical(a) === canonical(b));
      for (const { path, after } of found) expect(followPath(JsonNode.of(b), parsePath(path))?.raw).toBe(after?.raw);
    }),
    SEEDED,
  );
  expect(['1', '1.0', '10e-1', '0.1E1'].map(canonical)).toEqual(Array(4).fill(canonical('1')));
});

test('a reference alone keeps its type and digits, and a value is never read as a reference', () => {
  const results = new Map([['a', JsonNode.of('{"id":9007199254740993,"kept":"[masked:T]","trap":"${env:HOME}"}')]]);
  const resolve = (text) => resolveJson(JSON.stringify([text]), { results, outside: () => 'outside' });
  expect(resolve('${step:a.id}')).toBe('[9007199254740993]');
  expect(resolve('#${step:a.id} $${step:a.id} ${env:X}')).toBe('["#9007199254740993 ${step:a.id} outside"]');
  expect(resolve('(${step:a.trap})')).toBe('["(${env:HOME})"]');
  expect(() => resolve('${step:a.kept}')).toThrow('is masked in the recording');
  expect(() => resolve('${step:a.none}')).toThrow('has no such value');
});
