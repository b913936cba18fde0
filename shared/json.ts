// JSON read in place, as spans of its text, so that big numbers, key order and duplicate keys survive.

export type JsonType = 'object' | 'array' | 'string' | 'number' | 'boolean' | 'null';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
/** From this many characters on, a text is surveyed in steps instead of being parsed. */
export const LONG_JSON = 2 ** 19;
export const LONG_VALUE = 4096;
export const MOST_REMEMBERED = 100_000;
export const MARK_INTERVAL = 100;
const DEEPEST_INDENT = 64;
const SHORT_STRING = 15;
/** Bounded, so that no string can exhaust the expression's stack. */
const STRING_STRETCH = /[^"\\]*(?:\\.[^"\\]*){0,2000}/sy;
/** Short plain strings and what lies between them, up to a bracket. It is fast before any code has been optimized. */
const FLAT_STRETCH = /(?:"[^"\\]{0,200}"[^"{}[\]]*){1,100}/y;
const SCALAR = /[^\s,\]}]*/y;
const TYPE_BY_FIRST_CHARACTER: Record<string, JsonType> = {
  '{': 'object',
  '[': 'array',
  '"': 'string',
  t: 'boolean',
  f: 'boolean',
  n: 'null',
};

interface Census {
  count: number;
  /** Where every hundredth child after the first begins. */
  marks: number[];
}

/** A place between two tokens, or between two characters of a long string. */
export interface Cut {
  at: number;
  inString: boolean;
}

/** What a survey has learned of a text. The maps are by where a value begins. */
export interface JsonIndex {
  ends: Map<number, number>;
  lists: Map<number, Census>;
  /** Where its steps ended. */
  cuts: Cut[];
}

/** The long texts that have been surveyed and are still in use, so that no later reader scans one again. */
let surveyed: WeakRef<Source>[] = [];

class Source {
  // Every level above a huge value has to step over it; one scan serves them all.
  private longEnds: Map<number, number> | undefined;
  private longLists: Map<number, Census> | undefined;

  constructor(
    readonly text: string,
    readonly index?: JsonIndex,
  ) {
    this.longEnds = index?.ends;
    this.longLists = index?.lists;
  }

  skipSpace(from: number): number {
    let at = from;
    while (this.text.charCodeAt(at) <= 0x20) at++;
    return at;
  }

  stringEnd(start: number): number {
    const known = this.longEnds?.get(start);
    if (known !== undefined) return known;
    const { text } = this;
    let at = text.indexOf('"', start + 1);
    if (at === -1) return text.length;
    // Only a quote after a backslash can be an escaped one.
    if (text.charCodeAt(at - 1) === BACKSLASH) {
      for (at = start + 1; text.charCodeAt(at) !== QUOTE; at = STRING_STRETCH.lastIndex) {
        STRING_STRETCH.lastIndex = at;
        STRING_STRETCH.test(text);
        if (STRING_STRETCH.lastIndex === at) return text.length;
      }
    }
    return this.ended(start, at + 1);
  }

  stringAt(start: number): string {
    const json = this.text.slice(start, this.stringEnd(start));
    // A slice would keep all of the text alive, except that a short one is a copy.
    return json.length < SHORT_STRING && !json.includes('\\') ? json.slice(1, -1) : (JSON.parse(json) as string);
  }

  valueEnd(start: number): number {
    const { text } = this;
    if (text[start] === '"') return this.stringEnd(start);
    if (text[start] !== '{' && text[start] !== '[') {
      SCALAR.lastIndex = start;
      SCALAR.test(text);
      return Math.max(SCALAR.lastIndex, start + 1);
    }
    return this.longEnds?.get(start) ?? this.containerEnd(start, Infinity) ?? text.length;
  }

