// From options to an open session: picks the transport, negotiates, and falls back where the rules allow.
import { randomInt } from 'node:crypto';
import { noteEvent, STARTING_AGAIN, type Timeline, warn } from '../../shared/entries.ts';
import { asFailure, Failure, invalidOptions } from '../../shared/failure.ts';
import { formatDuration } from '../../shared/format.ts';
import type { CookieJars, HttpOptions, PeerOptions, StdioOptions } from '../../shared/options.ts';
import { isLegacy, MODERN_REVISION, NEWEST_LEGACY_REVISION } from '../../shared/revisions.ts';
import { unlessAborted, waitAtMost, withDeadline } from '../base/waiting.ts';
import type { Machine } from '../environment/machine.ts';
import type { Launcher } from '../process/launcher.ts';
import type { RequestPosition } from '../transports/http/resumable-stream.ts';
import type { StreamableHttpTransport } from '../transports/http/streamable-http-transport.ts';
import { StdioTransport } from '../transports/stdio/stdio-transport.ts';
import type { Transport } from '../transports/transport.ts';
import type { Answerer } from './client-side.ts';
import { Negotiation, type ServerDetails } from './negotiation.ts';
import { Peer } from './peer.ts';
import { Session } from './session.ts';

/** Many servers hold back the headers of a quiet stream. */
const STREAM_PATIENCE = 300;

export type Target = { stdio: StdioOptions } | { http: HttpOptions };

/** What is kept of a session in order to resume it. */
export type SavedSession = Omit<ServerDetails, 'negotiatedProtocolVersion'> & {
  negotiatedProtocolVersion?: string;
  lastEventId?: string;
  /** The requests that were in flight. */
  requests?: RequestPosition[];
};

/** What detection found last time at the same address. */
export interface Detected {
  kind: Transport['kind'];
  modern: boolean;
}

export interface Opening {
  options: PeerOptions;
  timeline: Timeline;
  machine: Machine;
  signal: AbortSignal;
  /** Starts a stdio server in place of the plain launcher. */
  launcher?: Launcher;
  /** Told of each transport as it is made, so that a start can be watched and hurried. */
  onTransport?: (transport: Transport) => void;
  answerer?: Answerer;
  remembered?: Detected;
  cookieJars?: CookieJars;
  /** Used when the target has a `knownSessionId`. */
  saved?: SavedSession;
  /** The peer that still waits for those requests. */
  earlier?: Peer;
}

/** A failed negotiation, with what it revealed. */
class FailedTrial {
  constructor(
    readonly failure: Failure,
    readonly negotiation: Negotiation,
  ) {}
}

function newPeer(transport: Transport, { timeline, options, answerer }: Opening, firstId?: number): Peer {
  const peer = new Peer(transport, timeline, firstId);
  peer.client.configure(options);
  if (answerer) peer.client.answerer = answerer;
  return peer;
}

async function trial(transport: Transport, skipProbe: boolean, opening: Opening): Promise<Session | FailedTrial> {
  const { options, timeline, signal } = opening;
  const peer = newPeer(transport, opening);
  const negotiation = new Negotiation(peer, timeline, options.protocolVersion, signal);
  try {
    signal.throwIfAborted();
    opening.onTransport?.(transport);
    await transport.start(peer, signal);
    const session = new Session(peer, await negotiation.run(skipProbe), options, timeline);
    session.askForLogs();
    return session;
  } catch (error) {
    // A server that is still starting is not reading its input, so waiting for it to notice the end is pointless.
    if (signal.aborted) transport.hurry?.();
    await transport.close();
    return new FailedTrial(asFailure(signal.aborted ? signal.reason : error), negotiation);
  }
}

function sessionOf(outcome: Session | FailedTrial): Session {
  if (outcome instanceof FailedTrial) throw outcome.failure;
  return outcome;
}

function noteDetectingAgain(timeline: Timeline): void {
  noteEvent(timeline, 'detecting again', 'What worked for this server last time does not work now.');
}

async function openStdio(stdio: StdioOptions, opening: Opening): Promise<Session> {
  const start = (skipProbe: boolean): Promise<Session | FailedTrial> =>
    trial(new StdioTransport(stdio, opening.timeline, opening.machine, opening.launcher), skipProbe, opening);
  const { remembered, options } = opening;
  if (remembered && !remembered.modern && !options.protocolVersion) {
    const again = await start(true);
    if (again instanceof Session || !['rpc', 'protocol'].includes(again.failure.code)) return sessionOf(again);
    noteDetectingAgain(opening.timeline);
  }
  const first = await start(false);
  if (
    first instanceof Session ||
    remembered?.modern ||
    first.failure.code !== 'exited' ||
    !first.negotiation.probeUnanswered ||
    opening.options.protocolVersion
  )
    return sessionOf(first);
  noteEvent(
    opening.timeline,
    STARTING_AGAIN,
    'The server exited without answering server/discover, which some older servers cannot bear. Going straight to initialize.',
  );
  return sessionOf(await start(true));
}

