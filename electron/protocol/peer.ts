// The JSON-RPC side of a connection: ids, replies, progress, time limits and cancellation.
import { noteEvent, type RpcId, type Timeline, warn } from '../../shared/entries.ts';
import { asFailure, cancelled, Failure } from '../../shared/failure.ts';
import { formatDuration } from '../../shared/format.ts';
import { compactJson, isRecord, JsonNode } from '../../shared/json.ts';
import { BATCHING_REVISION, MODERN_REVISION, type Revision } from '../../shared/revisions.ts';
import { pausableTimeout } from '../base/pausable-timeout.ts';
import { type Incoming, isId, type Receiver, type Transport } from '../transports/transport.ts';
import { deferred, type Deferred } from '../base/waiting.ts';
import { ClientSide } from './client-side.ts';
import { buildMessage, type Envelope } from './outgoing.ts';
import { errorJson, rpcFailure } from './rpc-errors.ts';

const REMEMBERED_ABANDONED = 1000;
export const LISTEN = 'subscriptions/listen';

export interface Reply {
  /** The whole response, as sent. */
  text: string;
  /** For decisions only: its numbers have been through floating point. */
  result: Record<string, unknown>;
  entry: number;
  /** Where the result is in that entry's message, if it is not simply `result`. */
  path?: string[];
}

export interface RequestOptions {
  signal?: AbortSignal;
  /** The longest silence allowed; progress restarts it. 0 or absent means no limit. */
  timeout?: number;
  /** The longest wait in all. */
  maxDuration?: number;
  onProgress?: (params: Record<string, unknown>) => void;
  onSent?: (id: RpcId) => void;
  headers?: Record<string, string>;
}

interface Pending extends Deferred<Reply> {
  method: string;
  onProgress: (params: Record<string, unknown>) => void;
  release: () => void;
}

/** `text` is the whole notification, as sent. */
type Watcher = (method: string, params: unknown, text: string) => void;

export class Peer implements Receiver {
  /** How messages are dressed. Negotiation changes it. */
  envelope: Envelope = {};
  onNotification: Watcher = () => {};
  readonly client = new ClientSide();
  /** The ids of messages sent past the peer, as typed; null for one without. Their replies are no fault. */
  readonly sentRaw = new Set<unknown>();
  private readonly watchers = new Set<Watcher>();
  /** The server's requests that we have yet to answer. */
  private readonly serving = new Map<unknown, AbortController>();
  private servedAt = 0;
  /** Work that ends with the connection. */
  private readonly dependents = new Set<AbortController>();
  private closedBy: Failure | undefined;
  private readonly closure = deferred<Failure | undefined>();
  private readonly pending = new Map<RpcId, Pending>();
  private readonly abandoned = new Map<RpcId, string>();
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
    const { signal, timeout, maxDuration, onProgress } = options;
    if (signal?.aborted) return Promise.reject(signal.reason);
    const id = this.nextId++;
    const message = buildMessage(
      { id, method, params, progressToken: onProgress && id, headers: options.headers },
      this.envelope,
    );
    const abandonment = new AbortController();
    const abandon = (failure: Failure): void => {
      if (!this.fail(id, failure)) return;
      abandonment.abort();
      this.tellCancelled(id, method, failure.message);
    };
    const limit = (ms: number | undefined, what: string, option: string): NodeJS.Timeout | undefined =>
      ms
        ? pausableTimeout(
            () =>
              abandon(
                new Failure('timeout', `${method} ${what} ${formatDuration(ms)}.`, {
                  hint: `If the server needs longer, raise ${option}.`,
                  unanswered: true,
                }),
              ),
            ms,
            this.pausedTime,
          )
        : undefined;
    const silence = limit(timeout, 'timed out: there was no reply or progress within', 'requestTimeout');
    const overall = limit(maxDuration, 'timed out: it did not finish within', 'maxRequestDuration');
    const onAbort = (): void => abandon(asFailure(signal?.reason));
    signal?.addEventListener('abort', onAbort);

