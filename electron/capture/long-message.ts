// Masks a long incoming message one stretch at a time, so that other work can go in between.
import type { Sighting } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import { fromTokens, type Stretch, stretchesOf, surveyJson, tokensIn } from '../../shared/json-survey.ts';
import { type JsonNode, mapTokens } from '../../shared/json.ts';
import type { Steps } from '../../shared/steps.ts';
import type { Masker } from '../secrets/masker.ts';
import type { Span } from '../secrets/pieces.ts';
import type { Placeholders } from '../secrets/placeholders.ts';
import type { StreamMasker } from '../secrets/stream-masker.ts';

/** Characters that are searched in one step. */
const WINDOW = 2 ** 18;
/** How much on each side is searched with them, so that a secret across the edge is seen whole. */
const OVERLAP = 8192;
const MARK = '[masked:';
const UNFINISHED_PLACEHOLDER = /\[[\w:.-]*$/;

export interface Maskers {
  masker: Masker;
  stream: StreamMasker;
  /** Absent for a message whose placeholders are not remembered. */
  placeholders: Placeholders | undefined;
}

interface Part {
  stretch: Stretch;
  spans: Span[];
}

const moved = (spans: Span[], by: number): Span[] =>
  spans.map((span) => ({ ...span, start: span.start + by, end: span.end + by }));

function* secretsIn(text: string, masker: Masker): Steps<Span[]> {
  const spans: Span[] = [];
  for (let from = 0; from < text.length; from += WINDOW) {
    const [offset, to] = [Math.max(0, from - OVERLAP), from + WINDOW];
    for (const span of moved(masker.find(text.slice(offset, to + OVERLAP)) ?? [], offset))
      if (span.end > from && span.start < to) spans.push(span);
    yield;
  }
  return masker.settle(text, spans);
}

/** The message's stretches with their secrets. Two become one where a cut would divide a secret or a placeholder. */
function partsOf(message: JsonNode, secrets: Span[]): Part[] {
  const { text } = message;
  const parts: Part[] = [];
  let next = 0;
  for (const [from, to] of stretchesOf(message, 0, text.length)) {
    let part = parts.at(-1);
    const dividesSecret = (part?.spans.at(-1)?.end ?? 0) > from.at;
    const mayDividePlaceholder = from.inString && UNFINISHED_PLACEHOLDER.test(text.slice(from.at - 200, from.at));
    if (part && (dividesSecret || mayDividePlaceholder)) part.stretch[1] = to;
    else parts.push((part = { stretch: [from, to], spans: [] }));
    for (let span; (span = secrets[next]) && span.start < to.at; next++) part.spans.push(span);
  }
  return parts;
}

function tokensOf(json: string): string[] {
  const tokens: string[] = [];
  mapTokens(json, (token) => (tokens.push(token), ''));
  return tokens;
}

/** Masking replaces token by token, so the two lists match. */
function notePlaceholders(real: string, masked: string, placeholders: Placeholders): void {
  const originals = tokensOf(real);
  for (const [index, token] of tokensOf(masked).entries()) placeholders.note('in', originals[index] ?? token, token);
}

/** Takes a surveyed message, and gives a surveyed one. */
export function* maskLongMessage(message: JsonNode, maskers: Maskers, seen: Sighting[]): Steps<JsonNode> {
  const { masker, stream, placeholders } = maskers;
  const parts = partsOf(message, yield* secretsIn(message.text, masker));
  let text = '';
  let changed = false;
  for (const part of parts) {
    const [from, to] = part.stretch;
    const real = tokensIn(message.text, part.stretch);
    const spans = moved(part.spans, Number(from.inString) - from.at);
    let masked = masker.replaceInJson(real, spans, seen);
    // The stream sees both ends, for a secret that began in the message before or goes on in the next.
    if (part === parts[0]) masked = stream.maskMessage(masked, undefined, seen);
    if (part === parts.at(-1)) stream.maskMessage(real, undefined, []);
    const piece = masked === real ? message.text.slice(from.at, to.at) : fromTokens(masked, part.stretch);
    if (placeholders && piece.includes(MARK)) notePlaceholders(real, masked, placeholders);
    changed ||= masked !== real;
    text += piece;
    yield;
  }
  const surveyed = changed ? yield* surveyJson(text, Infinity) : message;
  if (!surveyed) throw new Failure('internal', 'Masking has damaged a message.');
  return surveyed;
}
