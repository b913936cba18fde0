import { headerIn, noteEvent, type RpcId, type Timeline, warn } from '../../../shared/entries.ts';
import { asFailure, cancelled, Failure, invalidOptions } from '../../../shared/failure.ts';
import { type HttpOptions, httpOptions, type HttpOptionsInput, parseOptions } from '../../../shared/options.ts';
import type { StreamStatus } from '../../../shared/servers.ts';
import type { Steps } from '../../../shared/steps.ts';
import { tryParseJson } from '../../../shared/json.ts';
import { codingsIn } from '../../base/content-codings.ts';
import { currentMachine, type Machine } from '../../environment/machine.ts';
import type { PausedTime } from '../../base/pausable-timeout.ts';
import {
  type Dropper,
  type Outgoing,
  parseMessages,
  type Receiver,
  refuseAfterClose,
  type Transport,
} from '../transport.ts';
import { deferred, withDeadline } from '../../base/waiting.ts';
import { recordMessages } from './event-reader.ts';
import { connectionTimedOut, saysSessionIsGone, waitAdvice } from './failures.ts';
import { discardBody, HttpClient, type HttpReply, JSON_TYPE, STREAM_TYPE } from './http-client.ts';
import type { Authorizer } from './oauth/authorizer.ts';
import { type RequestPosition, ResumableStream, type StreamOwner } from './resumable-stream.ts';
import { explainPage } from './web-pages.ts';

/** How long a cancelled legacy request keeps its connection, so that a late reply can be shown. */
const LATE_REPLY_PATIENCE = 30_000;

export class StreamableHttpTransport implements Transport {
  readonly kind = 'streamableHttp';
  readonly name: string;
  readonly authorizer: Authorizer | undefined;
  readonly pausedTime: PausedTime | undefined;
  sessionId: string | undefined;
  /** Whether closing ends the session. */
  ownsSession: boolean;
  /** Whether a request whose stream has used up its attempts waits for `retryStreams`, instead of failing. */
  holdsCalls = false;
  /** Set where closing was to end the session, but the server did not answer. */
  sessionMayLive = false;
  /** Called when a stream opens, breaks, waits or gives up. */
  onStreamChange: (status?: StreamStatus) => void = () => {};
  private readonly options: HttpOptions;
  private readonly client: HttpClient;
  /** Every POST in flight has one, whether or not its reply turns out to be a stream. */
  private readonly streams = new Set<ResumableStream>();
  private readonly standalone: ResumableStream;
  private readonly hurried = new AbortController();
  private readonly firstGet = deferred<boolean | Failure>();
  private receiver: Receiver | undefined;
  private version: string | undefined;
  private closing: Promise<void> | undefined;

  constructor(
    options: HttpOptionsInput,
    private readonly timeline: Timeline,
    machine: Machine = currentMachine(),
  ) {
    this.options = parseOptions(httpOptions, options);
    this.name = this.options.name ?? this.options.endpoint;
    this.sessionId = this.options.knownSessionId;
    this.ownsSession = this.options.ownsSession;
    this.client = new HttpClient(this.options, timeline, machine);
    this.authorizer = this.client.authorizer;
    this.pausedTime = this.authorizer?.pausedTime;
    this.standalone = this.createStream();
  }

  /** Where the stream of unsolicited messages stands, so that a resumed session can go on from there. */
  get lastEventId(): string | undefined {
    return this.standalone.lastEventId;
  }

  set lastEventId(id: string | undefined) {
    this.standalone.lastEventId = id;
  }

  get streamStatuses(): StreamStatus[] {
    return [...this.streams].filter(({ wanted }) => wanted).map(({ status }) => status);
  }

  get requestPositions(): RequestPosition[] {
    return [...this.streams].flatMap(({ position }) => position ?? []);
  }

  get unreachable(): boolean {
    return this.client.unreachable;
  }

  /** Whether the server accepted the first GET, or why it could not be asked. */
  get firstGetOutcome(): Promise<boolean | Failure> {
    return this.firstGet.promise;
  }

  async start(receiver: Receiver, signal?: AbortSignal): Promise<void> {
    this.receiver = receiver;
    if (signal) await this.client.prepare(signal);
  }

  useVersion(version: string): void {
    this.version = version;
  }

  sessionOpened(): void {
    if (!this.options.standaloneStream) return this.firstGet.resolve(false);
    void this.followAlone(this.standalone, this.options.knownSessionId ? 'resume' : 'open');
  }

  async send(message: Outgoing): Promise<void> {
    const { id, method } = message.value;
    if (this.closing) throw refuseAfterClose(this.timeline, message);
    if (this.options.knownSessionId && (method === 'initialize' || message.modern)) {
      throw invalidOptions([
        {
          field: 'knownSessionId',
          message: 'names a session that already exists, so use resumeSession in place of a handshake',
        },
      ]);
    }
    const request = id !== undefined && method !== undefined ? { id, method, resumable: !message.modern } : undefined;
    const stream = this.createStream(request);
    const forget = this.track(stream, message);
    try {
      const reply = await this.post(message, stream.signal);
      if (!request) this.checkAcceptance(reply, method);
      else if (reply.type === STREAM_TYPE && !reply.failure) await stream.follow(reply);
      else await this.readWholeReply(reply, request);
    } catch (error) {
      if (!this.hold(stream)) throw error;
    } finally {
      forget();
      this.release(stream);
    }
  }

