// The single values in a JSON text, each with the name of the member that holds it.
import { JsonNode } from './json.ts';

export interface NamedValue {
  /** An item of a list goes by the list's name. */
  name: string;
  node: JsonNode;
}

export function namedValues(json: string): NamedValue[] {
  const all: NamedValue[] = [{ name: '', node: JsonNode.of(json) }];
  for (const { name, node } of all)
    for (const child of node.children())
      all.push({ name: typeof child.key === 'string' ? child.key : name, node: child });
  return all.filter(({ node }) => !node.isContainer);
}

/** A string's content, or a number's digits. */
export function textOf(node: JsonNode): string | undefined {
  return node.type === 'number' ? node.raw : node.string;
}

/** `json` with each of `values` replaced by the JSON that `rewrite` gives for it, if any. */
export function replaceValues<Value extends Pick<NamedValue, 'node'>>(
  json: string,
  values: Value[],
  rewrite: (value: Value) => string | undefined,
): string {
  let [result, done] = ['', 0];
  for (const value of values.toSorted((a, b) => a.node.start - b.node.start)) {
    const replacement = rewrite(value);
    if (replacement === undefined) continue;
    result += json.slice(done, value.node.start) + replacement;
    done = value.node.end;
  }
  return result + json.slice(done);
}
