// The HTTP+SSE transport of revision 2024-11-05.
import type { EventSourceMessage } from 'eventsource-parser';
import { noteEvent, type Timeline } from '../../../shared/entries.ts';
import { asFailure, cancelled, Failure } from '../../../shared/failure.ts';
import { type HttpOptions, httpOptions, type HttpOptionsInput, parseOptions } from '../../../shared/options.ts';
import type { Steps } from '../../../shared/steps.ts';
import { currentMachine, type Machine } from '../../environment/machine.ts';
import type { PausedTime } from '../../base/pausable-timeout.ts';
import { type Dropper, type Outgoing, type Receiver, refuseAfterClose, type Transport } from '../transport.ts';
import { deferred, unlessAborted, withDeadline } from '../../base/waiting.ts';
import { readEvents, recordMessages } from './event-reader.ts';
import { connectionTimedOut } from './failures.ts';
import { discardBody, HttpClient, JSON_TYPE, STREAM_TYPE } from './http-client.ts';
import type { Authorizer } from './oauth/authorizer.ts';

export class SseTransport implements Transport {
  readonly kind = 'sse';
  readonly name: string;
  readonly authorizer: Authorizer | undefined;
  readonly pausedTime: PausedTime | undefined;
  private readonly options: HttpOptions;
  private readonly client: HttpClient;
  private readonly lifetime = new AbortController();
  private readonly announced = deferred();
  private postUrl: URL | undefined;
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
    this.client = new HttpClient(this.options, timeline, machine);
    this.authorizer = this.client.authorizer;
    this.pausedTime = this.authorizer?.pausedTime;
  }

  async start(receiver: Receiver, signal: AbortSignal): Promise<void> {
    this.receiver = receiver;
    this.listen().catch((error: unknown) => {
      this.announced.reject(error);
      this.closing ??= this.shutDown(asFailure(error));
    });
    const limit = this.options.connectionTimeout;
    await withDeadline(
      limit,
      signal,
      () => connectionTimedOut('No endpoint event came', limit),
      (deadline) => unlessAborted(this.announced.promise, deadline),
      this.pausedTime,
    );
  }

  useVersion(version: string): void {
    this.version = version;
  }

  async send(message: Outgoing): Promise<void> {
    if (this.closing || !this.postUrl) throw refuseAfterClose(this.timeline, message);
    const headers = { 'content-type': JSON_TYPE, ...(this.version && { 'mcp-protocol-version': this.version }) };
    const reply = await this.client.request({
      method: 'POST',
      url: this.postUrl,
      headers,
      message,
      signal: this.lifetime.signal,
    });
    if (!reply.failure) return discardBody(reply);
    if (reply.status !== 404) throw reply.failure;
    const hint = `The stream at ${this.client.endpoint.href} announced that address. If a proxy serves the server under a path prefix, the announcement has lost the prefix.`;
    throw new Failure('http', reply.failure.message, { ...reply.failure.details, hint });
  }

  dropStreams(by: Dropper = 'you'): void {
    noteEvent(this.timeline, 'stream dropped', `by ${by}`, { level: 'warning' });
    this.closing ??= this.shutDown(streamEnded(`The event stream was dropped by ${by}.`));
  }

  close(): Promise<void> {
    return (this.closing ??= this.shutDown());
  }

  private async listen(): Promise<never> {
    const reply = await this.client.request({
      method: 'GET',
      url: this.client.endpoint,
      headers: { accept: STREAM_TYPE },
      signal: this.lifetime.signal,
    });
    if (reply.failure) throw reply.failure;
    if (reply.type !== STREAM_TYPE)
      throw new Failure(
        'protocol',
        `GET ${this.client.endpoint.href} was answered with ${reply.type || 'no content type'}, not an event stream.`,
      );
    await readEvents(reply, this.options.maxMessageSize, {
      onEvent: (event) => this.deliver(event, reply.entry),
    }).catch((error: unknown) => {
      throw error instanceof Failure ? error : streamEnded(`The event stream broke: ${asFailure(error).message}.`);
    });
    throw streamEnded(`The server ended the event stream${this.postUrl ? '' : ' before announcing where to POST'}.`);
  }

  private *deliver({ id, event, data }: EventSourceMessage, via: number): Steps {
    if (event === 'endpoint') return this.acceptEndpoint(data, via);
    for (const message of yield* recordMessages(this.timeline, data, { via, eventId: id }, event))
      this.receiver?.received(message);
  }

  private acceptEndpoint(address: string, via: number): void {
    const url = URL.parse(address.trim(), this.client.endpoint.href);
    if (url?.origin !== this.client.endpoint.origin) {
      throw new Failure(
        'protocol',
        `The server announced ${address}, which is not on ${this.client.endpoint.origin}. Nothing was sent there.`,
      );
    }
    noteEvent(this.timeline, 'endpoint announced', url.href, { via });
    this.postUrl = url;
    this.announced.resolve();
  }

  private async shutDown(failure?: Failure): Promise<void> {
    this.client.queue.finish();
    this.receiver?.lost(undefined, failure ?? new Failure('closed', 'The connection was closed.'));
    this.lifetime.abort(cancelled());
    await this.client.close();
    this.receiver?.closed(failure);
  }
}

function streamEnded(message: string): Failure {
  return new Failure('stream', message, {
    hint: 'The SSE transport cannot resume a stream. Reconnect to start again.',
  });
}
