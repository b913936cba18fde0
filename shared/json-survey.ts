// Checks and indexes long JSON in steps, where JSON.parse would stop everything else until it had finished.
import { type Cut, type JsonIndex, JsonNode, LONG_JSON, LONG_VALUE, MARK_INTERVAL, MOST_REMEMBERED } from './json.ts';
import type { Steps } from './steps.ts';

/** Characters in one step. */
const STEP = 2 ** 14;
const [QUOTE, BACKSLASH, COMMA, COLON] = [0x22, 0x5c, 0x2c, 0x3a];
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = [0x7b, 0x7d, 0x5b, 0x5d];
const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
// oxlint-disable-next-line no-control-regex
const STRING_CONTENT = /[^"\\\0-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\0-\x1f]*)*/y;
const SECOND_HALF_OF_PAIR = /[\udc00-\udfff]|\\u[dD][c-fC-F]/y;
/** Most strings are plain and shorter than this, and a loop reads them faster than an expression does. */
const SHORT_STRING = 100;

type Expected = 'value' | 'name' | 'colon' | 'comma' | 'end';

interface OpenContainer {
  start: number;
  isObject: boolean;
  count: number;
  marks: number[] | undefined;
}

function endOfMatch(pattern: RegExp, text: string, at: number): number | undefined {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

class Survey {
  readonly index: JsonIndex = { ends: new Map(), lists: new Map(), cuts: [] };
  at = 0;
  expected: Expected = 'value';
  /** Where the string that is being read began. */
  string: number | undefined;
  private readonly open: OpenContainer[] = [];
  private inner: OpenContainer | undefined;

  constructor(
    private readonly text: string,
    private readonly deepest: number,
  ) {}

  /** Reads on to `until` or a little past it. False at a fault. */
  advance(until: number): boolean {
    if (this.string !== undefined && !this.readRestOfString(this.string, until)) return false;
    while (this.at < until && this.string === undefined) if (!this.readToken()) return false;
    return true;
  }

  private readToken(): boolean {
    const { text, at, expected, inner } = this;
    const code = text.charCodeAt(at);
    this.at = at + 1;
    if (code <= 0x20) return code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09;
    if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) return this.close(code === CLOSE_OBJECT);
    if (expected === 'comma') {
      this.expected = inner?.isObject ? 'name' : 'value';
      return code === COMMA;
    }
    if (expected === 'colon') {
      this.expected = 'value';
      return code === COLON;
    }
    if (expected === 'end') return false;
    const beginsChild = inner !== undefined && (expected === 'name' || !inner.isObject);
    if (beginsChild && inner.count++ % MARK_INTERVAL === 0 && inner.count > 1) (inner.marks ??= []).push(at);
    if (code === QUOTE) return this.readString(at);
    if (expected === 'name') return false;
    if (code === OPEN_OBJECT || code === OPEN_ARRAY) return this.begin(at, code === OPEN_OBJECT);
    const end = endOfMatch(SCALAR, text, at);
    return end !== undefined && this.ended(at, end);
  }

  private readString(start: number): boolean {
    const { text } = this;
    const last = Math.min(text.length, start + SHORT_STRING);
    let at = start + 1;
    for (; at < last; at++) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) return this.ended(start, at + 1);
      if (code === BACKSLASH || code < 0x20) break;
    }
    this.at = at;
    return this.readRestOfString(start, start + STEP);
  }

  private readRestOfString(start: number, until: number): boolean {
    const { text } = this;
    this.string = start;
    while (text.charCodeAt(this.at) !== QUOTE) {
      // On a slice, so that the expression neither runs for long nor exhausts its stack.
      const end = this.at + (endOfMatch(STRING_CONTENT, text.slice(this.at, this.at + STEP), 0) ?? 0);
      if (end === this.at) return false;
      this.at = end;
      if (end >= until && end < text.length && endOfMatch(SECOND_HALF_OF_PAIR, text, end) === undefined) return true;
    }
    this.string = undefined;
    return this.ended(start, this.at + 1);
  }

  private begin(start: number, isObject: boolean): boolean {
    this.inner = { start, isObject, count: 0, marks: undefined };
    this.expected = isObject ? 'name' : 'value';
    return this.open.push(this.inner) <= this.deepest;
  }

  private close(isObject: boolean): boolean {
    const closed = this.open.pop();
    if (closed?.isObject !== isObject || (this.expected !== 'comma' && closed.count > 0)) return false;
    const { start, count, marks } = closed;
    if (marks) this.index.lists.set(start, { count, marks });
    this.inner = this.open.at(-1);
    this.expected = 'value';
    return this.ended(start, this.at);
  }

  private ended(start: number, end: number): boolean {
    const { ends } = this.index;
    if (end - start > LONG_VALUE && (ends.size < MOST_REMEMBERED || end - start > LONG_JSON)) ends.set(start, end);
    this.at = end;
    this.expected = this.expected === 'name' ? 'colon' : this.inner ? 'comma' : 'end';
    return true;
  }
}