  /** Nothing if it is nested more than `deepest` levels. */
  containerEnd(start: number, deepest: number): number | undefined {
    const { text } = this;
    const open: number[] = [];
    for (let at = start; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) {
        FLAT_STRETCH.lastIndex = at;
        at = (FLAT_STRETCH.test(text) ? FLAT_STRETCH.lastIndex : this.stringEnd(at)) - 1;
      } else if (code === 0x7b || code === 0x5b) {
        if (open.push(at) > deepest) return undefined;
      } else if (code === 0x7d || code === 0x5d) {
        this.ended(open.pop() ?? at, at + 1);
        if (open.length === 0) return at + 1;
      }
    }
    return text.length;
  }

  /** Where the next child of a container begins, given where one ended. */
  nextChild(end: number): number {
    const at = this.skipSpace(end);
    return this.text[at] === ',' ? this.skipSpace(at + 1) : at;
  }

  isChild(at: number): boolean {
    return !'}]'.includes(this.text.charAt(at));
  }

  /** Where a member's value begins, given where its name does. */
  afterKey(at: number): number {
    return this.skipSpace(this.skipSpace(this.stringEnd(at)) + 1);
  }

  census(start: number): Census {
    const known = this.longLists?.get(start);
    if (known) return known;
    const keyed = this.text[start] === '{';
    const census: Census = { count: 0, marks: [] };
    for (
      let at = this.skipSpace(start + 1);
      this.isChild(at);
      at = this.nextChild(this.valueEnd(keyed ? this.afterKey(at) : at))
    )
      if (census.count++ % MARK_INTERVAL === 0 && census.count > 1) census.marks.push(at);
    if (census.count > MARK_INTERVAL) (this.longLists ??= new Map()).set(start, census);
    return census;
  }

  private ended(start: number, end: number): number {
    if (end - start > LONG_VALUE && (this.longEnds ??= new Map()).size < MOST_REMEMBERED) this.longEnds.set(start, end);
    return end;
  }
}

/** One value inside a JSON text that is known to be valid. */
export class JsonNode {
  private knownEnd: number | undefined;
  private knownMembers: Map<string, JsonNode> | undefined;

  private constructor(
    private readonly source: Source,
    readonly start: number,
    /** The member name or array index under which the parent holds this value. */
    readonly key: string | number,
  ) {}

  static of(text: string): JsonNode {
    const known = text.length < LONG_JSON ? undefined : surveyed.find((source) => source.deref()?.text === text);
    const source = known?.deref() ?? new Source(text);
    return new JsonNode(source, source.skipSpace(0), '');
  }

  /** While any of its nodes is held, `of` gives the same text the same index. */
  static indexed(text: string, index: JsonIndex): JsonNode {
    const source = new Source(text, index);
    if (text.length >= LONG_JSON) surveyed = [...surveyed.filter((other) => other.deref()), new WeakRef(source)];
    return new JsonNode(source, source.skipSpace(0), '');
  }

  /** The whole text that this value is part of. */
  get text(): string {
    return this.source.text;
  }

  /** Absent unless the text has been surveyed. */
  get index(): JsonIndex | undefined {
    return this.source.index;
  }

  /** The value that begins at `start` in the same text. */
  at(start: number): JsonNode {
    return new JsonNode(this.source, start, '');
  }

  get type(): JsonType {
    return TYPE_BY_FIRST_CHARACTER[this.source.text.charAt(this.start)] ?? 'number';
  }

  get end(): number {
    return (this.knownEnd ??= this.source.valueEnd(this.start));
  }

  get raw(): string {
    return this.source.text.slice(this.start, this.end);
  }

  get string(): string | undefined {
    return this.type === 'string' ? this.source.stringAt(this.start) : undefined;
  }

  /** The start of a string's content, or of any other value's JSON, without decoding the rest. */
  preview(length: number): string {
    if (this.type !== 'string') return this.raw.slice(0, length);
    const head = this.source.text.slice(this.start + 1, Math.min(this.end - 1, this.start + 1 + length * 6));
    if (!head.includes('\\')) return head.slice(0, length);
    const wholeEscapes = /^(?:[^\\]|\\u.{4}|\\[^u])*/s.exec(head)?.[0] ?? '';
    return (JSON.parse(`"${wholeEscapes}"`) as string).slice(0, length);
  }

  get isContainer(): boolean {
    return this.type === 'object' || this.type === 'array';
  }

  get count(): number {
    return this.isContainer ? this.source.census(this.start).count : 0;
  }