  /** Goes on with the stream of a request that an earlier connection to this session sent. */
  resumeRequest({ id, method, lastEventId }: RequestPosition, abandoned: AbortSignal | undefined): void {
    const stream = this.createStream({ id, method, resumable: true });
    stream.lastEventId = lastEventId;
    const forget = this.track(stream, { abandoned });
    void this.followAlone(stream, 'resume').finally(forget);
  }

  /** Cuts the streams of running requests or, with none open, the stream of unsolicited messages. */
  dropStreams(by: Dropper = 'you'): void {
    const requests = [...this.streams].filter(
      ({ wanted, status }) => wanted && status.requestId !== undefined && status.state === 'open',
    );
    for (const stream of requests) stream.drop(by);
    // Many servers hold back a quiet stream's headers, so one that is still opening can be cut too.
    if (
      requests.length === 0 &&
      this.streams.has(this.standalone) &&
      ['open', 'opening'].includes(this.standalone.status.state)
    )
      this.standalone.drop(by);
  }

  /** Opens again every stream that had used up its attempts. */
  retryStreams(): void {
    for (const stream of this.streams) {
      const { state, requestId } = stream.status;
      if (state !== 'gaveUp') continue;
      if (requestId !== undefined) this.receiver?.held?.(requestId, false);
      noteEvent(
        this.timeline,
        'retry',
        `by you, GET ${stream.lastEventId ? `with Last-Event-ID: ${stream.lastEventId}` : 'without Last-Event-ID'} (${stream.status.label})`,
      );
      void this.followAlone(stream, 'resume');
    }
  }

  close(): Promise<void> {
    return (this.closing ??= this.shutDown());
  }

  hurry(): void {
    this.hurried.abort(cancelled());
  }

  private createStream(request?: ConstructorParameters<typeof ResumableStream>[1]): ResumableStream {
    const owner: StreamOwner = {
      timeline: this.timeline,
      options: this.options,
      get: (lastEventId, resuming, signal) => this.get(lastEventId, resuming, signal),
      received: (message) => this.receiver?.received(message),
      changed: () => this.onStreamChange(stream.status),
    };
    const stream: ResumableStream = new ResumableStream(owner, request);
    return stream;
  }

  /** Gives the function to call once the stream is no longer followed. */
  private track(stream: ResumableStream, { abandoned, modern }: Pick<Outgoing, 'abandoned' | 'modern'>): () => void {
    let lateReplyTimer: NodeJS.Timeout | undefined;
    abandoned?.addEventListener('abort', () => {
      stream.wanted = false;
      lateReplyTimer = setTimeout(() => stream.stop(), modern ? 0 : LATE_REPLY_PATIENCE).unref();
      if (stream.status.state === 'gaveUp') this.release(stream);
    });
    this.streams.add(stream);
    return () => clearTimeout(lateReplyTimer);
  }

  /** Says whether the stream's request now waits for a retry. */
  private hold({ status: { state, requestId, label } }: ResumableStream): boolean {
    if (!this.holdsCalls || state !== 'gaveUp' || requestId === undefined) return false;
    noteEvent(this.timeline, 'waiting for Retry', `The ${label} was lost.`, { level: 'warning', during: requestId });
    this.receiver?.held?.(requestId, true);
    return true;
  }

  private release(stream: ResumableStream): void {
    if (stream.status.state !== 'gaveUp' || !stream.wanted) this.streams.delete(stream);
    this.onStreamChange();
  }

  /** Follows a stream that no `send` is waiting on. */
  private async followAlone(stream: ResumableStream, how: 'open' | 'resume'): Promise<void> {
    this.streams.add(stream);
    try {
      await stream.follow(how);
    } catch (error) {
      const { message, details } = asFailure(error);
      const { requestId } = stream.status;
      if (this.closing || this.hold(stream)) return;
      if (requestId !== undefined) this.receiver?.lost(requestId, asFailure(error));
      if (details.status === 405 || (details.status === 404 && how === 'open')) {
        noteEvent(
          this.timeline,
          'no notification stream',
          `The server offers none (${details.status}), which it need not.`,
        );
      } else {
        warn(this.timeline, 'stream stopped', [message, details.evidence].filter(Boolean).join('\n'));
      }
    } finally {
      this.release(stream);
    }
  }

  private sessionHeaders(): Record<string, string | undefined> {
    return {
      ...(this.sessionId && { 'mcp-session-id': this.sessionId }),
      ...(this.version && { 'mcp-protocol-version': this.version }),
    };
  }

