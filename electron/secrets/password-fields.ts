import { JsonNode } from '../../shared/json.ts';
import { fieldsOf } from '../../shared/tool-arguments.ts';
import type { NamedSecret } from './secret-rules.ts';

/** What `json` holds in the fields that its schema calls passwords, whatever their names. */
export function passwordsIn(json: string, schema: JsonNode | undefined): NamedSecret[] {
  if (!schema?.raw.includes('"password"')) return [];
  const values = JsonNode.of(json);
  return fieldsOf(schema).flatMap(({ name, shape }) => {
    const value = shape.keyword('format')?.string === 'password' && values.get(name)?.string;
    return value ? { name, value, role: 'quiet' } : [];
  });
}
