import type { Debugger } from '../../shared/debugging.ts';
import type { RpcId, RpcMessage, Timeline } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import { formatSize } from '../../shared/format.ts';
import { lazyValue, surveyJson } from '../../shared/json-survey.ts';
import { isRecord, JsonNode, LONG_JSON, nestsDeeperThan, tryParseJson } from '../../shared/json.ts';
import { limits, tooDeep } from '../../shared/limits.ts';
import type { Steps } from '../../shared/steps.ts';
import type { PausedTime } from '../base/pausable-timeout.ts';

export interface Outgoing {
  text: string;
  /** The routing fields of `text`. */
  value: { id?: RpcId; method?: string };
  /** What the protocol wants mirrored in HTTP headers. One without a value is left out. */
  headers?: Record<string, string | undefined>;
  /** Aborts once the sender stops waiting for the reply. */
  abandoned?: AbortSignal;
  /** Whether it belongs to the modern era, which has no sessions and resumes nothing. */
  modern?: boolean;
}

export interface Incoming {
  text: string;
  value: RpcMessage;
  entry: number;
  batched?: boolean;
  /** The request whose POST this error answered, when the error itself names none. */
  answers?: RpcId;
  status?: number;
  /** Advice from the HTTP reply that carried it. */
  hint?: string;
}

export interface Receiver {
  received(message: Incoming): void;
  /** The reply to one request, or with no id to any, cannot arrive. */
  lost(id: RpcId | undefined, failure: Failure): void;
  /** The reply to a request cannot arrive until the user acts, or now can again. */
  held?(id: RpcId, held: boolean): void;
  /** Called once. No failure means that we closed it. */
  closed(failure: Failure | undefined): void;
}

/** Who cut a stream on purpose. */
export type Dropper = 'you' | 'the script';

export interface Transport {
  readonly kind: 'stdio' | 'streamableHttp' | 'sse';
  /** Grows while time limits should stand still. */
  readonly pausedTime?: PausedTime;
  /** While a debugger holds the server, its silence means nothing. */
  readonly debugger?: { holds: boolean; current: Debugger | undefined };
  start(receiver: Receiver, signal: AbortSignal): Promise<void>;
  /** Rejects when the message was not accepted, or its reply is lost. */
  send(message: Outgoing): Promise<void>;
  /** Told the revision that a legacy handshake agreed on. */
  useVersion?(version: string): void;
  /** Told once a legacy session is ready. */
  sessionOpened?(): void;
  /** Cuts event streams as a network fault would. */
  dropStreams?(by?: Dropper): void;
  /** Resolves once all that the server has printed so far is in the timeline. Its reply may overtake its stderr. */
  caughtUp?(): Promise<void>;
  close(): Promise<void>;
  /** Cuts short whatever closing waits for. */
  hurry?(): void;
}

/** Structured logs are JSON too, and often have an `id` or a `method`. */
function isMessage(value: unknown): value is RpcMessage {
  return isRecord(value) && ('jsonrpc' in value || ('id' in value && ('result' in value || 'error' in value)));
}

export function isId(value: unknown): value is RpcId {
  return typeof value === 'string' || typeof value === 'number';
}

export type ParsedMessage = Pick<Incoming, 'text' | 'value' | 'batched'>;

/** The message in a text, or those of a batch. Empty when the text is something else. */
export function parseMessages(text: string): ParsedMessage[] {
  // A failed parse throws, which is slow enough to matter in a flood of prose.
  if (text.charCodeAt(0) !== 0x7b && !/^\s*(\{|\[\s*\{)/.test(text)) return [];
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return [];
  }
  if (isMessage(value)) return [{ text, value }];
  if (!Array.isArray(value) || !value.every(isMessage)) return [];
  return JsonNode.of(text).items.map((item, index) => ({ text: item.raw, value: value[index] ?? {}, batched: true }));
}

/** Whether `parseInSteps` is the way to read a text. A timeline that cannot work in steps gets everything at once. */
export function takesSteps(timeline: Timeline, text: string): boolean {
  return text.length >= LONG_JSON && timeline.prepare !== undefined;
}

/** Makes one long message ready to record. A batch, or anything faulty, is left for `parseMessages`. */
export function* parseInSteps(timeline: Timeline, text: string): Steps<ParsedMessage | undefined> {
  const node = yield* surveyJson(text, limits.nesting);
  const value = node?.type === 'object' ? lazyValue(node) : undefined;
  if (!node || !isMessage(value) || !timeline.prepare) return undefined;
  yield* timeline.prepare(node, value);
  return { text, value };
}

function repliesTo(text: string): unknown {
  try {
    const message = JsonNode.of(text);
    const id = message.get('method') ? undefined : message.get('id');
    return id && !id.isContainer ? tryParseJson(id.raw) : undefined;
  } catch {
    return undefined;
  }
}

/** Parsing deep nesting takes a hundred times its size in memory, so such a message is kept as text, unread. */
export function refuseIfDeep(
  timeline: Timeline,
  text: string,
  via?: number,
): { failure: Failure; answers: RpcId | undefined } | undefined {
  if (!nestsDeeperThan(limits.nesting, text)) return undefined;
  timeline.report({ kind: 'event', title: 'unread message', text, via });
  timeline.report({
    kind: 'event',
    title: 'nested too deep',
    text: tooDeep('A message').message,
    level: 'warning',
    via,
  });
  const id = repliesTo(text);
  return { failure: tooDeep('The reply'), answers: isId(id) ? id : undefined };
}

export function tooLarge(limit: number): Failure {
  return new Failure('limit', `The server sent a message larger than the limit of ${formatSize(limit)}.`, {
    hint: 'Raise maxMessageSize if it is meant to be that large. Otherwise the server may never be ending the message.',
  });
}

export function refuseAfterClose(timeline: Timeline, message: Outgoing): Failure {
  timeline.report({
    kind: 'event',
    title: 'not sent',
    text: `The connection had closed: ${message.text}`,
    level: 'warning',
  });
  return new Failure('closed', 'The connection is closed.');
}
