import { MASKED } from '../../shared/entries.ts';
import { JsonNode } from '../../shared/json.ts';
import { Shape } from '../../shared/schema/shape.ts';
import { alternativesOf } from '../../shared/tool-arguments.ts';
import { secretsInArguments } from './argument-secrets.ts';
import type { NamedSecret } from './secret-rules.ts';

/** Every shape that the member or item under `key` may have. */
function shapesOfChild(parents: Shape[], key: string | number): Shape[] {
  const shapes = parents.flatMap(({ fields, positions, rest }) =>
    typeof key === 'number' ? (positions[key] ?? rest) : (fields.find(({ name }) => name === key)?.shape ?? rest),
  );
  return [...new Set(shapes.flatMap(alternativesOf))];
}

/** What `values` holds, at any depth, in the fields that its schema calls passwords, whatever their names. */
export function passwordsIn(values: JsonNode | undefined, schema: JsonNode | undefined): NamedSecret[] {
  if (!values || !schema?.raw.includes('"password"')) return [];
  const passwords: NamedSecret[] = [];
  const queue = [{ name: 'password', node: values, shapes: alternativesOf(Shape.ofArguments(schema)) }];
  for (const { name, node, shapes } of queue) {
    const isPassword = shapes.some((shape) => shape.keyword('format')?.string === 'password');
    const value = node.type === 'number' ? node.raw : node.string;
    if (isPassword && value) passwords.push({ name, value, role: 'quiet' });
    const containers = shapes.filter(({ kind }) => kind === node.type);
    for (const child of containers.length > 0 ? node.children() : [])
      queue.push({
        name: typeof child.key === 'string' ? child.key : name,
        node: child,
        shapes: shapesOfChild(containers, child.key),
      });
  }
  return passwords;
}

/** The secrets in a request's params or in an answer to a server. `schema` describes its `arguments` or `content`. */
export function secretsInMessage(json: string, schema?: JsonNode): NamedSecret[] {
  const message = JsonNode.of(json);
  const described = schema && (message.get('arguments') ?? message.get('content'));
  const secrets = [...secretsInArguments(json), ...passwordsIn(described, schema)];
  return secrets.filter(({ value }) => value.search(MASKED) === -1);
}
