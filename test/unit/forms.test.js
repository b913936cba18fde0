import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeShape, nameBranch } from '../../renderer/forms/describe.ts';
import { defaultsOf, draftOf, opensUnasked, readForm, shapeOf } from '../../renderer/forms/draft.ts';
import { JsonNode } from '../../shared/json.ts';
import { encodeTyped, fieldsOf, passwordNames } from '../../shared/tool-arguments.ts';

const text = (typed) => ({ kind: 'text', text: typed });
const object = (members, entries = []) => ({ kind: 'object', members: new Map(Object.entries(members)), entries });
const array = (...items) => ({ kind: 'array', items });
const tagged = (tag, properties) => ({ required: ['type'], properties: { type: { const: tag }, ...properties } });
const [string, number] = [{ type: 'string' }, { type: 'number' }];

const SCHEMA = JSON.stringify({
  required: ['title', 'sure'],
  $defs: {
    Role: { enum: [0, 1, 2] },
    'a/b c': { $anchor: 'odd', type: 'integer' },
    Tree: { required: ['name'], properties: { name: string, children: { items: { $ref: '#/$defs/Tree' } } } },
  },
  properties: {
    title: string,
    sure: { type: 'boolean' },
    note: { anyOf: [string, { type: 'null' }], default: null },
    role: { anyOf: [{ $ref: '#/$defs/Role' }, { type: 'null' }] },
    alias: { $ref: '#/properties/title' },
    loop: { $ref: '#/properties/loop' },
    escaped: { $ref: '#/$defs/a~1b%20c' },
    anchored: { $ref: '#odd' },
    indexed: { $ref: '#/properties/note/anyOf/0' },
    remote: { $ref: 'https://schemas.example/a.json' },
    count: { type: 'integer', default: 30, minimum: 1, maximum: 99 },
    ratio: number,
    either: { type: ['string', 'integer'] },
    anything: true,
    tree: { $ref: '#/$defs/Tree' },
    merged: { allOf: [{ properties: { a: string } }, { required: ['b'], properties: { b: number } }] },
    figure: { oneOf: [tagged('dot', {}), tagged('circle', { radius: number })] },
    colour: {
      oneOf: [
        { const: 'r', title: 'Red' },
        { const: 'g', title: 'Green' },
      ],
    },
    point: { type: 'array', prefixItems: [number, string] },
    oldPoint: { type: 'array', items: [number, number], additionalItems: string },
    tags: { type: 'array', items: string },
    scores: { type: 'object', additionalProperties: number },
  },
});
const fields = Object.fromEntries(shapeOf(SCHEMA).fields.map(({ name, shape }) => [name, shape]));
const sent = (members) => readForm(SCHEMA, object(members)).json.replace('"title":"","sure":false', '…');

test('shapes follow references and see through nullable unions', () => {
  const named = (kind) => Object.keys(fields).filter((name) => fields[name].kind === kind);
  expect(named('string')).toEqual(['title', 'note', 'alias', 'indexed']);
  expect(named('integer')).toEqual(['escaped', 'anchored', 'count']);
  expect(named('choice')).toEqual(['role', 'colour']);
  expect(named('union')).toEqual(['either', 'figure']);
  expect(named('json')).toEqual(['loop', 'remote', 'anything']);
  expect(named('object')).toEqual(['tree', 'merged', 'scores']);
  expect(fields.remote.unresolved).toBe('https://schemas.example/a.json');
  expect(fields.colour.choices.map(({ label }) => label)).toEqual(['Red', 'Green']);
  expect(fields.figure.branches.map((branch) => nameBranch(branch, fields.figure))).toEqual(['dot', 'circle']);
  expect(describeShape(fields.count, true)).toBe('integer, required, 1 to 99');
});

test('what is empty and optional is absent, at any depth', () => {
  const cleared = { count: text(''), tags: array(text('')), tree: object({ name: text('') }), point: array() };
  expect(sent({ ...cleared, scores: object({}, [{ name: '' }]) })).toBe('{…}');
});

test('nested values are built with their digits', () => {
  expect(
    sent({
      ratio: text('1.0'),
      tree: object({ children: array(object({ name: text('leaf') })) }),
      figure: { kind: 'branch', index: 0 },
      point: array(text('9007199254740993')),
      scores: object({}, [{ name: '__proto__', value: text('-74.010') }]),
    }),
  ).toBe(
    '{…,"ratio":1.0,"tree":{"name":"","children":[{"name":"leaf"}]},"figure":{"type":"dot"},"point":[9007199254740993,""],"scores":{"__proto__":-74.010}}',
  );
});

