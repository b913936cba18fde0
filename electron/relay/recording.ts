// A capture read as what a server was asked and how it answered. Bodies stay on disk until they are wanted.
import type { EntryHead } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import { canonicalJson } from '../../shared/json-paths.ts';
import { JsonNode, jsonObject, tryParseJson } from '../../shared/json.ts';
import { Capture } from '../capture/capture.ts';
import { headOf } from '../capture/rows.ts';

/** What differs from client to client, or from round to round of one request. */
const INCIDENTAL = new Set(['_meta', 'inputResponses', 'requestState']);
const HANDSHAKES = new Set(['initialize', 'server/discover']);
const ABOUT_THE_CONNECTION = new Set([...HANDSHAKES, 'ping', 'logging/setLevel', 'subscriptions/listen']);
const NOT_REPLAYED = new Set(['notifications/cancelled', 'notifications/subscriptions/acknowledged']);

/** An entry of the capture, and how many milliseconds after its request it came. */
export interface Cue {
  position: number;
  delay: number;
}

export interface Question {
  method: string;
  /** Without what is incidental. */
  params: JsonNode;
  /** Equal for requests that ask the same. */
  key: string;
}

export interface Exchange extends Question {
  /** The position of its request. */
  position: number;
  reply: Cue;
  during: Cue[];
  /** Notifications between its reply and the next request. */
  after: Cue[];
}

interface Open extends Omit<Exchange, 'reply'> {
  time: number;
  progressToken: string | undefined;
}

export function questionOf(method: string, params: JsonNode | undefined): Question {
  const essential = [...(params?.members ?? [])].filter(
    ([name, value]) =>
      !INCIDENTAL.has(name) && !(name === 'arguments' && ['{}', 'null'].includes(canonicalJson(value))),
  );
  const kept = JsonNode.of(jsonObject(essential.map(([name, value]) => [name, value.raw])));
  return { method, params: kept, key: `${method} ${canonicalJson(kept)}` };
}

export function isListing(method: string): boolean {
  return method.endsWith('/list');
}

/** Undefined for a line that was damaged. */
function messageIn(line: string): JsonNode | undefined {
  return tryParseJson(line) === undefined ? undefined : JsonNode.of(line).get('message');
}

export function readableHead(line: string): Partial<EntryHead> {
  try {
    return headOf(line);
  } catch {
    return {};
  }
}

export class Recording {
  /** In the order asked. A request that got no reply is left out. */
  readonly exchanges: Exchange[] = [];
  /** The result of the first handshake that succeeded. */
  handshake: JsonNode | undefined;
  private readonly open = new Map<number | undefined, Open>();
  private newest: Open | undefined;

  private constructor(readonly capture: Capture) {
    for (const { position, line } of capture.lines()) this.take(position, line);
    this.exchanges.sort((a, b) => a.position - b.position);
  }

  static async open(path: string): Promise<Recording> {
    return new Recording(await Capture.open(path));
  }

  message(position: number): JsonNode {
    const message = messageIn(this.capture.line(position));
    if (!message) throw new Failure('storage', `Entry ${position + 1} of the capture is damaged.`);
    return message;
  }

  private take(position: number, line: string): void {
    const { n, t = 0, kind, dir, re, method = '', note } = readableHead(line);
    if (note === 'duplicate' || note === 'app') return;
    if (kind === 'request' && dir === 'out') this.takeRequest(n, t, position, messageIn(line));
    else if (kind === 'event' && re !== undefined) this.open.delete(re);
    else if (kind === 'response' && dir === 'in') this.takeReply(re, t, position, line);
    else if (kind === 'notification' && dir === 'in' && !NOT_REPLAYED.has(method)) {
      const owner = method === 'notifications/progress' ? this.awaitingProgress(line) : this.newest;
      const isOpen = owner !== undefined && [...this.open.values()].includes(owner);
      owner?.[isOpen ? 'during' : 'after'].push({ position, delay: t - owner.time });
    }
  }

  private awaitingProgress(line: string): Open | undefined {
    const token = messageIn(line)?.get('params', 'progressToken')?.raw;
    return token === undefined ? undefined : [...this.open.values()].find((open) => open.progressToken === token);
  }

  private takeRequest(n: number | undefined, time: number, position: number, message: JsonNode | undefined): void {
    const method = message?.get('method')?.string;
    if (method === undefined || (ABOUT_THE_CONNECTION.has(method) && !HANDSHAKES.has(method))) return;
    const params = message?.get('params');
    const progressToken = params?.get('_meta', 'progressToken')?.raw;
    this.newest = { ...questionOf(method, params), position, time, progressToken, during: [], after: [] };
    this.open.set(n, this.newest);
  }

  private takeReply(re: number | undefined, time: number, position: number, line: string): void {
    const request = this.open.get(re);
    if (!request) return;
    this.open.delete(re);
    if (HANDSHAKES.has(request.method)) {
      const result = messageIn(line)?.get('result');
      if (result?.get('capabilities')) this.handshake ??= result;
      return;
    }
    // Only the last round holds the answer, and no other input could lead to another.
    if (line.includes('"input_required"') && messageIn(line)?.get('result', 'resultType')?.string === 'input_required')
      return;
    this.exchanges.push({ ...request, reply: { position, delay: time - request.time } });
  }
}
