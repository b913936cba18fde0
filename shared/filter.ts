// The filter language of Traffic and `porthole log`.
import { LOG_LEVELS } from './defaults.ts';
import { type Direction, type EntryKind, type Level, OBSERVED } from './entries.ts';
import { Failure, messageOf } from './failure.ts';
import { parseSize } from './limits.ts';
import { escapeRegExp } from './spellings.ts';

/** `reloads` stands for the steps of each reload, which are otherwise folded into its row. */
export const GROUPS = ['messages', 'http', 'stderr', 'events', 'reloads'] as const;
export type Group = (typeof GROUPS)[number];

export const GROUP_OF_KIND: Record<EntryKind, Group> = {
  request: 'messages',
  response: 'messages',
  notification: 'messages',
  stdout: 'messages',
  stderr: 'stderr',
  http: 'http',
  'http-response': 'http',
  event: 'events',
};

export interface Names {
  server?: string;
  method: string | undefined;
  tool: string | undefined;
}

/** What the index knows of a row without reading it. */
export interface RowFacts extends Names {
  number: number;
  time: number;
  kind: EntryKind;
  dir: Direction | undefined;
  level: Level | undefined;
  leaks: boolean;
  pending: boolean;
  took: number | undefined;
  /** Of the message or its reply, whichever is larger. */
  size: number | undefined;
}

/** A test that needs an entry's text. */
export type Pattern =
  | { type: 'text'; text: string }
  | { type: 'expression'; expression: RegExp }
  /** `clue` is an ASCII expression that is found in any line with such a field. */
  | { type: 'field'; paths: string[][]; value: RegExp; clue: string };

type Holds = (row: RowFacts, pins: ReadonlySet<number>) => boolean;
/** A term that asks for a `group` by name shows it even where it is switched off. */
type Test<Check> = ({ pattern: Pattern } | { holds: Check }) & { group?: Group };
export type Term = Test<(row: RowFacts) => boolean> & { negated: boolean };

interface Field {
  meaning: string;
  /** Its values, or examples of them. */
  values: readonly string[];
  /** `exact` tells that the value was in quotes. Gives nothing for a value that it does not take. */
  parse: (value: string, exact: boolean) => Test<Holds> | undefined;
}

// A scan reports the patterns that matched as the bits of one integer.
const MOST_TERMS = 30;

function choice(meaning: string, tests: Record<string, Test<Holds>>): Field {
  const byName = new Map(Object.entries(tests));
  return { meaning, values: [...byName.keys()], parse: (value) => byName.get(value.toLowerCase()) };
}

function ofKind(...kinds: [EntryKind, ...EntryKind[]]): Test<Holds> {
  return { holds: (row) => kinds.includes(row.kind), group: GROUP_OF_KIND[kinds[0]] };
}

function named(name: keyof Names): Field {
  const parse: Field['parse'] = (value, exact) => {
    const part = new RegExp(escapeRegExp(value), 'i');
    return { holds: ({ [name]: held }) => held !== undefined && (exact ? held === value : part.test(held)) };
  };
  return { meaning: `part of the ${name}'s name`, values: [], parse };
}

/** Tests a field of the stored entry. `source` is an expression for its whole value. */
function stored(paths: string[][], source: string, flags = ''): { pattern: Pattern } {
  const plain = /^(?:[\w-]|\\d)+$/.test(source);
  const clue = `"(?:${paths.map((path) => path.at(-1)).join('|')})"${plain ? `\\s*:\\s*"?${source}\\b` : ''}`;
  return {
    pattern: { type: 'field', paths, value: new RegExp(`^${source}$`, flags), clue: clue.replace(/-\\b$/, '-') },
  };
}

export function parseTime(text: string, bareUnit: string): number | undefined {
  const [, amount, unit = bareUnit] = /^(\d+(?:\.\d+)?)(ms|s|m)?$/i.exec(text) ?? [];
  return amount === undefined ? undefined : Number(amount) * ({ s: 1000, m: 60_000 }[unit.toLowerCase()] ?? 1);
}

function bounds(
  name: 'took' | 'size' | 'time',
  meaning: string,
  values: string[],
  parseAmount: (text: string) => number | undefined,
): Record<string, Field> {
  const bound = (word: string, sign: number): Field => ({
    meaning: `${meaning} ${word} than`,
    values,
    parse(value) {
      const limit = parseAmount(value);
      return limit === undefined ? undefined : { holds: (row) => ((row[name] ?? limit) - limit) * sign > 0 };
    },
  });
  return { [`${name}>`]: bound('more', 1), [`${name}<`]: bound('less', -1) };
}

