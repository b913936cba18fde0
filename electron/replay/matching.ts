// Finds the recorded exchange that answers a request, or the one that comes nearest.
import { clip, oneLine } from '../../shared/format.ts';
import { type Difference, differences } from '../../shared/json-paths.ts';
import { compactJson } from '../../shared/json.ts';
import { type Question } from '../../shared/capture/question.ts';
import { type Exchange, isListing } from '../capture/recording.ts';
import { fitsPlaceholders, MaskedRequests } from './masked-requests.ts';

const MOST_NAMED = 5;

function realDifferences(recorded: Question, asked: Question): Difference[] {
  return [...differences(recorded.params, asked.params)].filter(
    ({ before, after }) => !fitsPlaceholders(before, after),
  );
}

function subjectOf({ params }: Question): string | undefined {
  return (params.get('name') ?? params.get('uri'))?.string;
}

export function describeQuestion(question: Question): string {
  const subject = subjectOf(question);
  const rest = subject === undefined ? question.params : question.params.get('arguments');
  const details = rest && rest.members.size > 0 && compactJson(rest.raw);
  return oneLine(clip([question.method, subject, details].filter(Boolean).join(' '), 300));
}

/** The share of adjacent pairs of characters that only one of the texts has. */
function unlikeness(a: string, b: string): number {
  const pairs = (text: string): Set<string> =>
    new Set(Array.from({ length: Math.min(text.length, 400) }, (_, at) => text.slice(at, at + 2)));
  const [first, second] = [pairs(a), pairs(b)];
  return 1 - (2 * [...first].filter((pair) => second.has(pair)).length) / (first.size + second.size || 1);
}

function distance(recorded: Question, asked: Question): number {
  return (
    (recorded.method === asked.method ? 0 : 1e6 + 1e5 * unlikeness(recorded.method, asked.method)) +
    1e4 * unlikeness(subjectOf(recorded) ?? '', subjectOf(asked) ?? '') +
    Math.min(100, realDifferences(recorded, asked).length) +
    unlikeness(recorded.key, asked.key)
  );
}

/** One client's way through a recording. */
export class Matcher {
  private readonly byKey = new Map<string, Exchange[]>();
  private readonly masked: MaskedRequests;
  private readonly uses = new Map<string, number>();
  /** The position of the last call that was answered. */
  private reached = -1;

  constructor(private readonly exchanges: Exchange[]) {
    for (const exchange of exchanges) {
      const alike = this.byKey.get(exchange.key) ?? [];
      this.byKey.set(exchange.key, alike);
      alike.push(exchange);
    }
    this.masked = new MaskedRequests(exchanges);
  }

  /** A request that was recorded several times gets its answers in order, and then the last one again. */
  take(asked: Question): Exchange | undefined {
    const alike = this.byKey.get(asked.key) ?? this.masked.matching(asked);
    const [first] = alike;
    if (!first) return undefined;
    if (isListing(asked.method)) return this.currentListing(alike) ?? first;
    const used = this.uses.get(first.key) ?? 0;
    this.uses.set(first.key, used + 1);
    const exchange = alike[Math.min(used, alike.length - 1)] ?? first;
    if (exchange.method === 'tools/call') this.reached = exchange.position;
    return exchange;
  }

  /** Repeats no value of the request, which may hold a secret that the recording knows nothing of. */
  explainMiss(asked: Question): string {
    let nearest: { exchange: Exchange; distance: number } | undefined;
    for (const [exchange] of this.byKey.values()) {
      const far = exchange ? distance(exchange, asked) : Infinity;
      if (exchange && far < (nearest?.distance ?? Infinity)) nearest = { exchange, distance: far };
    }
    const missing = `This ${clip(asked.method, 80)} request was not recorded.`;
    if (!nearest) return `${missing} The recording has no answered request.`;
    const { exchange } = nearest;
    const paths = exchange.method === asked.method ? realDifferences(exchange, asked).map(({ path }) => path) : [];
    const where = clip(paths.slice(0, MOST_NAMED).join(', '), 300) + (paths.length > MOST_NAMED ? ' and more' : '');
    return `${missing} The nearest is ${describeQuestion(exchange)}${where && `, which differs in ${where}`}.`;
  }

  /** Clients list as often as they like, so a list stays as it was until the next recorded call. */
  private currentListing(alike: Exchange[]): Exchange | undefined {
    const next = this.exchanges.find(({ method, position }) => method === 'tools/call' && position > this.reached);
    return alike.findLast(({ position }) => position < (next?.position ?? Infinity));
  }
}
