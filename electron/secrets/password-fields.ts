import { MASKED } from '../../shared/entries.ts';
import { textOf } from '../../shared/json-values.ts';
import { JsonNode } from '../../shared/json.ts';
import { describedValues } from '../../shared/tool-arguments.ts';
import { secretsInArguments } from './argument-secrets.ts';
import type { NamedSecret } from './secret-rules.ts';

export type Schemas = (JsonNode | undefined)[];

interface Tool {
  exact: () => JsonNode;
}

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

/** The schemas that judge a call's arguments. A tool that is not listed may be any other, with its name mistyped. */
export function schemasFor(tool: Tool | undefined, listed: Iterable<Tool>): JsonNode[] {
  return (tool ? [tool] : [...listed]).flatMap(({ exact }) => exact().get('inputSchema') ?? []);
}

/** The secrets in a request's params or in an answer to a server. `schemas` describe its `arguments` or `content`. */
export function secretsInMessage(json: string, schemas: Schemas = []): NamedSecret[] {
  const message = JsonNode.of(json);
  const described = schemas.length > 0 ? (message.get('arguments') ?? message.get('content')) : undefined;
  const secrets = [...secretsInArguments(json), ...schemas.flatMap((schema) => passwordsIn(described, schema))];
  return secrets.filter(({ value }) => value.search(MASKED) === -1).map((secret) => ({ ...secret, wasSent: true }));
}