const IS_ERROR: Test<Holds> = { holds: (row) => row.level === 'error' };
const IS_WARNING: Test<Holds> = { holds: (row) => row.level === 'warning' };
const IS_PENDING: Test<Holds> = { holds: (row) => row.pending };
const OUTCOME = choice('', {
  ok: { holds: (row) => row.took !== undefined && row.level === undefined },
  error: IS_ERROR,
  pending: IS_PENDING,
});

export const FIELDS: Record<string, Field> = {
  'method:': named('method'),
  'tool:': named('tool'),
  'server:': named('server'),
  'is:': choice('in this state', {
    error: IS_ERROR,
    warning: IS_WARNING,
    pending: IS_PENDING,
    leak: { holds: (row) => row.leaks, group: 'http' },
    pinned: { holds: (row, pins) => pins.has(row.number) },
  }),
  'kind:': choice('this kind of entry', {
    message: ofKind('request', 'response', 'notification'),
    request: ofKind('request'),
    notification: ofKind('notification'),
    response: {
      holds: (row) => row.kind === 'response' || (row.kind === 'request' && !row.pending),
      group: 'messages',
    },
    stderr: ofKind('stderr'),
    stdout: ofKind('stdout'),
    http: ofKind('http', 'http-response'),
    event: ofKind('event'),
    sandbox: { ...stored([['note']], OBSERVED), group: 'events' },
  }),
  'dir:': choice('received or sent', {
    in: { holds: (row) => row.dir === 'in' },
    out: { holds: (row) => row.dir === 'out' },
  }),
  'id:': {
    meaning: 'this JSON-RPC id',
    values: [],
    parse: (value) => stored([['message', 'id']], escapeRegExp(value)),
  },
  'status:': {
    meaning: 'outcome, HTTP status or error code',
    values: [...OUTCOME.values, '404', '5xx', '-32602'],
    parse(value, exact) {
      if (!/^-?\d[\dx]*$/i.test(value)) return OUTCOME.parse(value, exact);
      const paths = [
        ['exchange', 'status'],
        ['message', 'error', 'code'],
      ];
      return { ...stored(paths, value.replace(/x/gi, '\\d')), group: 'http' };
    },
  },
  'level:': choice('this log level', {
    ...Object.fromEntries(LOG_LEVELS.map((level) => [level, stored([['message', 'params', 'level']], level, 'i')])),
    warning: IS_WARNING,
    error: IS_ERROR,
  }),
  ...bounds('took', 'took', ['100ms', '1s'], (text) => parseTime(text, 'ms')),
  ...bounds('size', 'size', ['10kB', '1MB'], parseSize),
  ...bounds('time', 'seconds from the start,', ['1.5', '2m'], (text) => parseTime(text, 's')),
};

const TOKEN = new RegExp(
  String.raw`(-?)(?:(${Object.keys(FIELDS).join('|')})("(?:\\.|[^"\\])*"?|\S*)|/((?:\\.|[^\\/])+)/([isu]*)(?!\S)|"((?:\\.|[^"\\])*)"(?!\S)|(\S+))`,
  'gi',
);

function refuse(message: string): never {
  throw new Failure('input', message);
}

function userExpression(source: string, flags: string | undefined): RegExp {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    return refuse(`${messageOf(error)}. Put it in quotes to search for it as text.`);
  }
}

const unescape = (quoted: string): string => quoted.replace(/\\(["\\])/g, '$1');

export function quoteValue(value: string): string {
  return `"${value.replace(/["\\]/g, '\\$&')}"`;
}

function fieldTest(name: string, typed: string): Test<Holds> {
  const { values = [], parse } = FIELDS[name] ?? {};
  const exact = typed.startsWith('"');
  const value = exact ? unescape(typed.slice(1).replace(/"$/, '')) : typed;
  const test = value === '' ? undefined : parse?.(value, exact);
  return test ?? refuse(`${name} takes a value${values.length > 0 ? ` such as ${values.join(', ')}` : ''}.`);
}

/** `pins` are the numbers of the pinned entries. */
export function parseFilter(query: string, pins: ReadonlySet<number> = new Set()): Term[] {
  // A word processor or a chat curls the quotes around a phrase.
  const tokens = query.replace(/(?<=^|[\s:-])“([^“”]*)”(?!\S)/g, '"$1"').matchAll(TOKEN);
  const terms = Array.from(tokens, ([, minus, field, typed = '', source, flags, phrase, word]): Term => {
    const negated = minus === '-';
    if (source) return { negated, pattern: { type: 'expression', expression: userExpression(source, flags) } };
    if (!field) return { negated, pattern: { type: 'text', text: word ?? unescape(phrase ?? '') } };
    const test = fieldTest(field.toLowerCase(), typed);
    return 'holds' in test ? { ...test, negated, holds: (row) => test.holds(row, pins) } : { ...test, negated };
  });
  return terms.length > MOST_TERMS ? refuse(`A filter takes at most ${MOST_TERMS} terms.`) : terms;
}
