// What a connection reports, and how a capture stores it. docs/traffic.md describes the file.
import type { Failure } from './failure.ts';
import type { JsonNode } from './json.ts';
import type { Steps } from './steps.ts';

export const CAPTURE_FORMAT = 1;
export const ENTRY_KINDS = [
  'request',
  'response',
  'notification',
  'stderr',
  'stdout',
  'http',
  'http-response',
  'event',
] as const;

export type EntryKind = (typeof ENTRY_KINDS)[number];
export type Direction = 'in' | 'out';
export type Level = 'warning' | 'error';
export type RpcId = string | number;
export type HeaderList = [name: string, value: string][];

/** `name` is in lower case. */
export function headerIn(headers: HeaderList, name: string): string | undefined {
  return headers.find(([candidate]) => candidate.toLowerCase() === name)?.[1];
}

/** Any field may be absent or of the wrong type: servers are not trusted to follow JSON-RPC. */
export interface RpcMessage {
  id?: unknown;
  method?: unknown;
  params?: unknown;
  result?: unknown;
  error?: unknown;
}

/** Stands for the fields of a text that the user sends although it is no message. */
export const MALFORMED = { id: 'raw', method: 'The raw text' };

export interface WireMessage {
  dir: Direction;
  text: string;
  value: RpcMessage;
  /** The entry of the HTTP request that carried it. */
  via?: number;
  eventId?: string;
  /** `app` marks a message between Porthole and an MCP App's page, which the server never sees. */
  note?: 'replayed' | 'duplicate' | 'batched' | 'app';
}

export interface EventReport {
  kind: 'event';
  title: string;
  text: string;
  /** A command line that goes before the text. It comes as words, so that a secret can be masked by its place. */
  command?: string[];
  level?: Level;
  /** One of our requests that this event ends without a reply. */
  ends?: RpcId;
  /** One of our requests that it belongs under. */
  during?: RpcId;
  via?: number;
  /** The names of secrets that it tells of having leaked. */
  leak?: string[];
  /** With `observedAt`: the secrets that it gave away, and in what. */
  gaveAway?: GivenAway;
  /** A sandbox saw the server do it at this `performance.now()`. The title may then hold the server's words, and the first line is the summary. */
  observedAt?: number;
  /** A hook in the server told of it at this `performance.now()`. The title then holds the server's words. */
  hookedAt?: number;
  /** What follows is folded into this event's row, until another event gives its number as `closesFold`. */
  opensFold?: true;
  closesFold?: number;
}

/** The `method` of a stored event that opens a fold. */
export const FOLD = 'reload';

/** The `note` of a stored event that a sandbox observed. */
export const OBSERVED = 'sandbox';
/** That of an event that a hook in the server told of. */
export const HOOKED = 'hook';
/** That of lines of stderr that are one stack trace. */
export const TRACE = 'trace';

/** A known secret, found in some text. */
export interface Sighting {
  variable: string;
  decoy: boolean;
  encoding: string;
  /** It was sent in a call, so a reply may repeat it. A log may not. */
  isEcho?: boolean;
}

export interface GivenAway {
  secrets: Sighting[];
  where: string;
}

/** A secret that a server sent back or logged. */
export interface Leak extends Sighting {
  isLogged: boolean;
  where: string;
  entry: number;
  /** The line or message that held it, masked. */
  text?: string;
}

export type Report =
  | EventReport
  | {
      kind: 'stderr';
      text: string;
      /** The line is too long to hold, and goes on in the next report. */ continues?: boolean;
      /** The lines are one stack trace, first read at this `performance.now()`. */
      trace?: { began: number; during?: RpcId };
    }
  | { kind: 'stdout'; text: string }
  | { kind: 'http'; method: string; url: string; headers: HeaderList; body?: string; oauth?: true }
  | {
      kind: 'http-response';
      re: number;
      status: number;
      headers: HeaderList;
      body?: string;
      level?: Level;
      oauth?: true;
    }
  /** No entry: it makes secrets known before the entry that holds them. */
  | { kind: 'secrets'; secrets: { name: string; value: string; role?: 'quiet' }[] };

/** Where transports and the peer tell what happened. Both calls return the new entry's number. */
export interface Timeline {
  message(message: WireMessage): number;
  report(report: Report): number;
  /** Does the slow part of recording a long incoming message, which must be the next message. */
  prepare?(message: JsonNode, value: RpcMessage): Steps;
  /** Why no more can be kept, once that is so. Readers then stop, rather than drop what they read. */
  refusal?(): Failure | undefined;
}

/** The titles of the events that end a connection, and of those that begin the next. */
export const CONNECTION_ENDS =
  /^(disconnected|detached|connection (lost|failed)|session expired|connecting cancelled)$/;
export const CONNECTION_BEGINS = /^(process started|resuming session)$/;

/** The event between two launches of a server that exited before it answered. */
export const STARTING_AGAIN = 'starting again';

export function noteEvent(
  timeline: Timeline,
  title: string,
  text: string,
  more?: Pick<EventReport, 'level' | 'ends' | 'during' | 'via' | 'command'>,
): void {
  timeline.report({ kind: 'event', title, text, ...more });
}

export function warn(timeline: Timeline, title: string, text: string): void {
  noteEvent(timeline, title, text, { level: 'warning' });
}

export interface CaptureHeader {
  porthole: 'capture';
  format: number;
  name: string;
  startedAt: string;
  /** The process that began it. */
  pid?: number;
}

/** The fields of a stored entry that come before its body, in the order written. */
export interface EntryHead {
  n: number;
  t: number;
  kind: EntryKind;
  dir?: Direction;
  re?: number;
  under?: number;
  level?: Level;
  leak?: string[];
  /** It is of an audit's own run of the server, which may go on beside a connection. */
  by?: 'audit';
  /** Its name in a script that has several. */
  server?: string;
  method?: string;
  tool?: string;
  via?: number;
  size?: number;
  summary?: string;
  eventId?: string;
  note?: string;
  title?: string;
}

/** Matches where a stored entry's head ends and its body begins. */
export const BODY_KEY = /, ?"(message|text|exchange)": ?/;

export interface HttpHalf {
  method?: string;
  url?: string;
  status?: number;
  headers: HeaderList;
  body?: string;
  /** Part of an OAuth flow rather than of MCP. */
  oauth?: true;
}

export const MASKED = /\[masked:([\w.-]+)\]/g;
/** Those that stand for no secret, but for a name that an audience is not to see. */
export const MASKED_NAME = /\[masked:(?:(?:hidden|path)(?:\.\d+)?|home|user)\]/g;

export function placeholderFor(name: string): string {
  return `[masked:${name.replace(/[^\w.-]/g, '_') || 'secret'}]`;
}
