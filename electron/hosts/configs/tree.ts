// One tree for JSON, TOML and YAML, which knows where each value stands in the text. Numbers keep their digits.

export type Syntax = 'json' | 'toml' | 'yaml';

interface Placed {
  start: number;
  end: number;
  /** Where its key starts, if it has one. */
  keyStart?: number;
  /** Set when an earlier value had the same key. */
  repeats?: boolean;
}

export interface Scalar extends Placed {
  type: 'string' | 'number' | 'boolean' | 'null';
  text: string;
}

export interface List extends Placed {
  type: 'list';
  items: Tree[];
  /** In brackets, rather than an item a line. */
  bracketed: boolean;
}

export interface Table extends Placed {
  type: 'table';
  members: Map<string, Tree>;
  bracketed: boolean;
}

export type Tree = Scalar | List | Table;

export interface Parsed {
  root: Tree | undefined;
  /** Faults that spoil only the value that they are in. */
  faults: Fault[];
}

export const DEEPEST = 200;

export class Fault extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

export function tooDeep(offset: number): Fault {
  return new Fault(`it is nested more than ${DEEPEST} levels deep`, offset);
}

export function newTable(start: number, bracketed: boolean): Table {
  return { type: 'table', members: new Map(), bracketed, start, end: start };
}

/** A null counts as absent. */
export function find(tree: Tree | undefined, ...path: string[]): Tree | undefined {
  let found = tree;
  for (const key of path) {
    found =
      found?.type === 'table' ? found.members.get(key) : found?.type === 'list' ? found.items[Number(key)] : undefined;
  }
  return found?.type === 'null' ? undefined : found;
}

export function textAt(tree: Tree | undefined, ...path: string[]): string | undefined {
  const found = find(tree, ...path);
  return found && 'text' in found ? found.text : undefined;
}

export function itemsAt(tree: Tree | undefined, ...path: string[]): Tree[] {
  const found = find(tree, ...path);
  return found?.type === 'list' ? found.items : [];
}

export function textsAt(tree: Tree | undefined, ...path: string[]): string[] {
  return itemsAt(tree, ...path).flatMap((item) => textAt(item) ?? []);
}

export function membersAt(tree: Tree | undefined, ...path: string[]): [string, Tree][] {
  const found = find(tree, ...path);
  return found?.type === 'table' ? [...found.members] : [];
}

export interface Position {
  line: number;
  column: number;
}

export function positionsIn(text: string): (offset: number) => Position {
  const starts = [Number(text.startsWith('\ufeff'))];
  const lineEnd = /\r\n?|\n/g;
  let hasMore = true;
  return (offset) => {
    // Lines are counted only as far as they are asked for.
    while (hasMore && (starts.at(-1) ?? 0) <= offset)
      if ((hasMore = lineEnd.test(text))) starts.push(lineEnd.lastIndex);
    let low = 0;
    for (let high = starts.length; high - low > 1;) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return { line: low + 1, column: Math.max(0, offset - (starts[low] ?? 0)) + 1 };
  };
}
