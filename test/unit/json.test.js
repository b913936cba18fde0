import fc from 'fast-check';
import { expect, test } from 'vitest';
import { outlineOf, pageOf } from '../../shared/capture/outline.ts';
import { compactJson, indentJson, JsonNode, jsonObjectProblem, withMembers } from '../../shared/json.ts';

const values = fc.jsonValue({ stringUnit: 'binary' }).map((value) => JSON.parse(JSON.stringify(value)));
const spaced = fc
  .tuple(values, fc.constantFrom('', '\t', ' \r'))
  .map(([value, space]) => [value, ` ${JSON.stringify(value, null, space)}\n`]);

function rebuild(node) {
  if (node.type === 'array') return node.items.map(rebuild);
  return node.type === 'object'
    ? Object.fromEntries(Array.from(node.members, ([key, child]) => [key, rebuild(child)]))
    : JSON.parse(node.raw);
}

test('property: spans read what JSON.parse reads', () => {
  fc.assert(
    fc.property(
      spaced,
      ([value, text]) => void expect(JSON.stringify(rebuild(JsonNode.of(text)))).toBe(JSON.stringify(value)),
    ),
  );
});

test('property: compacting and indenting agree with JSON.stringify', () => {
  fc.assert(
    fc.property(
      spaced,
      ([value, text]) =>
        void expect([compactJson(text), indentJson(text)]).toEqual([
          JSON.stringify(value),
          JSON.stringify(value, null, 2),
        ]),
    ),
  );
});

test('property: a preview is the start of the string, and pages add up to the text', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: 'binary' }),
      fc.nat(8),
      (text, length) => void expect(JsonNode.of(JSON.stringify(text)).preview(length)).toBe(text.slice(0, length)),
    ),
  );
  const text = `a${'🎉'.repeat(25_000)}`;
  const pages = [0, 1, 2].map((page) => pageOf(text, page).text);
  expect([pages.join(''), pages.every((page) => page.isWellFormed())]).toEqual([text, true]);
});

test('digits, key order and duplicate keys are kept', () => {
  const text = '{"b":9007199254740993,"1":1.0,"b":"\\\\"}';
  expect(outlineOf(JsonNode.of(text), []).children.map(({ key, text: shown }) => [key, shown])).toEqual([
    ['b', '9007199254740993'],
    ['1', '1.0'],
    ['b', '\\'],
  ]);
  expect(withMembers(text, new Map([['1', '2']]))).toBe('{"b":9007199254740993,"b":"\\\\","1":2}');
});

test('an outline is bounded, and can start anywhere, however wide or deep the value', () => {
  const wide = JsonNode.of(JSON.stringify(Array.from({ length: 50_000 }, (_, index) => ({ index, more: [1, 2] }))));
  expect(JSON.stringify(outlineOf(wide, [])).length).toBeLessThan(30_000);
  expect(outlineOf(wide, [], 49_999)).toMatchObject({ count: 50_000, children: [{ key: 49_999 }] });
  const deep = '['.repeat(100_000) + ']'.repeat(100_000);
  expect(JSON.stringify(outlineOf(JsonNode.of(deep), [])).length).toBeLessThan(3000);
  expect(compactJson(indentJson(deep))).toBe(deep);
});

test('a complaint about JSON does not quote it', () => {
  expect(jsonObjectProblem('{"key": madeUpSecretValue}')).toBe("is not valid JSON: Unexpected token 'm'");
});
