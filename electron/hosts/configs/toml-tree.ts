// smol-toml checks the text and decodes its strings, but keeps no positions. Those are found here, in valid TOML.
// The parsers that do keep them are less exact: toml-eslint-parser misplaces a final 0 and overflows on a long string,
// and toml-patch accepts malformed keys and cannot place the parts of a dotted one.
import { parse, stringify, TomlError } from 'smol-toml';
import { DEEPEST, Fault, type List, newTable, type Parsed, type Table, tooDeep, type Tree } from './tree.ts';

const GAP = /(?:\s+|#.*)*/y;
const STRING = /"""(?:[^"\\]+|\\[^]|"(?!""))*"{3,5}|'''[^]*?'{3,5}|"(?:[^"\\]+|\\.)*"|'[^']*'/y;
const BARE_KEY = /[^\s.=\]]+/y;
const BARE_VALUE = /[^\s,\]}#]+(?: \d\d:[^\s,\]}#]+)?/y;

function check(text: string, base: number): void {
  try {
    parse(text, { integersAsBigInt: 'asNeeded', maxDepth: DEEPEST });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const before = text.split('\n', error.line - 1).reduce((sum, line) => sum + line.length + 1, 0);
    // The rest of the message quotes the file, which may hold secrets.
    const reason = error.message.split('\n', 1).join('').replace('Invalid TOML document: ', '');
    throw new Fault(reason, base + before + error.column - 1);
  }
}

class Locator {
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly base: number,
  ) {}

  document(): Table {
    const root = newTable(this.base, false);
    for (let table = root; this.next() !== '';) {
      if (this.next() !== '[') this.assign(table);
      else {
        const repeated = this.take(/\[\[?/y) === '[[';
        const [parent, name, keyStart] = this.key(root);
        if (repeated) {
          const list = parent.members.get(name) ?? this.newList(false);
          parent.members.set(name, list);
          table = newTable(keyStart, false);
          if (list.type === 'list') list.items.push(table);
        } else table = this.enter(parent, name, keyStart);
        this.take(/\]\]?/y);
      }
    }
    return root;
  }

  private next(): string {
    this.take(GAP);
    return this.text.charAt(this.at);
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const token = pattern.exec(this.text)?.[0] ?? '';
    this.at += token.length;
    return token;
  }

  private string(): string {
    const token = this.take(STRING);
    return /^.[^\\\n"']*.$/.test(token) ? token.slice(1, -1) : (parse(`v=${token}`).v as string);
  }

  private newList(bracketed: boolean): List {
    return { type: 'list', items: [], bracketed, start: this.base + this.at, end: 0 };
  }

  private enter(parent: Table, name: string, keyStart: number): Table {
    const member = parent.members.get(name);
    const known = member?.type === 'list' ? member.items.at(-1) : member;
    if (known?.type === 'table') return known;
    const table = { ...newTable(keyStart, false), keyStart };
    parent.members.set(name, table);
    return table;
  }

  /** Follows a dotted key to the table that holds its last part. */
  private key(from: Table): [parent: Table, name: string, start: number] {
    for (let table = from, depth = 0; depth < DEEPEST; depth++) {
      const quoted = /["']/.test(this.next());
      const start = this.base + this.at;
      const name = quoted ? this.string() : this.take(BARE_KEY);
      if (this.next() !== '.') return [table, name, start];
      this.at++;
      table = this.enter(table, name, start);
    }
    throw tooDeep(this.base + this.at);
  }

  private assign(table: Table): void {
    const [parent, name, keyStart] = this.key(table);
    this.at++;
    parent.members.set(name, { ...this.value(), keyStart });
  }

  private value(): Tree {
    const first = this.next();
    const start = this.base + this.at;
    if (first === '[' || first === '{') {
      const container = first === '[' ? this.newList(true) : newTable(start, true);
      for (this.at++; !/^[\]}]?$/.test(this.next());) {
        if (this.next() === ',') this.at++;
        else if (container.type === 'list') container.items.push(this.value());
        else this.assign(container);
      }
      return { ...container, end: this.base + ++this.at };
    }
    const quoted = /["']/.test(first);
    const text = quoted ? this.string() : this.take(BARE_VALUE);
    const type = quoted ? 'string' : /^(true|false)$/.test(text) ? 'boolean' : 'number';
    return { type, text, start, end: this.base + this.at };
  }
}

export function parseTomlTree(text: string, base: number): Parsed {
  check(text, base);
  return { root: new Locator(text, base).document(), faults: [] };
}

export function toToml(document: object): string {
  return `${stringify(document).trimEnd()}\n`;
}