async function openHttp(given: HttpOptions, opening: Opening): Promise<Session> {
  // Loaded on demand: undici is a large part of a command's start-up time.
  const { memoryTokenCache, SseTransport, StreamableHttpTransport } = await import('../transports/http/index.ts');
  // One sign-in serves every transport that is tried.
  const http = {
    ...given,
    cookieJars: opening.cookieJars ?? new Map(),
    oauth: given.oauth && { ...given.oauth, tokenCache: given.oauth.tokenCache ?? memoryTokenCache() },
  };
  const { timeline, machine, remembered, options } = opening;
  const streamable = (): StreamableHttpTransport => new StreamableHttpTransport(http, timeline, machine);
  const trySse = (): Promise<Session | FailedTrial> => trial(new SseTransport(http, timeline, machine), true, opening);
  if (http.knownSessionId) return rejoin(streamable(), opening);
  if (http.transportMode === 'sse') return sessionOf(await trySse());

  if (remembered && !remembered.modern && !options.protocolVersion) {
    const again = await (remembered.kind === 'sse' ? trySse() : trial(streamable(), true, opening));
    if (again instanceof Session || !['http', 'rpc', 'protocol'].includes(again.failure.code)) return sessionOf(again);
    noteDetectingAgain(timeline);
  }
  const first = await trial(streamable(), false, opening);
  const mayBeSse = http.transportMode === 'autoDetect' && options.protocolVersion !== MODERN_REVISION;
  if (first instanceof Session || !mayBeSse || !first.negotiation.suggestsSse(first.failure)) return sessionOf(first);

  noteEvent(
    timeline,
    'trying SSE',
    `Streamable HTTP was answered ${first.failure.details.status}, so this may be an older SSE server.`,
  );
  const second = await trySse();
  if (second instanceof Session || opening.signal.aborted) return sessionOf(second);
  warn(timeline, 'SSE failed too', [second.failure.message, second.failure.details.hint].filter(Boolean).join(' '));
  const { code, message, details } = first.failure;
  throw new Failure(code, message, {
    ...details,
    cause: second.failure,
    hint: `${details.hint ?? ''} SSE was tried too: ${second.failure.message}`.trimStart(),
  });
}

/** An open stream shows that the server is there and knows the session. Failing that, any answer to a ping does. */
async function requireAnswer(
  transport: StreamableHttpTransport,
  { peer, options }: Session,
  signal: AbortSignal,
): Promise<void> {
  let outcome: boolean | Failure | undefined;
  const firstGet = transport.firstGetOutcome.then((settled) => (outcome = settled));
  await waitAtMost(STREAM_PATIENCE, unlessAborted(firstGet, signal));
  if (outcome instanceof Failure) throw outcome;
  if (outcome) return;
  await peer.request('ping', undefined, { signal, timeout: options.requestTimeout }).catch((error: unknown) => {
    const {
      code,
      details: { status = 200 },
    } = asFailure(error);
    if (!['rpc', 'protocol'].includes(code) || status >= 400) throw error;
  });
}

/** Resumes a session with all of its streams, once the server has shown that it still has it. */
async function rejoin(transport: StreamableHttpTransport, opening: Opening): Promise<Session> {
  const { saved = { serverInfo: {} }, earlier, signal } = opening;
  const session = await resumeSession(transport, saved, opening);
  try {
    await requireAnswer(transport, session, signal);
  } catch (error) {
    // The session is left as it is, to be tried again.
    transport.ownsSession = false;
    await transport.close();
    throw error;
  }
  earlier?.passQuestionsTo(session.peer);
  for (const request of saved.requests ?? [])
    transport.resumeRequest(request, session.peer.takeOver(request.id, earlier));
  return session;
}

/** Joins the session that the transport's `knownSessionId` names, with no probe and no handshake. */
export async function resumeSession(
  transport: StreamableHttpTransport,
  saved: SavedSession,
  opening: Opening,
): Promise<Session> {
  const { options, timeline } = opening;
  const version = saved.negotiatedProtocolVersion ?? options.protocolVersion ?? NEWEST_LEGACY_REVISION;
  if (!transport.sessionId)
    throw invalidOptions([{ field: 'knownSessionId', message: 'is required to resume a session' }]);
  if (!saved.serverInfo) throw invalidOptions([{ field: 'serverInfo', message: 'is required to resume a session' }]);
  if (!isLegacy(version))
    throw invalidOptions([
      { field: 'negotiatedProtocolVersion', message: `must be a revision that has sessions, not ${version}` },
    ]);
  // An id may be used once in a session, and those used before are not known.
  const peer = newPeer(transport, opening, randomInt(1e6, 1e9));
  peer.envelope = { version };
  noteEvent(
    timeline,
    'resuming session',
    `${transport.sessionId}, without a handshake${saved.lastEventId ? `, from Last-Event-ID: ${saved.lastEventId}` : ''}`,
  );
  opening.onTransport?.(transport);
  await transport.start(peer);
  transport.lastEventId = saved.lastEventId;
  transport.useVersion(version);
  transport.sessionOpened();
  const { serverInfo, serverCapabilities, serverInstructions } = saved;
  return new Session(
    peer,
    { serverInfo, serverCapabilities, serverInstructions, negotiatedProtocolVersion: version },
    options,
    timeline,
  );
}

export function openSession(target: Target, opening: Opening): Promise<Session> {
  const limit = opening.options.startupTimeout;
  const expired = (): Failure =>
    new Failure('timeout', `The server was not ready within the startupTimeout of ${formatDuration(limit)}.`, {
      hint: 'A first start through npx or uvx can be slow: raise startupTimeout. Otherwise, check that this is an MCP server.',
    });
  let current: Transport | undefined;
  const onTransport = (transport: Transport): void => {
    current = transport;
    opening.onTransport?.(transport);
  };
  const open = (signal: AbortSignal): Promise<Session> => {
    const watched = { ...opening, signal, onTransport };
    return 'stdio' in target ? openStdio(target.stdio, watched) : openHttp(target.http, watched);
  };
  return withDeadline(limit, opening.signal, expired, open, () => current?.pausedTime?.() ?? 0);
}
