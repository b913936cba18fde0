// Works out which request a message answers, and which it belongs under.
import type { Direction, RpcMessage, WireMessage } from '../../shared/entries.ts';
import { isRecord, JsonNode } from '../../shared/json.ts';
import { announcedTask } from '../../shared/tasks.ts';

/** Requests that may be continued are forgotten oldest first, since a server need never be asked again. */
const MOST_CONTINUABLE = 10_000;
/** So are a server's own requests, which it can withdraw, and send again, without end. */
const MOST_OPEN_FROM_SERVER = 100_000;
const REMEMBERED_CALLS = 32;
/** stderr is another pipe than a reply's, and may be read this many ms after a reply that it preceded. */
const PIPE_LAG = 25;
/** A sandbox's times are set against ours by a clock of whole ms. */
const CLOCK_ERROR = 1;
/** Requests that stay open, or that open the session, and so cause nothing. */
const NOT_A_CALL = new Set(['subscriptions/listen', 'server/discover', 'initialize', 'ping']);

export interface OpenRequest {
  n: number;
  key: string;
  began: number;
  ended?: number;
  failed?: boolean;
  method: string;
  tool: string | undefined;
  via: number | undefined;
  progressKey: string | undefined;
}

/** A server may send anything as an id, and not everything can be turned into text. */
const keyOf = (id: unknown): string => (typeof id === 'object' && id !== null ? '{}' : String(id));
const roundKey = (method: string, tool: string | undefined, state: unknown): string =>
  `round ${method} ${tool} ${keyOf(state)}`;

export class RequestTracker {
  private readonly open = { in: new Map<string, OpenRequest>(), out: new Map<string, OpenRequest>() };
  /** The request behind each progress token, task and round that waits for input. */
  private readonly origins = new Map<string, number>();
  /** The last of ours to end. */
  private readonly ended: OpenRequest[] = [];

  /** Notes a request. Gives its tool, and the request that it continues. */
  begin(n: number, method: string, { dir, text, value, via }: WireMessage): { tool?: string; under?: number } {
    const params = JsonNode.of(text).get('params');
    const tool = method === 'tools/call' ? (params?.get('name')?.string ?? '') : undefined;
    const token = params?.get('_meta', 'progressToken');
    const progressKey = token && `progress ${dir} ${token.string ?? token.raw}`;
    if (progressKey) this.remember(progressKey, n);
    const key = keyOf(value.id);
    this.open[dir].set(key, { n, key, began: performance.now(), method, tool, via, progressKey });
    if (this.open.in.size > MOST_OPEN_FROM_SERVER)
      this.open.in = new Map([...this.open.in].slice(MOST_OPEN_FROM_SERVER / 2));
    const [state, task] = [params?.get('requestState'), params?.get('taskId')];
    const continued =
      state || params?.get('inputResponses') ? roundKey(method, tool, state?.string) : task && `task ${task.string}`;
    return { tool, under: continued === undefined ? undefined : this.origins.get(continued) };
  }

  /** The request that a reply or an event ends. `dir` is the way that the request went. */
  end(dir: Direction, { id, result }: RpcMessage, via?: number): OpenRequest | undefined {
    const requests = this.open[dir];
    // An error without an id belongs to the request that the same POST carried.
    const anonymous = (id ?? null) === null && via !== undefined;
    const key = anonymous ? [...requests].find(([, request]) => request.via === via)?.[0] : keyOf(id);
    const request = key === undefined ? undefined : requests.get(key);
    if (key === undefined || !request) return undefined;
    requests.delete(key);
    request.ended = performance.now();
    request.failed = !isRecord(result) || result.isError === true;
    if (dir === 'out' && this.ended.push(request) > REMEMBERED_CALLS) this.ended.shift();
    const outcome = isRecord(result) ? result : {};
    const task = announcedTask(request.method, result);
    if (outcome.resultType === 'input_required')
      this.remember(roundKey(request.method, request.tool, outcome.requestState), request.n);
    // A task goes on reporting progress after the reply.
    if (task) this.remember(`task ${task.taskId}`, request.n);
    else if (request.progressKey) this.origins.delete(request.progressKey);
    return request;
  }

  /** One of our requests that is open, or has only just ended. */
  ours(id: unknown): number | undefined {
    const key = keyOf(id);
    return (this.open.out.get(key) ?? this.ended.findLast((request) => request.key === key))?.n;
  }

  /** The newest call at `time`. Unless that is exact, it is when something was read, and a call that failed comes first. */
  runningAt(time: number, isExact = false): number | undefined {
    const lag = isExact ? CLOCK_ERROR : PIPE_LAG;
    const running = [...this.ended, ...this.open.out.values()].filter(
      ({ method, began, ended = time }) => !NOT_A_CALL.has(method) && began <= time && time <= ended + lag,
    );
    return (running.findLast(({ failed }) => failed && !isExact) ?? running.at(-1))?.n;
  }

  /** The request that a notification is about. */
  subjectOf(dir: Direction, { method, params }: RpcMessage): number | undefined {
    if (!isRecord(params)) return undefined;
    if (method === 'notifications/progress')
      return this.origins.get(`progress ${dir === 'in' ? 'out' : 'in'} ${keyOf(params.progressToken)}`);
    return typeof params.taskId === 'string' ? this.origins.get(`task ${params.taskId}`) : undefined;
  }

  private remember(key: string, n: number): void {
    this.origins.set(key, n);
    if (this.origins.size > MOST_CONTINUABLE) this.origins.delete(this.origins.keys().next().value ?? key);
  }
}