  private async post(message: Outgoing, signal: AbortSignal): Promise<HttpReply> {
    const session = message.modern ? { 'mcp-session-id': undefined } : this.sessionHeaders();
    const headers = {
      accept: `${JSON_TYPE}, ${STREAM_TYPE}`,
      'content-type': JSON_TYPE,
      ...session,
      ...message.headers,
    };
    const reply = await this.client.request({ method: 'POST', url: this.client.endpoint, headers, message, signal });
    if (session['mcp-session-id'] && saysSessionIsGone(reply)) throw this.expire(reply);
    if (message.value.method === 'initialize' && !reply.failure)
      this.sessionId = reply.header('mcp-session-id') || undefined;
    return reply;
  }

  private async get(lastEventId: string | undefined, resuming: boolean, signal: AbortSignal): Promise<HttpReply> {
    // Header values are bytes, and an event id is UTF-8.
    const position = lastEventId && { 'last-event-id': Buffer.from(lastEventId).toString('latin1') };
    try {
      const reply = await this.client.request({
        method: 'GET',
        url: this.client.endpoint,
        headers: { accept: STREAM_TYPE, ...this.sessionHeaders(), ...position },
        signal,
      });
      if (resuming && this.sessionId && saysSessionIsGone(reply)) throw this.expire(reply);
      this.firstGet.resolve(!reply.failure && reply.type === STREAM_TYPE);
      return reply;
    } catch (error) {
      this.firstGet.resolve(asFailure(error));
      throw error;
    }
  }

  private checkAcceptance(reply: HttpReply, method: string | undefined): void {
    if (reply.failure) throw reply.failure;
    discardBody(reply);
    if (reply.status === 202) return;
    this.client.warnOnce(
      `accepted ${reply.status}`,
      'unexpected status',
      `${method ?? 'A response'} was answered ${reply.status}, where 202 is expected.`,
    );
  }

  private async readWholeReply(reply: HttpReply, request: { id: string | number; method: string }): Promise<void> {
    const text = reply.failure ? (reply.failure.details.evidence ?? '') : await this.client.readText(reply.chunks());
    if (reply.failure && !parseMessages(text).some(({ value }) => value.error !== undefined)) throw reply.failure;
    const answered = await reply.queue.add(this.deliverWhole(reply, text, request.id));
    if (answered && !reply.failure && reply.type !== JSON_TYPE) {
      this.client.warnOnce(
        'reply type',
        'unexpected content type',
        `A reply was labelled ${reply.type || 'with no type'}, where ${JSON_TYPE} is expected.`,
      );
    }
    if (answered) return;
    const [coding] = codingsIn(headerIn(reply.headers, 'content-encoding') ?? '');
    if (coding && reply.type === JSON_TYPE && tryParseJson(text) === undefined)
      throw new Failure('protocol', `The ${coding} reply to ${request.method} does not unpack to whole JSON.`, {
        evidence: text,
        hint: 'It may have been cut short. To ask for no compression, send the header Accept-Encoding: identity.',
      });
    throw new Failure(
      'protocol',
      `${request.method} was answered ${reply.status} with ${text ? reply.type || 'a body' : 'no body'}, but no response to it.`,
      {
        evidence: text,
        hint: `${explainPage(reply.type, text) ?? ''} Check that the URL is the MCP endpoint itself.`.trimStart(),
      },
    );
  }

  /** Says whether the body held the answer to the request. */
  private *deliverWhole(reply: HttpReply, text: string, requestId: RpcId): Steps<boolean> {
    let answered = false;
    for (const message of yield* recordMessages(this.timeline, text, { via: reply.entry })) {
      const { id, method, error } = message.value;
      const answers = method === undefined && (id === requestId || error !== undefined);
      answered ||= answers;
      this.receiver?.received({
        ...message,
        status: reply.status,
        hint: waitAdvice(reply),
        answers: answers ? requestId : undefined,
      });
    }
    return answered;
  }

  private expire(reply: HttpReply): Failure {
    const orBalancer = this.options.knownSessionId ? ', or a balancer chose another node for want of its cookie' : '';
    const failure = new Failure(
      'expired',
      `The session ${this.sessionId} has expired: the server answered ${reply.status}.`,
      {
        evidence: reply.failure?.details.evidence,
        hint: `The server restarted or ended the session${orBalancer}. A fresh session will work; no call is repeated.`,
      },
    );
    this.closing ??= this.shutDown(failure);
    return failure;
  }

  private async shutDown(failure?: Failure): Promise<void> {
    this.client.queue.finish();
    this.receiver?.lost(undefined, failure ?? new Failure('closed', 'The connection was closed.'));
    for (const stream of this.streams) stream.stop();
    if (this.sessionId && this.ownsSession && !failure) await this.endSession();
    await this.client.close();
    this.receiver?.closed(failure);
  }

  private async endSession(): Promise<void> {
    const limit = this.options.connectionTimeout;
    await withDeadline(
      limit,
      this.hurried.signal,
      () => connectionTimedOut('DELETE was not answered', limit),
      (signal) =>
        this.client.request({ method: 'DELETE', url: this.client.endpoint, headers: this.sessionHeaders(), signal }),
    ).catch((error: unknown) => {
      this.sessionMayLive = true;
      warn(this.timeline, 'session not ended', asFailure(error).message);
    });
  }
}
