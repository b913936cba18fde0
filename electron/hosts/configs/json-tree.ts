import { printParseErrorCode, visit } from 'jsonc-parser';
import type { JsonNode } from '../../../shared/json.ts';
import {
  DEEPEST,
  Fault,
  type List,
  newTable,
  type Parsed,
  type Scalar,
  type Table,
  tooDeep,
  type Tree,
} from './tree.ts';

const BACKSLASH = 'a backslash in a string must be doubled';
// After these the parser still knows which value it is in.
const LOCAL_FAULTS: Partial<Record<string, string>> = {
  InvalidSymbol: 'this is not JSON; text needs straight double quotes',
  InvalidNumberFormat: 'this is not a number',
  UnexpectedEndOfNumber: 'this is not a number',
  PropertyNameExpected: 'a name in double quotes is expected',
  ValueExpected: 'a value is expected',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing',
  InvalidUnicode: BACKSLASH,
  InvalidEscapeCharacter: BACKSLASH,
  InvalidCharacter: 'a string holds a tab or another control character',
};
const FATAL_FAULTS: Partial<Record<string, string>> = {
  CloseBraceExpected: 'a } is missing',
  CloseBracketExpected: 'a ] is missing',
  EndOfFileExpected: 'there is text after the last }',
  UnexpectedEndOfComment: 'a comment is never closed',
  UnexpectedEndOfString: 'a string is not closed on its line',
};

/** Comments and trailing commas are allowed, and so are members without their braces. `base` is added to offsets. */
export function parseJsonTree(source: string, base: number): Parsed {
  const fragment = /^(?:\s|\/\/.*\n)*"/.test(source.slice(0, 4096));
  const shift = fragment ? base - 1 : base;
  const faults: Fault[] = [];
  const open: (Table | List)[] = [];
  let root: Tree | undefined;
  let key = { name: '', start: 0 };

  const add = (value: Tree): void => {
    const parent = open.at(-1);
    if (!parent) root = value;
    else if (parent.type === 'list') parent.items.push(value);
    else {
      value.keyStart = key.start;
      value.repeats = parent.members.has(key.name);
      parent.members.set(key.name, value);
    }
  };
  const begin = (container: Table | List): void => {
    add(container);
    if (open.push(container) > DEEPEST) throw tooDeep(container.start);
  };
  const end = (offset: number): void => {
    const container = open.pop();
    if (container) container.end = offset + shift + 1;
  };
  const text = fragment ? `{${source}\n}` : source;
  visit(
    text,
    {
      onObjectBegin: (offset) => begin(newTable(offset + shift, true)),
      onArrayBegin: (offset) => begin({ type: 'list', items: [], bracketed: true, start: offset + shift, end: 0 }),
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty: (name, offset) => void (key = { name, start: offset + shift }),
      onLiteralValue(value: unknown, offset, length) {
        add({
          type: value === null ? 'null' : (typeof value as Scalar['type']),
          text: typeof value === 'string' ? value : text.slice(offset, offset + length),
          start: offset + shift,
          end: offset + shift + length,
        });
      },
      onError(error, offset) {
        const code = printParseErrorCode(error);
        const at = Math.min(offset + shift, base + source.length);
        const fault = new Fault(LOCAL_FAULTS[code] ?? FATAL_FAULTS[code] ?? 'this is not JSON', at);
        // The first fault is usually the cause of the others.
        if (!LOCAL_FAULTS[code] || faults.push(fault) > 1000)
          throw code === 'UnexpectedEndOfString' ? fault : (faults[0] ?? fault);
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return { root, faults };
}

/** The same tree for strict JSON, made only as far as it is read. A large config is mostly a host's history. */
export function lazyTree(node: JsonNode, base: number): Tree {
  const place = { start: base + node.start, end: base + node.end };
  let items: Tree[] | undefined;
  let members: Map<string, Tree> | undefined;
  if (node.type === 'array')
    return {
      ...place,
      type: 'list',
      bracketed: true,
      get items() {
        return (items ??= node.items.map((item) => lazyTree(item, base)));
      },
    };
  if (node.type === 'object')
    return {
      ...place,
      type: 'table',
      bracketed: true,
      get members() {
        return (members ??= lazyMembers(node, base));
      },
    };
  return { ...place, type: node.type, text: node.string ?? node.raw };
}

function lazyMembers(table: JsonNode, base: number): Map<string, Tree> {
  const members = new Map<string, Tree>();
  let from = table.start;
  for (const child of table.children()) {
    const [name, member] = [String(child.key), lazyTree(child, base)];
    member.keyStart = base + table.text.indexOf('"', from);
    member.repeats = members.has(name);
    members.set(name, member);
    from = child.end;
  }
  return members;
}
