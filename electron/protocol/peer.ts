// The JSON-RPC side of a connection: ids, replies, progress, time limits and cancellation.
import { noteEvent, type RpcId, type Timeline, warn } from '../../shared/entries.ts';
import { asFailure, cancelled, Failure } from '../../shared/failure.ts';
import { compactJson, isRecord, JsonNode } from '../../shared/json.ts';
import { BATCHING_REVISION, MODERN_REVISION, type Revision } from '../../shared/revisions.ts';
import { type Incoming, isId, type Receiver, type Transport } from '../transports/transport.ts';
import { deferred } from '../base/waiting.ts';
import { ClientSide } from './client-side.ts';
import { buildMessage, type Envelope } from './outgoing.ts';
import { PendingRequest, type Reply, type RequestOptions, type RequestOwner } from './pending-request.ts';
import { errorJson, rpcFailure, saysLegacy } from './rpc-errors.ts';
import { UnaddressedErrors } from './unaddressed-errors.ts';

export type { Reply, RequestOptions };

const REMEMBERED_ABANDONED = 1000;
const MOST_SERVED = 10_000;
export const LISTEN = 'subscriptions/listen';

/** `text` is the whole notification, as sent. */
type Watcher = (method: string, params: unknown, text: string) => void;

export class Peer implements Receiver, RequestOwner {
  /** What the requests that are still open are told, when we close the connection. */
  whyClosing: Failure | undefined;
  /** How messages are dressed. Negotiation changes it. */
  envelope: Envelope = {};
  onNotification: Watcher = () => {};
  readonly client = new ClientSide();
  /** The ids of messages sent past the peer, as typed; null for one without. Their replies are no fault. */
  readonly sentRaw = new Set<unknown>();
  private readonly watchers = new Set<Watcher>();
  /** The server's requests that we have yet to answer. */
  private readonly serving = new Map<unknown, { message: Incoming; withdrawal: AbortController }>();
  /** Those that were still open on Detach. */
  private unanswered: Incoming[] = [];
  /** Work that ends with the connection. */
  private readonly dependents = new Set<AbortController>();
  private closedBy: Failure | undefined;
  private readonly closure = deferred<Failure | undefined>();
  private readonly pending = new Map<RpcId, PendingRequest>();
  private readonly kept = new Set<RpcId>();
  private readonly abandoned = new Map<RpcId, string>();
  private readonly unaddressed = new UnaddressedErrors((message) => this.settle(message));
  private warnedOfBatch = false;

  constructor(
    readonly transport: Transport,
    private readonly timeline: Timeline,
    private nextId = 1,
  ) {}

  get version(): Revision | undefined {
    return this.envelope.version;
  }

  get modern(): boolean {
    return this.version === MODERN_REVISION;
  }

  /** Resolves once the transport has closed: with the reason, unless we closed it. */
  get whenClosed(): Promise<Failure | undefined> {
    return this.closure.promise;
  }

  /** Tells `watcher` of each notification, until the returned function is called. */
  watch(watcher: Watcher): () => void {
    this.watchers.add(watcher);
    return () => void this.watchers.delete(watcher);
  }

  /** Runs `work` with a signal that aborts when `outer` does, when the connection closes, and when the work is over. */
  async whileOpen<Value>(outer: AbortSignal | undefined, work: (open: AbortSignal) => Promise<Value>): Promise<Value> {
    if (this.closedBy) throw this.closedBy;
    outer?.throwIfAborted();
    const dependent = new AbortController();
    const follow = (): void => dependent.abort(outer?.reason);
    outer?.addEventListener('abort', follow);
    this.dependents.add(dependent);
    try {
      return await work(dependent.signal);
    } finally {
      outer?.removeEventListener('abort', follow);
      this.dependents.delete(dependent);
      dependent.abort(cancelled());
    }
  }

  /** `params` is JSON text, and reaches the wire with its digits intact. */
  request(method: string, params?: string, options: RequestOptions = {}): Promise<Reply> {
    const { signal, onProgress } = options;
    if (signal?.aborted) return Promise.reject(signal.reason);
    const id = this.nextId++;
    const message = buildMessage(
      { id, method, params, progressToken: onProgress && id, headers: options.headers },
      this.envelope,
    );
    const pending = new PendingRequest(id, method, options, this);
    this.pending.set(id, pending);
    options.onSent?.(id);
    this.transport
      .send({ ...message, abandoned: pending.abandonment.signal })
      .catch((error: unknown) => this.lost(id, asFailure(error)));
    return pending.reply.promise;
  }

