import { expect, test } from 'vitest';
import { compileSchema } from 'json-schema-library';
import { Masker } from '../../electron/secrets/masker.ts';
import { Inputs } from '../../electron/trials/inputs.ts';
import { JsonNode } from '../../shared/json.ts';

const holding = (value, more) => ({ type: 'object', required: ['value'], properties: { value }, ...more });
const make = (schema, fullness = 'full', seed = 1) =>
  JSON.parse(new Inputs(seed).argumentsFor(JsonNode.of(JSON.stringify(schema)), fullness));
const TREE = {
  type: 'object',
  required: ['name'],
  properties: { name: { type: 'string' }, children: { type: 'array', items: { $ref: '#/$defs/tree' } } },
};

test.each([
  ...['uri', 'email', 'date', 'date-time', 'uuid', 'ipv4', 'hostname', 'duration'].map((format) => ({
    type: 'string',
    format,
  })),
  { type: 'string', pattern: '^[A-Z]{3}-\\d+$' },
  { type: 'string', pattern: '^[0-9a-f]{32}$' },
  { type: 'string', minLength: 40 },
  { type: 'string', maxLength: 2 },
  { type: 'integer', exclusiveMinimum: 10, multipleOf: 5 },
  { type: 'integer', maximum: -3 },
  { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 1 },
  { type: 'null' },
  { enum: ['a', 'b', 3] },
  { type: ['integer', 'boolean'] },
  { type: 'array', minItems: 3, uniqueItems: true, items: { type: 'string', format: 'uri' } },
  { type: 'array', prefixItems: [{ const: 1 }, { type: 'boolean' }], items: false },
  { type: 'object', minProperties: 1, additionalProperties: { type: 'integer' } },
  { oneOf: [holding({ const: 'a' }), holding({ type: 'integer' })] },
  { allOf: [holding({ type: 'string' }), { required: ['other'] }] },
  { $ref: '#/$defs/tree' },
])('an input fits %j', (value) => {
  const schema = holding(value, { $defs: { tree: TREE } });
  const validator = compileSchema(schema);
  for (const fullness of ['least', 'full'])
    for (let seed = 0; seed < 5; seed++) expect(validator.validate(make(schema, fullness, seed)).errors).toEqual([]);
});

test('names suggest values, options are left out or switched on, and a seed repeats', () => {
  const text = { type: 'string' };
  const schema = {
    required: ['pageUrl'],
    properties: { pageUrl: text, file_path: text, q: text, debug: { type: 'boolean', default: false } },
  };
  expect(make(schema, 'least')).toEqual({ pageUrl: 'https://input.example/page' });
  expect(make(schema)).toMatchObject({ file_path: '/tmp/porthole-input.txt', debug: true });
  expect(make(schema)).toEqual(make(schema));
  expect(make(schema, 'full', 2)).not.toEqual(make(schema));
});

test.each([
  { $ref: '#' },
  { type: 'string', pattern: '(' },
  { type: 'string', minLength: 60, pattern: '^(\\w+)+!$' },
  { type: 'string', minLength: 1e12 },
  { type: 'array', minItems: 1e9, items: { $ref: '#/properties/value' } },
])('a schema that cannot be met still gives an input: %j', (value) => {
  expect(make(holding(value))).toHaveProperty('value');
});

test('each value of a required choice is tried, up to a limit', () => {
  const actionsOf = (values) => {
    const schema = { type: 'object', required: ['action'], properties: { action: { enum: values } } };
    return new Inputs().allArgumentsFor(JsonNode.of(JSON.stringify(schema))).map((input) => JSON.parse(input).action);
  };
  expect(actionsOf(['list', 'sync', 'get', 4]).toSorted()).toEqual([4, 'get', 'list', 'sync']);
  expect(actionsOf(Array.from({ length: 500 }, (_, index) => `a${index}`)).length).toBeLessThan(23);
});

test('masking a generated password leaves the other generated strings alone', () => {
  const properties = { pin: { type: 'string' }, region: { type: 'string' } };
  const json = new Inputs().argumentsFor(JsonNode.of(JSON.stringify({ type: 'object', properties })), 'full');
  const { pin, region } = JSON.parse(json);
  const masked = new Masker([{ name: 'pin', value: pin }]).maskJson(json);
  expect(JSON.parse(masked)).toEqual({ pin: '[masked:pin]', region });
});
