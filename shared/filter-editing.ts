// Help with writing a filter: what could come next, and the time range that the overview selects.
import { FIELDS, parseTime, quoteValue } from './filter.ts';

const MOST_SUGGESTIONS = 30;
const LAST_TERM = new RegExp(String.raw`(?<=^|\s)-?(?:(${Object.keys(FIELDS).join('|')})"?)?([^\s"]*)$`, 'i');
/** Phrases are matched too, so that what is inside one is left alone. */
const TIME_TERM = /"(?:\\.|[^"\\])*"|(?<=^|\s)time([<>])(\S*)\s*/gi;

export interface Suggestion {
  label: string;
  meaning: string;
  /** Takes the place of all that was typed. */
  completed: string;
}

/** `typed` is the query up to the caret. */
export function suggest(typed: string, names: { methods: string[]; tools: string[] }): Suggestion[] {
  const term = LAST_TERM.exec(typed);
  if (!term) return [];
  const before = typed.slice(0, term.index) + (term[0].startsWith('-') ? '-' : '');
  const inPhrase = before.replace(/\\./g, '').split('"').length % 2 === 0;
  if (inPhrase) return [];
  const [name, start] = [term[1]?.toLowerCase(), (term[2] ?? '').toLowerCase()];
  const field = name === undefined ? undefined : FIELDS[name];
  if (!field) {
    return Object.entries(FIELDS)
      .filter(([label]) => label.startsWith(start))
      .map(([label, { meaning }]) => ({ label, meaning, completed: before + label }));
  }
  const recorded = name === 'method:' ? names.methods : name === 'tool:' ? names.tools : undefined;
  return (recorded ?? field.values)
    .filter(
      (value) => value.toLowerCase() !== start && value.toLowerCase()[recorded ? 'includes' : 'startsWith'](start),
    )
    .slice(0, MOST_SUGGESTIONS)
    .map((label) => ({
      label,
      meaning: field.meaning,
      completed: `${before}${name}${recorded ? quoteValue(label) : label} `,
    }));
}

/** In milliseconds from the start of the capture. */
export interface TimeRange {
  from?: number;
  to?: number;
}

export function timeRangeOf(query: string): TimeRange {
  const range: TimeRange = {};
  for (const [, sign, value = ''] of query.matchAll(TIME_TERM))
    if (sign) range[sign === '>' ? 'from' : 'to'] = parseTime(value, 's');
  return range;
}

export function withTimeRange(query: string, { from, to }: TimeRange): string {
  return [
    query.replace(TIME_TERM, (term, sign) => (sign ? '' : term)).trim(),
    from !== undefined && `time>${Math.floor(from) / 1000}`,
    to !== undefined && `time<${Math.ceil(to) / 1000}`,
  ]
    .filter(Boolean)
    .join(' ');
}