  abandon({ id, method, abandonment }: PendingRequest, failure: Failure): void {
    if (!this.fail(id, failure)) return;
    abandonment.abort();
    this.tellCancelled(id, method, failure.message);
  }

  /** These requests outlive the transport. They wait for a successor, until `dropKept`. */
  keep(ids: RpcId[]): void {
    this.unanswered = Array.from(this.serving.values(), ({ message }) => message);
    for (const id of ids) {
      this.kept.add(id);
      this.held(id, true);
    }
  }

  dropKept(failure: Failure): void {
    this.kept.clear();
    this.lost(undefined, failure);
  }

  /** Goes on waiting for a request of the same session's earlier peer. The signal tells when it is given up. */
  takeOver(id: RpcId, earlier: Peer | undefined): AbortSignal | undefined {
    const request = earlier?.pending.get(id);
    if (!earlier || !request) {
      this.sentRaw.add(id);
      return undefined;
    }
    earlier.pending.delete(id);
    this.pending.set(id, request);
    request.passTo(this);
    return request.abandonment.signal;
  }

  /** The server still waits for the answers that this peer owed it, and will not ask again. */
  passQuestionsTo(successor: Peer): void {
    for (const message of this.unanswered.splice(0)) successor.answer(message, String(message.value.method));
  }

  held(id: RpcId, held: boolean): void {
    this.pending.get(id)?.hold(held);
  }

  notify(method: string, params?: string): Promise<void> {
    // Over Streamable HTTP, a refusal comes as the answer to its own POST.
    if (this.transport.kind !== 'streamableHttp') this.unaddressed.notificationSent(this.nextId);
    return this.transport.send(buildMessage({ method, params }, this.envelope));
  }

  received(message: Incoming): void {
    const { id, method, params } = message.value;
    if (message.batched) this.checkBatch();
    if (typeof method !== 'string') this.settle(message);
    else if (id !== undefined) this.answer(message, method);
    else if (method !== 'notifications/progress') this.notified(method, params, message.text);
    else if (isRecord(params) && isId(params.progressToken))
      this.pending.get(Number(params.progressToken))?.progressed(params);
  }

  lost(id: RpcId | undefined, failure: Failure): void {
    for (const lostId of id === undefined ? this.pending.keys() : [id])
      if (!this.kept.has(lostId)) this.fail(lostId, failure);
  }

  closed(failure: Failure | undefined): void {
    this.closedBy = failure ?? this.whyClosing ?? new Failure('closed', 'The connection was closed.');
    this.lost(undefined, this.closedBy);
    for (const dependent of this.dependents) dependent.abort(this.closedBy);
    this.client.close();
    this.closure.resolve(failure);
  }

  /** A server that waits for the user, to sign in or to answer it, is not being slow. */
  readonly pausedTime = (): number => (this.transport.pausedTime?.() ?? 0) + this.client.waiting.total();

  private cancelledByServer({ requestId, reason }: Record<string, unknown>): void {
    this.serving.get(requestId)?.withdrawal.abort(cancelled());
    // The one request of ours that a server may cancel.
    const request = isId(requestId) ? this.pending.get(requestId) : undefined;
    if (request?.method !== LISTEN) return;
    const why = typeof reason === 'string' ? `: ${reason}` : ', and gave no reason.';
    this.fail(request.id, new Failure('protocol', `The server cancelled the subscription${why}`));
    request.abandonment.abort();
  }

  private notified(method: string, params: unknown, text: string): void {
    if (method === 'notifications/cancelled' && isRecord(params)) this.cancelledByServer(params);
    this.onNotification(method, params, text);
    for (const watcher of this.watchers) watcher(method, params, text);
  }

  private take(id: RpcId): PendingRequest | undefined {
    const pending = this.pending.get(id);
    this.pending.delete(id);
    pending?.release();
    return pending;
  }

  private fail(id: RpcId, failure: Failure): boolean {
    const pending = this.take(id);
    if (!pending) return false;
    this.abandoned.set(id, pending.method);
    if (this.abandoned.size > REMEMBERED_ABANDONED) this.abandoned.delete(this.abandoned.keys().next().value ?? id);
    const deliberate = failure.code === 'cancelled' || failure.code === 'closed';
    // A subscription has no other way to end.
    if (pending.method === LISTEN && (deliberate || failure.code === 'protocol'))
      noteEvent(this.timeline, 'stopped listening', failure.message, { ends: id });
    else if (pending.method === 'server/discover' && saysLegacy(failure))
      noteEvent(this.timeline, 'not supported', `${pending.method}: ${failure.message}`, { ends: id });
    else
      noteEvent(
        this.timeline,
        deliberate ? 'request given up' : 'request failed',
        `${pending.method}: ${failure.message}`,
        { level: deliberate ? 'warning' : 'error', ends: id },
      );
    pending.reply.reject(failure);
    return true;
  }

