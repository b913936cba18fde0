// A tool's input schema as flat fields, and typed text as JSON. The form and `--arg` share it.
import { compactJson, JsonNode, tryParseJson } from './json.ts';

export type FieldType = 'string' | 'number' | 'integer' | 'boolean' | 'choice' | 'json';

export interface Field {
  name: string;
  type: FieldType;
  /** The schema's own types, apart from null. Empty when it names none. */
  accepts: string[];
  nullable: boolean;
  required: boolean;
  description?: string;
  /** Format and bounds, in words. */
  constraints: string[];
  /** As JSON, like `defaultValue`. */
  choices: string[];
  defaultValue?: string;
}

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const MOST_LAYERS = 16;

function followReference(root: JsonNode, schema: JsonNode): JsonNode | undefined {
  const reference = schema.get('$ref')?.string;
  if (!reference?.startsWith('#/')) return undefined;
  return root.get(
    ...reference
      .split('/')
      .slice(1)
      .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~')),
  );
}

function branchesOf(schema: JsonNode): JsonNode[] {
  return (schema.get('anyOf') ?? schema.get('oneOf'))?.items ?? [];
}

/** The schema, then what it stands for through `$ref`, a lone `allOf`, or a choice between one type and null. */
function layersOf(root: JsonNode, schema: JsonNode): JsonNode[] {
  const layers = [];
  for (let layer: JsonNode | undefined = schema; layer && layers.length < MOST_LAYERS;) {
    layers.push(layer);
    const inner: JsonNode[] =
      layer.get('allOf')?.items ?? branchesOf(layer).filter((branch) => branch.get('type')?.string !== 'null');
    layer = followReference(root, layer) ?? (inner.length === 1 ? inner[0] : undefined);
  }
  return layers;
}

function keywordOf(layers: JsonNode[], name: string): JsonNode | undefined {
  return layers.map((layer) => layer.get(name)).find(Boolean);
}

function typesOf(schema: JsonNode): string[] {
  const type = schema.get('type');
  return (type?.type === 'array' ? type.items : [type]).flatMap((node) => node?.string ?? []);
}

function describeField(root: JsonNode, name: string, schema: JsonNode, required: boolean): Field {
  const layers = layersOf(root, schema);
  const keyword = (key: string): JsonNode | undefined => keywordOf(layers, key);
  const types = new Set(layers.flatMap((layer) => [layer, ...branchesOf(layer)]).flatMap(typesOf));
  const nullable = types.delete('null');
  const accepts = [...types];
  const choices = (keyword('enum')?.items ?? [keyword('const')]).flatMap((node) => (node ? compactJson(node.raw) : []));
  const simple = (['string', 'number', 'integer', 'boolean'] as const).find(
    (type) => accepts.length === 1 && accepts[0] === type,
  );
  const [min, max] = [keyword('minimum')?.raw, keyword('maximum')?.raw];
  const bounds = min && max ? `${min} to ${max}` : min ? `at least ${min}` : max && `at most ${max}`;
  const defaultValue = keyword('default')?.raw;
  return {
    name,
    type: choices.length > 0 ? 'choice' : (simple ?? 'json'),
    accepts,
    nullable,
    required,
    description: keyword('description')?.string,
    constraints: [keyword('format')?.string, bounds].flatMap((text) => text ?? []),
    choices,
    defaultValue: defaultValue && compactJson(defaultValue),
  };
}

export function fieldsOf(inputSchema: JsonNode | undefined): Field[] {
  if (!inputSchema) return [];
  const layers = layersOf(inputSchema, inputSchema);
  const required = new Set(keywordOf(layers, 'required')?.items.map((item) => item.string));
  return Array.from(keywordOf(layers, 'properties')?.members ?? [], ([name, schema]) =>
    describeField(inputSchema, name, schema, required.has(name)),
  );
}

/** A field for an argument that the schema does not mention. */
export function untypedField(name: string): Field {
  return { name, type: 'json', accepts: [], nullable: false, required: false, constraints: [], choices: [] };
}

export type Encoded = { json: string; fault?: undefined } | { json?: undefined; fault: string };

export function encodeJson(text: string): Encoded {
  return tryParseJson(text) === undefined ? { fault: 'is not valid JSON' } : { json: compactJson(text) };
}

/** Reads typed text by its field's type. Numbers keep their digits. */
export function encodeTyped(field: Field, text: string): Encoded {
  const trimmed = text.trim();
  const asString = { json: JSON.stringify(text) };
  const takesText = field.accepts.includes('string');
  if (field.type === 'choice')
    return {
      json:
        field.choices.find((choice) => choice === asString.json) ??
        field.choices.find((choice) => choice === trimmed) ??
        asString.json,
    };
  if (field.type === 'string') return asString;
  if (field.nullable && trimmed === 'null') return { json: 'null' };
  if (field.type === 'boolean')
    return /^(true|false)$/i.test(trimmed) ? { json: trimmed.toLowerCase() } : { fault: 'must be true or false' };
  if (field.type !== 'json') {
    const number = trimmed.replace(/^\+/, '').replace(/^(-?)\./, '$10.');
    if (!JSON_NUMBER.test(number)) return { fault: 'must be a number, such as 42 or -1.5' };
    return field.type === 'integer' && /\.\d*[1-9]\d*$/.test(number)
      ? { fault: 'must be a whole number' }
      : { json: number };
  }
  const encoded = encodeJson(text);
  if (encoded.json === undefined)
    return takesText || field.accepts.length === 0
      ? asString
      : { fault: `must be a JSON ${field.accepts.join(' or ')}` };
  const { type } = JsonNode.of(encoded.json);
  const fits = field.accepts.includes(type) || (type === 'number' && field.accepts.includes('integer'));
  return takesText && !fits ? asString : encoded;
}
