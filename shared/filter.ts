// The filter language of Traffic and `porthole log`.
import type { Direction, EntryKind, Level } from './entries.ts';
import { Failure, messageOf } from './failure.ts';
import { escapeRegExp, spellingsPattern } from './spellings.ts';

export const GROUPS = ['messages', 'http', 'stderr', 'events'] as const;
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

/** What the index knows of a row without reading it. */
export interface RowFacts {
  kind: EntryKind;
  dir: Direction | undefined;
  level: Level | undefined;
  leaks: boolean;
  pending: boolean;
  took: number | undefined;
}

/** A test that needs an entry's text: either its head, or all that follows. */
export interface Pattern {
  part: 'head' | 'body';
  expression: RegExp;
}

export type Term = { negated: boolean } & ({ pattern: Pattern } | { holds: (row: RowFacts) => boolean });

// A scan reports the patterns that matched as the bits of one integer.
const MOST_TERMS = 30;
const TOKEN =
  /(-?)(?:(method:|tool:|kind:|dir:|is:|took>)("[^"]*"?|\S*)|\/((?:\\.|[^\\/])+)\/(i?)(?!\S)|"([^"]*)"(?!\S)|(\S+))/g;

function refuse(message: string): never {
  throw new Failure('options', message);
}

function choose<Choice>(field: string, value: string, choices: Record<string, Choice>): Choice {
  const choice = Object.entries(choices).find(([name]) => name === value.toLowerCase());
  return choice?.[1] ?? refuse(`${field} takes one of ${Object.keys(choices).join(', ')}.`);
}

function factTest(field: string, value: string): (row: RowFacts) => boolean {
  if (field === 'kind:') {
    const kinds = choose<EntryKind[]>(field, value, {
      message: ['request', 'response', 'notification'],
      request: ['request'],
      notification: ['notification'],
      stderr: ['stderr'],
      stdout: ['stdout'],
      http: ['http', 'http-response'],
      event: ['event'],
    });
    return (row) => kinds.includes(row.kind);
  }
  if (field === 'dir:') {
    const direction = choose<Direction>(field, value, { in: 'in', out: 'out' });
    return (row) => row.dir === direction;
  }
  if (field === 'is:') {
    return choose<(row: RowFacts) => boolean>(field, value, {
      error: (row) => row.level === 'error',
      warning: (row) => row.level === 'warning',
      pending: (row) => row.pending,
      leak: (row) => row.leaks,
    });
  }
  const [, amount, unit] =
    /^(\d+(?:\.\d+)?)(ms|s)?$/.exec(value) ?? refuse('took> takes a time, such as took>250ms or took>2s.');
  const limit = Number(amount) * (unit === 's' ? 1000 : 1);
  return (row) => row.took !== undefined && row.took > limit;
}

function userExpression(source: string, flags: string | undefined): RegExp {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    return refuse(`${messageOf(error)}. Put it in quotes to search for it as text.`);
  }
}

export function parseFilter(query: string): Term[] {
  const terms = Array.from(
    query.matchAll(TOKEN),
    ([, minus, field, quoted = '', source, flags, phrase, word]): Term => {
      const negated = minus === '-';
      const value = quoted.replace(/^"|"$/g, '');
      if (field === 'method:' || field === 'tool:') {
        const expression = new RegExp(
          `"${field.slice(0, -1)}":"[^"]*${escapeRegExp(JSON.stringify(value).slice(1, -1))}`,
          'i',
        );
        return { negated, pattern: { part: 'head', expression } };
      }
      if (field) return { negated, holds: factTest(field, value) };
      const expression = source
        ? userExpression(source, flags)
        : new RegExp(spellingsPattern(phrase ?? word ?? ''), 'i');
      return { negated, pattern: { part: 'body', expression } };
    },
  );
  return terms.length > MOST_TERMS ? refuse(`A filter takes at most ${MOST_TERMS} terms.`) : terms;
}