test('faults name their place, and what was typed is kept', () => {
  const twice = [1, 2].map((value) => ({ name: 'k', value: text(String(value)) }));
  const { faults, json } = readForm(
    SCHEMA,
    object({ count: text('1.5'), ratio: text('1,5'), merged: object({ a: text('x') }), scores: object({}, twice) }),
  );
  expect(Object.fromEntries(faults)).toEqual({
    '/count': 'must be a whole number',
    '/ratio': 'must be a number, such as 42 or -1.5',
    '/merged/b': 'is required',
    '/scores/k': 'is given twice',
  });
  expect(json).toContain('"ratio":"1,5"');
});

test('JSON finds its branch, and defaults can be filled in', () => {
  expect(draftOf(SCHEMA, '{"figure":{"radius":2,"type":"circle"}}').members.get('figure').index).toBe(1);
  expect(readForm(SCHEMA, defaultsOf(SCHEMA)).json).toBe('{"title":"","sure":false,"note":null,"count":30}');
});

test('an object that requires itself stays closed', () => {
  const schema = '{"required":["next"],"properties":{"next":{"$ref":"#"}}}';
  expect(opensUnasked(shapeOf(schema))).toBe(false);
  expect([...readForm(schema, undefined).faults]).toEqual([['/next', 'is required']]);
});

test.each([
  ['either', 'true', '"true"'],
  ['either', '7', '7'],
  ['role', '0', '0'],
  ['note', 'null', '"null"'],
  ['anything', 'word', '"word"'],
  ['tags', '["a"]', '["a"]'],
  ['tags', 'a', undefined],
])('--arg %s=%s is sent as %s', (name, typed, json) => {
  const field = fieldsOf(JsonNode.of(SCHEMA)).find((one) => one.name === name);
  expect(encodeTyped(field, typed).json).toBe(json);
});

const NAMES = [...Object.keys(fields), 'extra', 'name', 'children', 'type', 'radius', 'a', 'b', ''];
const { value, members } = fc.letrec((tie) => ({
  members: fc.dictionary(fc.constantFrom(...NAMES), tie('value'), { maxKeys: 5 }),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('', ' ', '1', 'null', 'dot', 'circle', 'r', 'a\r\nb', 0, 1.5, true, false, null),
    fc.array(tie('value'), { maxLength: 3 }),
    tie('members'),
  ),
}));

function expectRoundTrip(schema, input) {
  const json = JSON.stringify(input);
  const reading = readForm(schema, draftOf(schema, json));
  expect(JSON.parse(reading.json)).toEqual(JSON.parse(json));
  expect(reading.faults.size).toBe(0);
}

test('property: JSON means the same after a trip through the form', () => {
  fc.assert(
    fc.property(members, (input) => expectRoundTrip(SCHEMA, input)),
    { numRuns: 1000 },
  );
});

test('property: any junk serves as a schema', () => {
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 4 },
      value,
      fc.record(
        {
          type: fc.constantFrom('object', 'array', 'string', 'integer', ['string', 'object', 'null'], 7),
          $ref: fc.constantFrom('#', '#/properties/a', '#/anyOf/0', '#/%', 'x'),
          properties: fc.dictionary(fc.constantFrom('a', 'b', 'type'), tie('schema')),
          required: fc.constantFrom(['a'], ['a', 'type'], true),
          items: tie('schema'),
          prefixItems: fc.array(tie('schema'), { maxLength: 2 }),
          anyOf: fc.array(tie('schema'), { maxLength: 3 }),
          allOf: fc.array(tie('schema'), { maxLength: 2 }),
          enum: value,
          default: value,
        },
        { requiredKeys: [] },
      ),
    ),
  }));
  fc.assert(
    fc.property(schema, members, (junk, input) => {
      expect(JSON.parse(readForm(JSON.stringify(junk), undefined).json)).toBeTypeOf('object');
      expectRoundTrip(JSON.stringify(junk), input);
    }),
    { numRuns: 500 },
  );
});

test.each([
  [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER, 'integer'],
  [0, Number.MAX_SAFE_INTEGER, 'integer, at least 0'],
  [Number.MIN_SAFE_INTEGER, 5, 'integer, at most 5'],
])("zod's own bounds are left out of %d to %d", (minimum, maximum, words) => {
  expect(
    describeShape(
      shapeOf(JSON.stringify({ properties: { n: { type: 'integer', minimum, maximum } } })).fields[0].shape,
      false,
    ),
  ).toBe(words);
});

test('a field is hidden by its format, or by a name that leaves no doubt', () => {
  const hidden = ['password', 'newPassword', 'password_confirm', 'api_key', 'accessToken', 'client_secret'];
  const shown = ['user', 'password_hint', 'pageToken', 'key', 'bypass', 'private_key'];
  const properties = Object.fromEntries([...hidden, ...shown].map((name) => [name, string]));
  const schema = { type: 'object', properties: { ...properties, word: { ...string, format: 'password' } } };
  expect(passwordNames(JSON.stringify(schema))).toEqual([...hidden, 'word']);
});
