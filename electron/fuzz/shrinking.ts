// Makes a failing input smaller, one step at a time, for as long as it still fails.
import { JsonNode } from '../../shared/json.ts';
import { edited, type Path } from '../trials/json-edits.ts';

/** Sizes below `size`, the smallest first: a failure costs a restart or a wait, and a pass costs nothing. */
function sizesBelow(size: number): number[] {
  const sizes = [0];
  for (let power = 1; power < size; power *= 2) sizes.push(power);
  for (let gap = Math.floor(size / 2); gap >= 1; gap = Math.floor(gap / 2)) sizes.push(size - gap);
  return [...new Set(sizes)].filter((one) => one < size).toSorted((a, b) => a - b);
}

/** Its beginnings, and itself without one of its first parts. */
function* shorter<Part>(parts: Part[]): Generator<Part[]> {
  for (const size of sizesBelow(parts.length)) yield parts.slice(0, size);
  const first = parts.slice(0, 32);
  yield* first.map((part) => [part]);
  yield* first.map((_, index) => parts.toSpliced(index, 1));
}

function* simpler(node: JsonNode): Generator<string> {
  if (node.raw === 'true') yield 'false';
  else if (node.type === 'number') {
    const value = Number(node.raw);
    for (const size of value === 0 ? [] : sizesBelow(Math.abs(value))) yield String(Math.sign(value) * size);
  } else if (node.type === 'string') {
    for (const letters of shorter(Array.from(node.string ?? ''))) yield JSON.stringify(letters.join(''));
  } else if (node.type === 'array') {
    for (const items of shorter(node.items.map(({ raw }) => raw))) yield `[${items.join(',')}]`;
  }
}

/** Members go before values are touched, and the outer before the inner. */
function* candidates(json: string): Generator<string> {
  const root = JsonNode.of(json);
  const queue = [{ node: root, path: [] as Path }];
  for (const { node, path } of queue) {
    for (const name of node.members.keys()) yield edited(root, [...path, name], undefined);
    for (const value of simpler(node)) if (value !== node.raw) yield edited(root, path, value);
    for (const child of node.children()) queue.push({ node: child, path: [...path, child.key] });
  }
}

const MOST_TRIES = 3000;

/** Takes at most `steps` steps. */
export async function shrink(json: string, fails: (json: string) => Promise<boolean>, steps: number): Promise<string> {
  const tried = new Set([json]);
  async function smallerThan(input: string): Promise<string | undefined> {
    for (const candidate of candidates(input)) {
      if (tried.size > MOST_TRIES) break;
      if (tried.has(candidate)) continue;
      tried.add(candidate);
      if (await fails(candidate)) return candidate;
    }
    return undefined;
  }
  let smallest = json;
  for (let step = 0; step < steps; step++) {
    const smaller = await smallerThan(smallest);
    if (smaller === undefined) break;
    smallest = smaller;
  }
  return smallest;
}