    const pending: Pending = {
      ...deferred<Reply>(),
      method,
      onProgress(progress) {
        silence?.refresh();
        onProgress?.(progress);
      },
      release() {
        clearTimeout(silence);
        clearTimeout(overall);
        signal?.removeEventListener('abort', onAbort);
      },
    };
    this.pending.set(id, pending);
    options.onSent?.(id);
    this.transport
      .send({ ...message, abandoned: abandonment.signal })
      .catch((error: unknown) => this.fail(id, asFailure(error)));
    return pending.promise;
  }

  notify(method: string, params?: string): Promise<void> {
    return this.transport.send(buildMessage({ method, params }, this.envelope));
  }

  received(message: Incoming): void {
    const { id, method, params } = message.value;
    if (message.batched) this.checkBatch();
    if (typeof method !== 'string') this.settle(message);
    else if (id !== undefined) this.answer(message, method);
    else if (method !== 'notifications/progress') this.notified(method, params, message.text);
    else if (isRecord(params) && isId(params.progressToken))
      this.pending.get(Number(params.progressToken))?.onProgress(params);
  }

  lost(id: RpcId | undefined, failure: Failure): void {
    for (const lostId of id === undefined ? this.pending.keys() : [id]) this.fail(lostId, failure);
  }

  closed(failure: Failure | undefined): void {
    this.closedBy = failure ?? new Failure('closed', 'The connection was closed.');
    this.lost(undefined, this.closedBy);
    for (const dependent of this.dependents) dependent.abort(this.closedBy);
    this.client.close();
    this.closure.resolve(failure);
  }

  /** A server that waits for the user, to sign in or to answer it, is not being slow. */
  private readonly pausedTime = (): number =>
    (this.transport.pausedTime?.() ?? 0) + (this.serving.size > 0 ? performance.now() : this.servedAt);

  private notified(method: string, params: unknown, text: string): void {
    if (method === 'notifications/cancelled' && isRecord(params))
      this.serving.get(params.requestId)?.abort(cancelled());
    this.onNotification(method, params, text);
    for (const watcher of this.watchers) watcher(method, params, text);
  }

  private take(id: RpcId): Pending | undefined {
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
    if (deliberate && pending.method === LISTEN)
      noteEvent(this.timeline, 'stopped listening', failure.message, { ends: id });
    else
      noteEvent(
        this.timeline,
        deliberate ? 'request given up' : 'request failed',
        `${pending.method}: ${failure.message}`,
        { level: deliberate ? 'warning' : 'error', ends: id },
      );
    pending.reject(failure);
    return true;
  }

  private tellCancelled(requestId: RpcId, method: string, reason: string): void {
    // An opening request must not be cancelled, and over modern HTTP closing the response says it all.
    if (method === 'initialize' || method === 'server/discover') return;
    if (this.modern && this.transport.kind !== 'stdio') return;
    this.sendQuietly(this.notify('notifications/cancelled', JSON.stringify({ requestId, reason })));
  }

  private settle({ text, value, entry, answers, status }: Incoming): void {
    const id = answers ?? this.matchId(value.id);
    const pending = id === undefined ? undefined : this.take(id);
    if (!pending) {
      if (this.sentRaw.delete(id ?? null)) return;
      const late = isId(value.id) ? this.abandoned.get(value.id) : undefined;
      if (late === LISTEN) return;
      if (late)
        return warn(this.timeline, 'late reply', `The reply to ${late} came after the request had been given up.`);
      return warn(
        this.timeline,
        'unexpected reply',
        `No request is waiting for a reply with the id ${JsonNode.of(text).get('id')?.raw ?? '(none)'}.`,
      );
    }
    if (value.error !== undefined && value.error !== null)
      return pending.reject(rpcFailure(pending.method, JsonNode.of(text).get('error'), status));
    if (isRecord(value.result)) return pending.resolve({ text, result: value.result, entry });
    pending.reject(
      new Failure('protocol', `The reply to ${pending.method} has neither a result object nor an error.`, {
        evidence: text,
      }),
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

  private answer({ text, value, entry }: Incoming, method: string): void {
    const request = JsonNode.of(text);
    const reply = (outcome: string): Promise<void> =>
      this.transport.send({
        text: `{"jsonrpc":"2.0","id":${request.get('id')?.raw},${outcome}}`,
        value: { id: isId(value.id) ? value.id : undefined },
      });
    if (method === 'ping') return this.sendQuietly(reply('"result":{}'));
    const withdrawal = new AbortController();
    this.serving.set(value.id, withdrawal);
    const params = request.get('params') ?? JsonNode.of('{}');
    const serve = async (): Promise<void> => {
      const outcome = await this.whileOpen(withdrawal.signal, (open) =>
        this.client.serve(method, params, { entry, path: ['params'] }, open),
      ).then(
        (result) => `"result":${compactJson(result)}`,
        (error: unknown) => `"error":${errorJson(error)}`,
      );
      this.serving.delete(value.id);
      this.servedAt = performance.now();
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
