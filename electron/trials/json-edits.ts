// Changes one place in a JSON text, and leaves the digits of the rest alone.
import { type JsonNode, jsonObject } from '../../shared/json.ts';

export type Path = (string | number)[];

/** Without `json`, the member or item is removed. A path that leads nowhere changes nothing. */
export function edited(node: JsonNode, [key, ...rest]: Path, json: string | undefined): string {
  if (key === undefined) return json ?? node.raw;
  if (node.type !== (typeof key === 'string' ? 'object' : 'array')) return node.raw;
  const children = [...node.children()];
  const parts = new Map(children.map((child) => [child.key, child.raw]));
  const child = children.find((one) => one.key === key);
  const next = rest.length === 0 ? json : child && edited(child, rest, json);
  if (next === undefined) parts.delete(key);
  else parts.set(key, next);
  return node.type === 'array'
    ? `[${[...parts.values()].join(',')}]`
    : jsonObject(Array.from(parts, ([name, value]) => [String(name), value]));
}