  /** Starting late in a long list does not read all that comes before, after the first time. */
  *children(from = 0): Generator<JsonNode> {
    if (!this.isContainer) return;
    const { source, type } = this;
    const mark = Math.floor(from / MARK_INTERVAL);
    let at = mark === 0 ? source.skipSpace(this.start + 1) : source.census(this.start).marks[mark - 1];
    for (let index = mark * MARK_INTERVAL; at !== undefined && source.isChild(at); index++) {
      const child: JsonNode =
        type === 'object'
          ? new JsonNode(source, source.afterKey(at), source.stringAt(at))
          : new JsonNode(source, at, index);
      if (index >= from) yield child;
      at = source.nextChild(child.end);
    }
  }

  /** The child whose name or value covers a place in the text, and its index. */
  childAround(place: number): [index: number, child: JsonNode] | undefined {
    if (!this.isContainer) return undefined;
    let index = (this.source.census(this.start).marks.findLastIndex((at) => at <= place) + 1) * MARK_INTERVAL;
    for (const child of this.children(index)) {
      if (child.end > place) return [index, child];
      index++;
    }
    return undefined;
  }

  /** As with `JSON.parse`, the last of duplicate keys wins. */
  get members(): ReadonlyMap<string, JsonNode> {
    if (this.knownMembers) return this.knownMembers;
    const { source } = this;
    const members = new Map<string, JsonNode>();
    for (let at = source.skipSpace(this.start + 1); this.type === 'object' && source.isChild(at);) {
      const member = new JsonNode(source, source.afterKey(at), source.stringAt(at));
      members.set(String(member.key), member);
      at = source.nextChild(member.end);
    }
    return (this.knownMembers = members);
  }

  get items(): JsonNode[] {
    return this.type === 'array' ? [...this.children()] : [];
  }

  get(...path: string[]): JsonNode | undefined {
    return path.reduce<JsonNode | undefined>((node, key) => node?.members.get(key), this);
  }
}

/** Safe to ask of any text, before parsing it. */
export function nestsDeeperThan(levels: number, text: string): boolean {
  return text.length > levels && /^\s*[{[]/.test(text) && new Source(text).containerEnd(0, levels) === undefined;
}

/** `undefined` when the text is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Why `text` is not a JSON object, if it is not. */
export function jsonObjectProblem(text: string): string | undefined {
  try {
    return isRecord(JSON.parse(text)) ? undefined : 'must be a JSON object, such as {"name": "value"}';
  } catch (error) {
    // V8 quotes a piece of the input, which could be part of a secret.
    return `is not valid JSON: ${(error as Error).message.replace(/, (\.\.\.)?".*/s, '')}`;
  }
}

/** Joins names and values that are already JSON. */
export function jsonObject(members: Iterable<readonly [string, string]>): string {
  return `{${Array.from(members, ([name, json]) => `${JSON.stringify(name)}:${json}`).join(',')}}`;
}

/** A copy of a JSON object with some members added or replaced; the others keep their text. */
export function withMembers(object: string, added: ReadonlyMap<string, string>): string {
  const kept = [...JsonNode.of(object).children()].filter((child) => !added.has(String(child.key)));
  return jsonObject([...kept.map((child) => [String(child.key), child.raw] as const), ...added]);
}

/** Rewrites valid JSON token by token. `replace` gets each string, scalar, bracket, separator and run of space. */
export function mapTokens(text: string, replace: (token: string) => string): string {
  const source = new Source(text);
  const parts: string[] = [];
  for (let at = 0; at < text.length;) {
    const first = text.charAt(at);
    const end = first <= ' ' ? source.skipSpace(at) : '{}[],:'.includes(first) ? at + 1 : source.valueEnd(at);
    parts.push(replace(text.slice(at, end)));
    at = end;
  }
  return parts.join('');
}

export function compactJson(text: string): string {
  return mapTokens(text, (token) => (token.charAt(0) <= ' ' ? '' : token));
}

export function indentJson(text: string): string {
  let depth = 0;
  let justOpened = false;
  const newline = (): string => `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}`;
  return mapTokens(text, (token) => {
    if (token.charAt(0) <= ' ') return '';
    const first = justOpened;
    justOpened = token === '{' || token === '[';
    if (token === '}' || token === ']') {
      depth--;
      return first ? token : newline() + token;
    }
    const lead = first ? newline() : '';
    if (justOpened) depth++;
    return lead + (token === ',' ? `,${newline()}` : token === ':' ? ': ' : token);
  });
}
