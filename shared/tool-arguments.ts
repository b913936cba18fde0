// Typed text as JSON, by what a schema asks for. The form and `--arg` share it.
import { type NamedValue, namedValues, replaceValues } from './json-values.ts';
import { compactJson, JsonNode, tryParseJson } from './json.ts';
import { type Field, Shape, type ShapeKind } from './schema/shape.ts';

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const MOST_ALTERNATIVES = 200;
const MOST_SHAPES = 5000;
/** Not `secret` or `private_key`, which may have several lines: a password field would join them. */
const PASSWORD_NAME =
  /(pass(word|wd|phrase|code)|client[_-]?secret|api[_-]?key|(access|api|auth|bearer|refresh)[_-]?token)(s|[_-]?confirm(ation)?)?$/i;
export const BROKEN_JSON = 'is not valid JSON';

/** The shape itself or, for a union, its branches and theirs. */
export function alternativesOf(shape: Shape): Shape[] {
  const found = [shape];
  for (const { branches } of found)
    if (found.length < MOST_ALTERNATIVES) found.push(...branches.slice(0, MOST_ALTERNATIVES));
  return found.filter(({ kind }) => kind !== 'union');
}

/** Every argument that the schema names, in any of its branches. */
export function fieldsOf(inputSchema: JsonNode | undefined): Field[] {
  return alternativesOf(Shape.ofArguments(inputSchema)).flatMap(({ fields }) => fields);
}

/** Every shape that the member or item under `key` may have. */
function shapesOfChild(parents: Shape[], key: string | number): Shape[] {
  const shapes = parents.flatMap(({ fields, positions, rest }) =>
    typeof key === 'number' ? (positions[key] ?? rest) : (fields.find(({ name }) => name === key)?.shape ?? rest),
  );
  return [...new Set(shapes.flatMap(alternativesOf))];
}

/** The single values among `values`, at any depth, each with the shapes that the schema allows it. */
export function describedValues(values: JsonNode, schema: JsonNode | undefined): (NamedValue & { shapes: Shape[] })[] {
  const all = [{ name: '', node: values, shapes: alternativesOf(Shape.ofArguments(schema)) }];
  for (const { name, node, shapes } of all) {
    const containers = shapes.filter(({ kind }) => kind === node.type);
    for (const child of containers.length > 0 ? node.children() : []) {
      const { key } = child;
      all.push({ name: typeof key === 'string' ? key : name, node: child, shapes: shapesOfChild(containers, key) });
    }
  }
  return all.filter(({ node }) => !node.isContainer);
}

/** Whether a form hides what is typed. It has no value to judge, so only a name that leaves no doubt counts. */
export function isPasswordField(name: string, shape?: Shape): boolean {
  return shape?.keyword('format')?.string === 'password' || PASSWORD_NAME.test(name);
}

/** The names of the members, at any depth, that are password fields. */
export function passwordNames(inputSchema: string): string[] {
  const fields = fieldsOf(JsonNode.of(inputSchema));
  const seen = new Set<Shape>();
  const names = new Set<string>();
  for (const { name, shape } of fields) {
    for (const one of alternativesOf(shape)) {
      if (isPasswordField(name, one)) names.add(name);
      if (seen.has(one) || seen.add(one).size > MOST_SHAPES) continue;
      fields.push(...one.fields, ...(one.kind === 'array' ? [{ name, shape: one.rest, required: false }] : []));
    }
  }
  return [...names];
}

/** A field for an argument that the schema does not mention. */
export function untypedField(name: string): Field {
  return { name, shape: Shape.of(undefined), required: false };
}

export type Encoded = { json: string; fault?: undefined } | { json?: undefined; fault: string };

export function encodeJson(text: string): Encoded {
  return tryParseJson(text) === undefined ? { fault: BROKEN_JSON } : { json: compactJson(text) };
}

/** Whether a value is of the type, or among the choices, that a shape other than a union asks for. */
export function holds({ kind, choices }: Shape, value: JsonNode): boolean {
  if (kind !== 'choice')
    return kind === 'json' || kind === value.type || (kind === 'integer' && value.type === 'number');
  const json = value.type === 'string' ? JSON.stringify(value.string) : compactJson(value.raw);
  return choices.some((choice) => choice.json === json);
}

function encodeNumber(kind: ShapeKind, text: string): Encoded {
  const number = text.replace(/^\+/, '').replace(/^(-?)\./, '$10.');
  if (!JSON_NUMBER.test(number)) return { fault: 'must be a number, such as 42 or -1.5' };
  return kind === 'integer' && /^[^.]*\.0*[1-9]\d*$/.test(number)
    ? { fault: 'must be a whole number' }
    : { json: number };
}

/** Reads typed text by its field's type. Numbers keep their digits. */
export function encodeTyped({ shape }: Pick<Field, 'shape'>, text: string): Encoded {
  const { kind, choices } = shape;
  const trimmed = text.trim();
  const asString = { json: JSON.stringify(text) };
  if (kind === 'string' || choices.some(({ json }) => json === asString.json)) return asString;
  if (shape.nullable && trimmed === 'null') return { json: 'null' };
  if (kind === 'choice') return choices.some(({ json }) => json === trimmed) ? { json: trimmed } : asString;
  if (kind === 'boolean')
    return /^(true|false)$/i.test(trimmed) ? { json: trimmed.toLowerCase() } : { fault: 'must be true or false' };
  if (kind === 'number' || kind === 'integer') return encodeNumber(kind, trimmed);
  const alternatives = alternativesOf(shape);
  const encoded = encodeJson(text);
  const { json } = encoded;
  if (json !== undefined && alternatives.some((one) => holds(one, JsonNode.of(json)))) return encoded;
  if (alternatives.some((one) => holds(one, JsonNode.of(asString.json)))) return asString;
  const kinds = new Set(alternatives.map((one) => one.kind));
  return json === undefined ? { fault: `must be a JSON ${[...kinds].join(' or ')}` } : encoded;
}

/** Where text has filled a whole argument that was `written` as a stand-in, and the tool wants a number, it becomes one. */
export function withNumbers(
  resolved: string,
  written: string,
  schema: JsonNode | undefined,
  isStandIn: (text: string) => boolean,
): string {
  const filled = namedValues(written).filter(({ node }) => isStandIn(node.string ?? ''));
  const names = new Set(filled.map(({ name }) => name));
  if (names.size === 0) return resolved;
  return replaceValues(resolved, describedValues(JsonNode.of(resolved), schema), ({ name, node, shapes }) => {
    const [shape] = shapes;
    const wantsNumber = shapes.every(({ kind }) => kind === 'number' || kind === 'integer');
    return shape && wantsNumber && names.has(name) && node.string
      ? encodeTyped({ shape }, node.string).json
      : undefined;
  });
}