/** Gives nothing if the text is not JSON, or is nested more than `deepest` levels. */
export function* surveyJson(text: string, deepest: number): Steps<JsonNode | undefined> {
  const survey = new Survey(text, deepest);
  while (survey.advance(Math.min(text.length, survey.at + STEP))) {
    if (survey.at >= text.length) return survey.expected === 'end' ? JsonNode.indexed(text, survey.index) : undefined;
    survey.index.cuts.push({ at: survey.at, inString: survey.string !== undefined });
    yield;
  }
  return undefined;
}

/** What `JSON.parse` gives, except that the members of a long object are parsed only when they are first read. */
export function lazyValue(node: JsonNode): unknown {
  if (node.type !== 'object' || node.end - node.start < LONG_JSON || node.count > MARK_INTERVAL)
    return JSON.parse(node.raw);
  const value = {};
  for (const [name, member] of node.members) {
    let parsed: unknown;
    Object.defineProperty(value, name, { get: () => (parsed ??= lazyValue(member)), enumerable: true });
  }
  return value;
}

/** The document that holds a surveyed one between `before` and `after`. It needs no survey of its own. */
export function embedded(before: string, { text, index }: JsonNode, after: string): JsonNode {
  const moved = (at: number): number => at + before.length;
  const { ends = [], lists = [], cuts = [] } = index ?? {};
  return JsonNode.indexed(before + text + after, {
    ends: new Map(Array.from(ends, ([start, end]) => [moved(start), moved(end)])),
    lists: new Map(Array.from(lists, ([start, list]) => [moved(start), { ...list, marks: list.marks.map(moved) }])),
    cuts: cuts.map((cut) => ({ ...cut, at: moved(cut.at) })),
  });
}

export type Stretch = [from: Cut, to: Cut];

/** A value's text, or that from `start` to `end`, divided where the survey's steps ended. */
export function stretchesOf(node: JsonNode, start = node.start, end = node.end): Stretch[] {
  const inside = node.index?.cuts.filter(({ at }) => at > start && at < end) ?? [];
  const edge = (at: number): Cut => ({ at, inString: false });
  return [...inside, edge(end)].map((to, turn) => [inside[turn - 1] ?? edge(start), to]);
}

/** A stretch's text, with the quotes that make it whole tokens. */
export function tokensIn(text: string, [from, to]: Stretch): string {
  return `${from.inString ? '"' : ''}${text.slice(from.at, to.at)}${to.inString ? '"' : ''}`;
}

/** Takes those quotes off again. */
export function fromTokens(tokens: string, [from, to]: Stretch): string {
  return tokens.slice(Number(from.inString), tokens.length - Number(to.inString));
}

/** Hands over a string's content in pieces, none of which ends inside a character. */
export function* readString(node: JsonNode, take: (piece: string) => void): Steps {
  for (const stretch of stretchesOf(node)) {
    take(JSON.parse(tokensIn(node.text, stretch)) as string);
    yield;
  }
}

/** A string's content, or any other value's JSON. */
export function* contentOf(node: JsonNode): Steps<string> {
  if (node.type !== 'string') return node.raw;
  let content = '';
  yield* readString(node, (piece) => (content += piece));
  return content;
}
