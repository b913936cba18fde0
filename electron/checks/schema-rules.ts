// What is wrong with a tool's schemas, by JSON Schema, by the specification, and by what hosts accept.
import { isRecord, JsonNode } from '../../shared/json.ts';
import { pointerTo, References } from '../../shared/schema/references.ts';
import type { Fault } from './findings.ts';
import { compile, dialectFor } from './validation.ts';

const NAMED_SCHEMAS = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions']);
const INNER_SCHEMAS = new Set(
  'items prefixItems additionalItems additionalProperties contains anyOf oneOf allOf not if then else'.split(' '),
);
const DIALECT = /^https?:\/\/json-schema\.org\/(draft-0[467]|draft\/(2019-09|2020-12))\/schema#?$/;
const PORTABLE_PROPERTY = /^[\w.-]{1,64}$/;

type Schema = Record<string, unknown>;
/** `where` is a JSON pointer into the schema. */
type Faults = Generator<Fault>;

function subschemasOf(root: Schema): [string, Schema][] {
  const found: [string, Schema][] = [['', root]];
  for (const [at, schema] of found) {
    for (const [keyword, value] of Object.entries(schema)) {
      const many = Array.isArray(value) ? INNER_SCHEMAS.has(keyword) : NAMED_SCHEMAS.has(keyword) && isRecord(value);
      if (many) {
        for (const [key, inner] of Object.entries(value as Schema))
          if (isRecord(inner)) found.push([pointerTo(`${at}/${keyword}`, key), inner]);
      } else if (INNER_SCHEMAS.has(keyword) && isRecord(value)) found.push([`${at}/${keyword}`, value]);
    }
  }
  return found;
}

function* dialectFaults(schema: Schema, revision: string | undefined): Faults {
  const { $schema } = schema;
  if (typeof $schema === 'string' && !DIALECT.test($schema))
    yield {
      rule: 'bad-schema',
      level: 'warning',
      where: '/$schema',
      message: `${$schema} is not a dialect that clients know.`,
    };
  for (const { data } of compile(schema, dialectFor(schema, revision)).schemaErrors ?? []) {
    const [where, said] = [data.pointer.slice(1), String(data.message)];
    if (where.endsWith('/$ref') && said.includes('missing target')) continue;
    // A pattern only ought to be in JavaScript's syntax, and servers in other languages use their own.
    const level = said.startsWith('Invalid regular expression') ? 'warning' : 'error';
    const message = said.includes("'items' must be a valid JSON Schema - received 'object'")
      ? 'In 2020-12, items is one schema. A tuple takes prefixItems.'
      : `${said.replace('reveived', 'received')}.`;
    yield { rule: 'bad-schema', level, where, message };
  }
}

function* referenceFaults(root: Schema, subschemas: [string, Schema][]): Faults {
  if (!subschemas.some(([, { $ref }]) => $ref)) return;
  const references = new References(JsonNode.of(JSON.stringify(root)));
  // Below an inner $id, a pointer starts from there.
  const bundled = subschemas.some(([at, { $id }]) => at !== '' && typeof $id === 'string');
  for (const [at, { $ref }] of subschemas) {
    if (typeof $ref !== 'string' || references.resolve($ref)) continue;
    const fault = { rule: 'bad-schema', where: `${at}/$ref` } as const;
    if (!$ref.startsWith('#'))
      yield { ...fault, level: 'warning', message: `${$ref} is outside the schema, and clients do not fetch it.` };
    else if (!bundled) yield { ...fault, level: 'error', message: `${$ref} leads nowhere.` };
  }
}

function* hostFaults(root: Schema, subschemas: [string, Schema][]): Faults {
  const fault = (where: string, message: string): Fault => ({ rule: 'host-rejects', level: 'warning', where, message });
  for (const keyword of ['anyOf', 'oneOf', 'allOf'])
    if (keyword in root)
      yield fault(`/${keyword}`, `Anthropic's API refuses ${keyword} at the top of an input schema.`);
  for (const name of Object.keys(isRecord(root.properties) ? root.properties : {}))
    if (!PORTABLE_PROPERTY.test(name))
      yield fault(
        pointerTo('/properties', name),
        "Anthropic's API takes only argument names of up to 64 letters, digits, _, . and -.",
      );
  for (const [at, schema] of subschemas)
    if ([schema.type].flat().includes('array') && schema.items === undefined)
      yield fault(at, "VS Code and OpenAI's API refuse an array without items.");
}

export function* schemaFaults(
  member: 'inputSchema' | 'outputSchema',
  schema: Schema,
  revision: string | undefined,
): Faults {
  const subschemas = subschemasOf(schema);
  yield* dialectFaults(schema, revision);
  yield* referenceFaults(schema, subschemas);
  if (member === 'inputSchema') yield* hostFaults(schema, subschemas);
}
