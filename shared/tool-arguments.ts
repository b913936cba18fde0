// Typed text as JSON, by what a schema asks for. The form and `--arg` share it.
import { compactJson, JsonNode, tryParseJson } from './json.ts';
import { type Field, Shape, type ShapeKind } from './schema/shape.ts';

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const MOST_ALTERNATIVES = 200;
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
