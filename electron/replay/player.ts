// Answers one client as the recorded server did. It knows nothing of how messages travel.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../shared/failure.ts';
import { JsonNode, jsonObject, withMembers } from '../../shared/json.ts';
import { MODERN_REVISION } from '../../shared/revisions.ts';
import { questionOf } from '../../shared/capture/question.ts';
import { type Cue, type Exchange, isListing, type Recording } from '../capture/recording.ts';
import {
  getsTask,
  handshakeResult,
  type Outcome,
  outcomeForEra,
  refused,
  resultForEra,
  revisionAskedIn,
  unsupportedRevision,
} from './eras.ts';
import { Matcher } from './matching.ts';
import { ReplayedTask } from './tasks.ts';

const METHOD_NOT_FOUND = -32601;
const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;
const SUBSCRIPTION_ID = 'io.modelcontextprotocol/subscriptionId';
const LOG_LEVEL = 'io.modelcontextprotocol/logLevel';
const ACKNOWLEDGED_ONLY = new Set(['ping', 'logging/setLevel', 'resources/subscribe', 'resources/unsubscribe']);
const ABOUT_A_TASK = new Set(['tasks/get', 'tasks/result', 'tasks/cancel', 'tasks/update']);
const CHANGE = /^notifications\/(?:(\w+)\/list_changed|resources\/updated)$/;

/** Resolves once the message has been handed over, so that a slow reader slows the replay. */
export type Send = (message: string, isLast?: boolean) => Promise<void> | void;

export interface ReplayOptions {
  /** Leaves out the recorded waits. */
  instant: boolean;
  onMiss?: (explanation: string) => void;
}

interface Request {
  method: string;
  params: JsonNode | undefined;
  modern: boolean;
  send: Send;
  signal: AbortSignal;
}

export function errorReply(code: number, message: string): string {
  return JSON.stringify({ jsonrpc: '2.0', id: null, error: { code, message } });
}

function notification(method: string, params: string): string {
  return `{"jsonrpc":"2.0","method":${JSON.stringify(method)},"params":${params}}`;
}

function subscribed(params: string, id: string): string {
  return withMembers(params, new Map([['_meta', jsonObject([[SUBSCRIPTION_ID, id]])]]));
}

export class Player {
  /** Where a legacy client gets the notifications that belong to no request. */
  sendUnasked: Send | undefined;
  private matcher: Matcher;
  private readonly running = new Map<string, AbortController>();
  private readonly listeners = new Map<AbortSignal, { id: string; filter: JsonNode | undefined; send: Send }>();
  private readonly followed = new Set<Exchange>();
  private readonly tasks = new Map<string, ReplayedTask>();
  private readonly closing = new AbortController();

  constructor(
    private readonly recording: Recording,
    private readonly options: ReplayOptions,
  ) {
    this.matcher = new Matcher(recording.exchanges);
  }

  /** Takes one message. Resolves once a request has been answered or given up, or a subscription has begun. */
  async receive(text: string, send: Send, cancellation = new AbortController()): Promise<void> {
    const message = JsonNode.of(text);
    const [id, method, params] = [message.get('id')?.raw, message.get('method')?.string, message.get('params')];
    if (method === 'notifications/cancelled') this.running.get(params?.get('requestId')?.raw ?? '')?.abort();
    if (id === undefined || method === undefined) return;
    this.running.set(id, cancellation);
    const request = {
      method,
      params,
      modern: revisionAskedIn(params) !== undefined,
      send,
      signal: cancellation.signal,
    };
    if (method === 'subscriptions/listen') return this.listen(id, request);
    const [member, value] = await this.answer(request).catch((error: unknown) =>
      refused(INTERNAL_ERROR, messageOf(error)),
    );
    this.running.delete(id);
    if (!request.signal.aborted) await send(`{"jsonrpc":"2.0","id":${id},"${member}":${value}}`, true);
  }

  close(): void {
    this.closing.abort();
    for (const cancellation of this.running.values()) cancellation.abort();
    for (const task of this.tasks.values()) task.cancel();
  }

  private async answer(request: Request): Promise<Outcome> {
    const { method, params, modern } = request;
    const revision = revisionAskedIn(params) ?? MODERN_REVISION;
    if (revision !== MODERN_REVISION) return ['error', unsupportedRevision(revision)];
    if (method === 'initialize' || method === 'server/discover') {
      this.matcher = new Matcher(this.recording.exchanges);
      this.followed.clear();
      return ['result', handshakeResult(this.recording, method, params)];
    }
    const task = ABOUT_A_TASK.has(method) ? await this.taskNamed(params?.get('taskId')?.string ?? '') : undefined;
    if (task) return task.serve(method, modern, request.signal);
    if (method === 'tasks/list' && (this.tasks.size > 0 || this.recording.tasks.size > 0))
      return ['result', `{"tasks":[${Array.from(this.tasks.values(), (known) => known.state(modern)).join()}]}`];
    const asked = questionOf(method, params);
    const exchange = this.matcher.take(asked);
    if (exchange && getsTask(this.recording, exchange, params)) return this.playAsTask(exchange, request);
    if (exchange) return outcomeForEra(method, await this.play(exchange, request), modern);
    if (ACKNOWLEDGED_ONLY.has(method)) return ['result', resultForEra(method, JsonNode.of('{}'), modern)];
    const message = this.matcher.explainMiss(asked);
    this.options.onMiss?.(message);
    const known = this.recording.exchanges.some((recorded) => recorded.method === method);
    return refused(known || ABOUT_A_TASK.has(method) ? INVALID_PARAMS : METHOD_NOT_FOUND, message);
  }

