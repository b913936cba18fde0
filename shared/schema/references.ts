// `$ref` within one schema document. Nothing is ever fetched.
import type { JsonNode } from '../json.ts';

const DEEPEST = 64;
const NAMING_KEYWORDS = { $id: '', $anchor: '#', $dynamicAnchor: '#' };

export function pointerTo(parent: string, key: string | number): string {
  return `${parent}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

/** Follows a JSON pointer, such as `/a/0`. */
function followPointer(from: JsonNode | undefined, pointer: string): JsonNode | undefined {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
    .reduce((node, step) => (node?.type === 'array' ? node.items[Number(step)] : node?.get(step)), from);
}

function unescaped(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

export class References {
  private named: Map<string, JsonNode> | undefined;

  constructor(private readonly root: JsonNode) {}

  resolve(reference: string): JsonNode | undefined {
    const [address = '', fragment = ''] = reference.split('#', 2);
    if (fragment !== '' && !fragment.startsWith('/')) return this.find(`#${fragment}`);
    return followPointer(address === '' ? this.root : this.find(address), unescaped(fragment));
  }

  private find(name: string): JsonNode | undefined {
    if (!this.named) this.collect((this.named = new Map()), this.root, 0);
    return this.named.get(name);
  }

  private collect(named: Map<string, JsonNode>, node: JsonNode, depth: number): void {
    for (const [keyword, prefix] of Object.entries(NAMING_KEYWORDS)) {
      const name = node.get(keyword)?.string;
      if (name === undefined) continue;
      named.set(prefix + name, node);
      // A relative reference names a bundled schema by the end of its address.
      if (keyword === '$id') named.set(name.slice(name.lastIndexOf('/') + 1), node);
    }
    if (depth < DEEPEST) for (const child of node.children()) this.collect(named, child, depth + 1);
  }
}
