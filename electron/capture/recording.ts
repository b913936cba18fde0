// A capture read as what a server was asked and how it answered. Bodies stay on disk until they are wanted.
import { Failure } from '../../shared/failure.ts';
import { type Question, questionOf } from '../../shared/capture/question.ts';
import { JsonNode, tryParseJson } from '../../shared/json.ts';
import { Capture } from './capture.ts';
import { chooseServer, HANDSHAKES, isEntryOf, type RecordedServer } from './recorded-servers.ts';
import { readableHead } from '../../shared/capture/rows.ts';
import { announcementIn, RecordedTask } from './recorded-task.ts';

const ABOUT_THE_CONNECTION = new Set([...HANDSHAKES, 'ping', 'logging/setLevel', 'subscriptions/listen']);
const NOT_REPLAYED = new Set(['notifications/cancelled', 'notifications/subscriptions/acknowledged']);

/** An entry of the capture, and how many milliseconds after its request it came. */
export interface Cue {
  position: number;
  delay: number;
}

export interface Exchange extends Question {
  /** The position of its request. */
  position: number;
  /** For a task, the message that tells how it ended, or else the last news of it. */
  reply: Cue;
  /** Set if the server answered with a task. The requests about it are no exchanges of their own. */
  task?: RecordedTask;
  during: Cue[];
  /** Notifications between its reply and the next request. */
  after: Cue[];
}

type TaskExchange = Exchange & { task: RecordedTask; time: number };

interface Open extends Omit<Exchange, 'reply'> {
  time: number;
  progressToken: string | undefined;
}

export function isListing(method: string): boolean {
  return method.endsWith('/list');
}

/** Undefined for a line that was damaged. */
function messageIn(line: string): JsonNode | undefined {
  return tryParseJson(line) === undefined ? undefined : JsonNode.of(line).get('message');
}

export class Recording {
  /** In the order asked. A request that got no reply is left out. */
  readonly exchanges: Exchange[] = [];
  /** The result of the first handshake that succeeded. */
  handshake: JsonNode | undefined;
  /** The exchanges that were answered with a task, by its id. */
  readonly tasks = new Map<string, TaskExchange>();
  private readonly open = new Map<number | undefined, Open>();
  private newest: Open | undefined;
  /** Tasks that have not ended, whose notifications still come during their request. */
  private readonly working = new Map<string, Open>();

  constructor(
    readonly capture: Capture,
    /** Leaves out the entries of all others. */
    private readonly server?: RecordedServer,
  ) {
    for (const { position, line } of capture.lines()) this.take(position, line);
    this.exchanges.sort((a, b) => a.position - b.position);
  }

  /** A capture of several servers needs the name of one. */
  static async open(path: string, server?: string): Promise<Recording> {
    const capture = await Capture.open(path);
    try {
      return new Recording(capture, chooseServer(capture, server));
    } catch (error) {
      capture.close();
      throw error;
    }
  }

  get name(): string {
    return this.server?.name ?? this.capture.header.name;
  }

  message(position: number): JsonNode {
    const message = messageIn(this.capture.line(position));
    if (!message) throw new Failure('storage', `Entry ${position + 1} of the capture is damaged.`);
    return message;
  }

  /** An object with the `result` or the `error` that the request came to, also by way of a task. */
  answer({ reply, task }: Exchange): JsonNode {
    const message = this.message(reply.position);
    return task ? task.outcomeIn(message) : message;
  }

  private take(position: number, line: string): void {
    const { n, t = 0, kind, dir, re, under, server, method = '', note } = readableHead(line);
    if (note === 'duplicate' || note === 'app' || !isEntryOf(this.server, { n, server })) return;
    if (kind === 'request' && dir === 'out') this.takeRequest(n, t, position, messageIn(line));
    else if (kind === 'event' && re !== undefined) this.open.delete(re);
    else if (kind === 'response' && dir === 'in') this.takeReply(re, t, position, line);
    else if (kind !== 'notification' || dir !== 'in' || NOT_REPLAYED.has(method)) return;
    else if (method.startsWith('notifications/tasks')) {
      const message = messageIn(line);
      this.takeTaskNews(this.taskNamedIn(message?.get('params')), message, t, position);
    } else {
      // Clients that share a tap may use the same progress token, so the capture's own pairing comes first.
      const owner =
        this.open.get(under ?? -1) ?? (method === 'notifications/progress' ? this.awaitingProgress(line) : this.newest);
      const isOpen = owner !== undefined && this.unanswered().includes(owner);
      owner?.[isOpen ? 'during' : 'after'].push({ position, delay: t - owner.time });
    }
  }

  private unanswered(): Open[] {
    return [...this.open.values(), ...this.working.values()];
  }

  private taskNamedIn(params: JsonNode | undefined): TaskExchange | undefined {
    return this.tasks.get(params?.get('taskId')?.string ?? '');
  }

  /** `asked` is the method that `message` answers. */
  private takeTaskNews(
    exchange: TaskExchange | undefined,
    message: JsonNode | undefined,
    time: number,
    position: number,
    asked?: string,
  ): void {
    if (!exchange || !message || exchange.task.hasOutcome) return;
    const delay = time - exchange.time;
    if (exchange.task.note(message, delay, asked)) exchange.reply = { position, delay };
    if (exchange.task.hasOutcome) this.working.delete(exchange.task.id);
  }

  private awaitingProgress(line: string): Open | undefined {
    const token = messageIn(line)?.get('params', 'progressToken')?.raw;
    return token === undefined ? undefined : this.unanswered().findLast((open) => open.progressToken === token);
  }

  private takeRequest(n: number | undefined, time: number, position: number, message: JsonNode | undefined): void {
    const method = message?.get('method')?.string;
    if (method === undefined || (ABOUT_THE_CONNECTION.has(method) && !HANDSHAKES.has(method))) return;
    const params = message?.get('params');
    const progressToken = params?.get('_meta', 'progressToken')?.raw;
    const request = { ...questionOf(method, params), position, time, progressToken, during: [], after: [] };
    this.open.set(n, request);
    if (!method.startsWith('tasks/') || !this.taskNamedIn(params)) this.newest = request;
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
    const followed = request.method.startsWith('tasks/') ? this.taskNamedIn(request.params) : undefined;
    if (followed) return this.takeTaskNews(followed, messageIn(line), time, position, request.method);
    // Only the last round holds the answer, and no other input could lead to another.
    if (line.includes('"input_required"') && messageIn(line)?.get('result', 'resultType')?.string === 'input_required')
      return;
    const exchange: Exchange & Open = { ...request, reply: { position, delay: time - request.time } };
    this.exchanges.push(exchange);
    const announced = line.includes('"taskId"')
      ? announcementIn(request.method, messageIn(line)?.get('result'))
      : undefined;
    if (!announced) return;
    const task = new RecordedTask(announced, exchange.reply.delay);
    this.tasks.set(task.id, Object.assign(exchange, { task }));
    if (!task.hasOutcome) this.working.set(task.id, request);
  }
}
