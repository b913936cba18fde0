import { MASKED } from '../../shared/entries.ts';
import { textOf } from '../../shared/json-values.ts';
import { JsonNode } from '../../shared/json.ts';
import { describedValues } from '../../shared/tool-arguments.ts';
import { secretsInArguments } from './argument-secrets.ts';
import type { NamedSecret } from './secret-rules.ts';

/** What `values` holds, at any depth, in the fields that its schema calls passwords, whatever their names. */
export function passwordsIn(values: JsonNode | undefined, schema: JsonNode | undefined): NamedSecret[] {
  if (!values || !schema?.raw.includes('"password"')) return [];
  return describedValues(values, schema).flatMap(({ name, node, shapes }) => {
    const value = shapes.some((shape) => shape.keyword('format')?.string === 'password') && textOf(node);
    // A server that reads a number prints it in its own way.
    const spellings = value ? [value, ...(node.type === 'number' ? [String(Number(value))] : [])] : [];
    return spellings.map((spelling) => ({ name, value: spelling, role: 'quiet' as const }));
  });
}

/** The secrets in a request's params or in an answer to a server. `schema` describes its `arguments` or `content`. */
export function secretsInMessage(json: string, schema?: JsonNode): NamedSecret[] {
  const message = JsonNode.of(json);
  const described = schema && (message.get('arguments') ?? message.get('content'));
  const secrets = [...secretsInArguments(json), ...passwordsIn(described, schema)];
  return secrets.filter(({ value }) => value.search(MASKED) === -1);
}
