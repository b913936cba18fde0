// Changes single values in a config's text. Everything else, comments and layout included, keeps its bytes.
import { parseTree } from './syntax.ts';
import { find, type List, membersAt, type Syntax, type Table, type Tree } from './tree.ts';

/** `raw` is written as it is. */
export type NewValue = string | null | string[] | { raw: string };

/** A JSON string is one in TOML and YAML too, once the characters that they forbid are escaped. */
function quote(text: string): string {
  return JSON.stringify(text).replace(
    /[\x7f-\x9f\u2028\u2029\ufeff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export class ConfigText {
  private root: Tree | undefined;

  private constructor(
    public text: string,
    private readonly syntax: Syntax,
  ) {}

  static async of(text: string, syntax: Syntax): Promise<ConfigText> {
    const config = new ConfigText(text, syntax);
    await config.splice(0, 0, '');
    return config;
  }

  /** Unlike `find`, this gives a null too. */
  at(path: string[]): Tree | undefined {
    const parent = find(this.root, ...path.slice(0, -1));
    const [key] = path.slice(-1);
    return key === undefined ? this.root : parent?.type === 'table' ? parent.members.get(key) : find(parent, key);
  }

  rawAt(path: string[]): { raw: string } | undefined {
    const value = this.at(path);
    return value && { raw: this.text.slice(this.startOf(value), value.end) };
  }

  /** A new key goes after the key `after`, or else last. The table that holds it is made if it is missing. */
  async put(path: string[], value: NewValue, after?: string): Promise<void> {
    const raw = value !== null && typeof value === 'object' && 'raw' in value;
    const written = this.write(value);
    const old = this.at(path);
    if (old) return this.splice(this.startOf(old), old.end, raw || this.syntax !== 'yaml' ? written : ` ${written}`);
    const [name = ''] = path.slice(-1);
    const member = `${this.syntax !== 'json' && /^[A-Za-z_]\w*$/.test(name) ? name : quote(name)}${this.syntax === 'toml' ? ' =' : ':'} ${written}`;
    const table = this.at(path.slice(0, -1));
    if (table?.type === 'table') return this.insertMember(table, member, after);
    return this.put(path.slice(0, -1), { raw: `${table && this.syntax === 'yaml' ? ' ' : ''}{ ${member} }` });
  }

  /** Takes a value from another text of the same syntax, indented to suit this one. An item goes last in its list. */
  async copy(from: ConfigText, path: string[]): Promise<void> {
    const [value, parent] = [from.at(path), this.at(path.slice(0, -1))];
    if (!value || !parent) return;
    const last = parent.type === 'list' ? parent.items.at(-1) : membersAt(parent).at(-1)?.[1];
    const [own, wanted] = [from.indentOf(value), this.indentOf(last)];
    const isBlock = this.syntax === 'yaml';
    const start = isBlock ? from.lineBreakBefore(value.start) : value.start;
    const raw = from.text.slice(start, value.end).trimEnd().replaceAll(own, wanted);
    if (last && parent.type === 'list') return this.splice(last.end, last.end, this.itemGap(parent) + raw);
    if (!last || !isBlock || this.at(path)) return this.put(path, { raw });
    const end = this.lineEndAfter(this.text.slice(0, last.end).trimEnd().length);
    return this.splice(end, end, `${wanted}${quote(path.at(-1) ?? '')}:${raw}`);
  }

  /** Takes back exactly what `put` added for a new key. */
  async remove(path: string[]): Promise<void> {
    const [table, value] = [this.at(path.slice(0, -1)), this.at(path)];
    if (table?.type !== 'table' || value?.keyStart === undefined) return;
    const lineBreak = this.lineBreakBefore(value.keyStart);
    if (!table.bracketed) return this.splice(lineBreak, value.end, '');
    if (this.startsLine(value.keyStart) && this.text[value.end] === ',')
      return this.splice(lineBreak, value.end + 1, '');
    const previous = [...table.members.values()].findLast(({ end }) => end <= value.start);
    return this.splice(previous?.end ?? value.keyStart, value.end, '');
  }

  async insertItems(path: string[], index: number, words: string[]): Promise<void> {
    const list = this.at(path);
    if (list?.type !== 'list') return this.put(path, words, 'command');
    const written = words.map(quote);
    const [next, last] = [list.items[index], list.items.at(-1)];
    const gap = this.itemGap(list);
    if (next) return this.splice(next.start, next.start, written.map((word) => word + gap).join(''));
    if (last) return this.splice(last.end, last.end, written.map((word) => gap + word).join(''));
    return this.splice(list.start + 1, list.start + 1, written.join(gap));
  }

  async dropFirstItems(path: string[], count: number): Promise<void> {
    const list = this.at(path);
    const [first, kept, last] = list?.type === 'list' ? [list.items[0], list.items[count], list.items.at(-1)] : [];
    if (first && last) await this.splice(first.start, kept?.start ?? last.end, '');
  }

  private write(value: NewValue): string {
    if (value === null) return 'null';
    if (typeof value === 'string') return quote(value);
    return Array.isArray(value) ? `[${value.map(quote).join(', ')}]` : value.raw;
  }

  /** In YAML the spaces before a value count as part of it, since an empty one has none. */
  private startOf({ start }: Tree): number {
    let at = start;
    while (this.syntax === 'yaml' && this.text[at - 1] === ' ' && !this.startsLine(start)) at--;
    return at;
  }

  private lineBreakBefore(offset: number): number {
    const at = Math.max(0, this.text.lastIndexOf('\n', offset));
    return this.text[at - 1] === '\r' ? at - 1 : at;
  }

  /** The line break before an offset, and all that stands between the two. */
  private leadOf(offset: number): string {
    return this.text.slice(this.lineBreakBefore(offset), offset);
  }

  /** The line break and the spaces that start a value's line. */
  private indentOf(value: Tree | undefined): string {
    const lead = value ? this.leadOf(value.keyStart ?? value.start) : '';
    return /^\r?\n[ \t]*/.exec(lead)?.[0] ?? /\r?\n/.exec(this.text)?.[0] ?? '\n';
  }

  private startsLine(offset: number): boolean {
    return /^\r?\n\s*$/.test(this.leadOf(offset));
  }

  private lineEndAfter(offset: number): number {
    const length = this.text.slice(offset).search(/\r?\n|$/);
    return offset + length;
  }

  private itemGap({ items: [first], bracketed }: List): string {
    if (first && !bracketed) return this.leadOf(first.start);
    return first && this.startsLine(first.start) ? `,${this.leadOf(first.start)}` : ', ';
  }

  private insertMember(table: Table, member: string, after: string | undefined): Promise<void> {
    const insert = (at: number, text: string): Promise<void> => this.splice(at, at, text);
    const inline = [...table.members].filter(([, value]) => !('bracketed' in value) || value.bracketed);
    const [, anchor] = inline.find(([name]) => name === after || (after && name === 'cmd')) ?? inline.at(-1) ?? [];
    if (anchor?.keyStart === undefined) {
      if (table.bracketed) return insert(table.start + 1, ` ${member} `);
      return insert(this.lineEndAfter(table.start), (/\r?\n/.exec(this.text)?.[0] ?? '\n') + member);
    }
    const lineEnd = this.lineEndAfter(anchor.end);
    const lead = this.leadOf(anchor.keyStart);
    if (!table.bracketed) return insert(lineEnd, (lead.includes('\n') ? lead : `\n${lead}`) + member);
    if (!this.startsLine(anchor.keyStart)) return insert(anchor.end, `, ${member}`);
    // A comment stays on the line that it is about.
    if (/^\s*,\s*((\/\/|#).*)?$/.test(this.text.slice(anchor.end, lineEnd)))
      return insert(lineEnd, `${lead}${member},`);
    return insert(anchor.end, `,${lead}${member}`);
  }

  private async splice(start: number, end: number, text: string): Promise<void> {
    this.text = this.text.slice(0, start) + text + this.text.slice(end);
    this.root = (await parseTree(this.text, this.syntax)).root;
  }
}
