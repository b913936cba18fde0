import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formToJson, jsonToForm } from '../../renderer/tools/form-model.ts';
import { listGeometry, offsetShowing } from '../../renderer/ui/list-geometry.ts';
import { JsonNode } from '../../shared/json.ts';
import { fieldsOf } from '../../shared/tool-arguments.ts';

const fields = fieldsOf(
  JsonNode.of(
    JSON.stringify({
      required: ['title', 'sure'],
      $defs: { Role: { enum: [0, 1, 2] } },
      properties: {
        title: { type: 'string' },
        sure: { type: 'boolean' },
        note: { anyOf: [{ type: 'string' }, { type: 'null' }], default: null },
        role: { anyOf: [{ $ref: '#/$defs/Role' }, { type: 'null' }] },
        alias: { $ref: '#/properties/title' },
        loop: { $ref: '#/properties/loop' },
        count: { type: 'integer', default: 30 },
        ratio: { type: 'number' },
        either: { type: ['string', 'integer'] },
        anything: true,
      },
    }),
  ),
);
const typed = (values) =>
  formToJson(fields, new Map(Object.entries(values).map(([name, text]) => [name, { text, raw: false }])));

test('fields follow references and see through nullable unions', () => {
  expect(fields.map(({ type }) => type)).toEqual([
    'string',
    'boolean',
    'string',
    'choice',
    'string',
    'json',
    'integer',
    'number',
    'json',
    'json',
  ]);
});

test('empty optional fields are absent, and numbers keep their digits', () => {
  expect(typed({ count: '', note: '' }).json).toBe('{"title":"","sure":false}');
  expect(
    typed({ note: 'null', role: '0', count: '9007199254740993', ratio: '1.0', either: 'true', anything: '[1, 2]' })
      .json,
  ).toBe(
    '{"title":"","sure":false,"note":"null","role":0,"count":9007199254740993,"ratio":1.0,"either":"true","anything":[1,2]}',
  );
  expect(Object.fromEntries(typed({ count: '1.5', ratio: '1,5' }).faults)).toEqual({
    count: 'must be a whole number',
    ratio: 'must be a number, such as 42 or -1.5',
  });
});

test('property: JSON means the same after a trip through the form', () => {
  const input = fc.dictionary(
    fc.constantFrom(...fields.map(({ name }) => name), 'extra'),
    fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom('', '1', 'null')),
  );
  fc.assert(
    fc.property(input, (value) => {
      const json = JSON.stringify({ title: '', sure: false, ...value });
      expect(JSON.parse(formToJson(fields, jsonToForm(fields, json)).json)).toEqual(JSON.parse(json));
    }),
  );
});

test("the end of the scrollbar is the last of five million rows, below any browser's height limit", () => {
  const { spacer, farthest, scale } = listGeometry(5e6, 24, 300);
  expect(spacer * 2).toBeLessThan(16e6);
  expect((spacer - 300) * scale).toBeCloseTo(farthest);
  expect(offsetShowing(5e6 - 1, 0, 24, 300)).toBe(farthest);
});
