import { isAlias, isMap, isNode, isScalar, isSeq, parseDocument, stringify } from 'yaml';
import { DEEPEST, Fault, newTable, type Parsed, type Scalar, tooDeep, type Tree } from './tree.ts';

export function parseYamlTree(text: string, base: number): Parsed {
  const document = parseDocument(text, { prettyErrors: false, uniqueKeys: false });
  const [error] = document.errors;
  if (error?.code === 'RESOURCE_EXHAUSTION') throw tooDeep(base + error.pos[0]);
  // After a colon, its messages quote the file, which may hold secrets.
  if (error) throw new Fault(error.message.replace(/: .*/s, ''), base + error.pos[0]);
  // An alias shares its anchor's tree, so that aliases of aliases cost nothing.
  const anchored = new Map<string, Tree>();

  function convert(node: unknown, depth: number): Tree {
    const [start, end] = ((isNode(node) && node.range) || [0, 0]).map((offset) => offset + base) as [number, number];
    if (depth > DEEPEST) throw tooDeep(start);
    let tree: Tree = { type: 'null', text: '', start, end };
    if (isAlias(node)) return { ...(anchored.get(node.source) ?? tree), start, end };
    if (isSeq(node)) {
      const items = node.items.map((item) => convert(item, depth + 1));
      tree = { type: 'list', items, bracketed: node.flow === true, start, end };
    } else if (isMap(node)) {
      tree = { ...newTable(start, node.flow === true), end };
      const merged: Tree[] = [];
      for (const pair of node.items) {
        const [key, value] = [convert(pair.key, depth + 1), convert(pair.value, depth + 1)];
        if (!('text' in key)) continue;
        if (key.text === '<<') merged.push(...(value.type === 'list' ? value.items : [value]));
        else tree.members.set(key.text, { ...value, keyStart: key.start, repeats: tree.members.has(key.text) });
      }
      for (const source of merged)
        for (const [name, value] of source.type === 'table' ? source.members : [])
          if (!tree.members.has(name)) tree.members.set(name, value);
    } else if (isScalar(node) && node.value !== null) {
      const type = /^(number|boolean)$/.test(typeof node.value) ? (typeof node.value as Scalar['type']) : 'string';
      tree = { type, text: node.source ?? '', start, end };
    }
    if (isNode(node) && node.anchor) anchored.set(node.anchor, tree);
    return tree;
  }

  return { root: convert(document.contents, 0), faults: [] };
}

/** Readers of YAML 1.1 take such words as no and on for booleans, so those are quoted too. */
export function toYaml(document: object): string {
  return stringify(document, { compat: 'yaml-1.1', lineWidth: 0 });
}