  private tellCancelled(requestId: RpcId, method: string, reason: string): void {
    // An opening request must not be cancelled, and over modern HTTP closing the response says it all.
    if (method === 'initialize' || method === 'server/discover') return;
    if (this.modern && this.transport.kind !== 'stdio') return;
    this.sendQuietly(this.notify('notifications/cancelled', JSON.stringify({ requestId, reason })));
  }

  private settle(message: Incoming): void {
    const { text, value, entry, answers, status, hint } = message;
    const id = answers ?? this.matchId(value.id);
    const pending = id === undefined ? undefined : this.take(id);
    if (!pending) {
      if (this.sentRaw.delete(id ?? null)) return;
      if (id === undefined && isRecord(value.error)) return this.settleUnaddressed(message);
      const late = isId(value.id) ? this.abandoned.get(value.id) : undefined;
      if (late === LISTEN) return;
      // Giving up closed the response, so this reply was already on its way.
      if (late && this.modern && this.transport.kind !== 'stdio') return;
      if (late)
        return warn(this.timeline, 'late reply', `The reply to ${late} came after the request had been given up.`);
      return warn(
        this.timeline,
        'unexpected reply',
        `No request is waiting for a reply with the id ${JsonNode.of(text).get('id')?.raw ?? '(none)'}.`,
      );
    }
    this.unaddressed.replied(pending.id);
    if (value.error !== undefined && value.error !== null)
      return pending.reply.reject(rpcFailure(pending.method, JsonNode.of(text).get('error'), status, hint));
    if (isRecord(value.result)) return pending.reply.resolve({ text, result: value.result, entry });
    pending.reply.reject(
      new Failure('protocol', `The reply to ${pending.method} has neither a result object nor an error.`, {
        evidence: text,
      }),
    );
  }

  private settleUnaddressed(message: Incoming): void {
    const error = JsonNode.of(message.text).get('error')?.raw;
    warn(
      this.timeline,
      'unexpected reply',
      `The server sent an error with the id null, which names no request: ${error}`,
    );
    const waiting = [...this.pending.values()].filter(({ method }) => method !== LISTEN);
    this.unaddressed.received(
      message,
      waiting.map(({ id }) => id),
    );
  }

  private matchId(id: unknown): RpcId | undefined {
    if (typeof id !== 'string' || !this.pending.has(Number(id))) return isId(id) ? id : undefined;
    warn(
      this.timeline,
      'id changed type',
      `The request had the number ${id} as its id, but the reply has a string. Strict clients would wait for ever.`,
    );
    return Number(id);
  }

  private answer(message: Incoming, method: string): void {
    const { text, value, entry } = message;
    const request = JsonNode.of(text);
    const reply = (outcome: string): Promise<void> =>
      this.transport.send({
        text: `{"jsonrpc":"2.0","id":${request.get('id')?.raw},${outcome}}`,
        value: { id: isId(value.id) ? value.id : undefined },
      });
    if (method === 'ping') return this.sendQuietly(reply('"result":{}'));
    if (this.dependents.size >= MOST_SERVED)
      return this.sendQuietly(reply(`"error":${errorJson(new Error('Too many requests are waiting for an answer.'))}`));
    const withdrawal = new AbortController();
    this.serving.set(value.id, { message, withdrawal });
    const params = request.get('params') ?? JsonNode.of('{}');
    const serve = async (): Promise<void> => {
      const outcome = await this.whileOpen(withdrawal.signal, (open) =>
        this.client.serve(method, params, { entry, path: ['params'] }, open),
      ).then(
        (result) => `"result":${compactJson(result)}`,
        (error: unknown) => `"error":${errorJson(error)}`,
      );
      this.serving.delete(value.id);
      if (!withdrawal.signal.aborted && !this.closedBy) await reply(outcome);
    };
    this.sendQuietly(serve());
  }

  private sendQuietly(sending: Promise<void>): void {
    sending.catch((error: unknown) => {
      const failure = asFailure(error);
      if (failure.code !== 'closed' && failure.code !== 'cancelled')
        warn(this.timeline, 'not delivered', failure.message);
    });
  }

  private checkBatch(): void {
    if (this.version === BATCHING_REVISION || this.warnedOfBatch) return;
    this.warnedOfBatch = true;
    warn(
      this.timeline,
      'unexpected batch',
      `The server sent a batch, which only revision ${BATCHING_REVISION} allows.`,
    );
  }
}