  private async playAsTask(exchange: Exchange, request: Request): Promise<Outcome> {
    const stem = exchange.task?.id ?? 'task';
    const id = this.tasks.has(stem) ? `${stem}-${this.tasks.size + 1}` : stem;
    const announcement = this.waitFor({ delay: exchange.task?.announcedAfter ?? 0 }, performance.now(), request.signal);
    // The request's own stream ends with the announcement.
    const send: Send = (message) => (request.modern ? undefined : this.sendUnasked?.(message));
    const task = new ReplayedTask(id, exchange, this.options.instant, (signal) =>
      this.play(exchange, { ...request, send, signal }),
    );
    this.tasks.set(id, task);
    await announcement;
    return ['result', task.announcement(request.modern)];
  }

  /** A recorded task that this client did not start is one from an earlier connection, and is over. */
  private async taskNamed(id: string): Promise<ReplayedTask | undefined> {
    const exchange = this.tasks.has(id) ? undefined : this.recording.tasks.get(id);
    if (exchange) {
      const answer = this.recording.answer(exchange);
      this.tasks.set(id, new ReplayedTask(id, exchange, true, async () => answer));
    }
    // Requests may come in one chunk, and what needs no wait is played first.
    await nextTurn();
    return this.tasks.get(id);
  }

  private async play(exchange: Exchange, request: Request): Promise<JsonNode> {
    const startedAt = performance.now();
    // Clients list again when told of a change, so repeating what came with a list could go round for ever.
    const isFresh = !this.followed.has(exchange);
    this.followed.add(exchange);
    for (const cue of isFresh || !isListing(exchange.method) ? exchange.during : []) {
      await this.waitFor(cue, startedAt, request.signal);
      await this.notify(this.recording.message(cue.position), request, request.send);
    }
    await this.waitFor(exchange.reply, startedAt, request.signal);
    const answer = this.recording.answer(exchange);
    if (isFresh) this.follow(exchange, request, startedAt).catch(() => {});
    return answer;
  }

  private async follow({ after }: Exchange, request: Request, startedAt: number): Promise<void> {
    const { signal } = this.closing;
    // The reply goes first.
    if (after.length > 0) await sleep(0, undefined, { signal });
    for (const cue of after) {
      await this.waitFor(cue, startedAt, signal);
      await this.notify(this.recording.message(cue.position), request, request.modern ? undefined : this.sendUnasked);
    }
  }

  private async waitFor({ delay }: Pick<Cue, 'delay'>, startedAt: number, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const remaining = this.options.instant ? 0 : startedAt + delay - performance.now();
    if (remaining >= 1) await sleep(remaining, undefined, { signal });
  }

  private async notify(message: JsonNode, { params, modern }: Request, send: Send | undefined): Promise<void> {
    const method = message.get('method')?.string ?? '';
    const own = message.get('params');
    const recorded = own?.type === 'object' ? own.raw : '{}';
    if (method === 'notifications/progress') {
      const token = params?.get('_meta', 'progressToken');
      if (token) await send?.(notification(method, withMembers(recorded, new Map([['progressToken', token.raw]]))));
    } else if (modern && CHANGE.test(method)) await this.tellListeners(method, recorded);
    else if (!modern || method !== 'notifications/message' || params?.get('_meta', LOG_LEVEL))
      await send?.(message.raw);
  }

  private async tellListeners(method: string, params: string): Promise<void> {
    const list = CHANGE.exec(method)?.[1];
    const uri = JsonNode.of(params).get('uri')?.string;
    for (const { id, filter, send } of this.listeners.values()) {
      const wanted = list
        ? filter?.get(`${list}ListChanged`)?.raw === 'true'
        : filter?.get('resourceSubscriptions')?.items.some((item) => item.string === uri);
      if (wanted) await send(notification(method, subscribed(params, id)));
    }
  }

  private async listen(id: string, { params, send, signal }: Request): Promise<void> {
    const filter = params?.get('notifications');
    this.listeners.set(signal, { id, filter, send });
    signal.addEventListener('abort', () => this.listeners.delete(signal));
    const granted = jsonObject([['notifications', filter?.raw ?? '{}']]);
    await send(notification('notifications/subscriptions/acknowledged', subscribed(granted, id)));
  }
}
