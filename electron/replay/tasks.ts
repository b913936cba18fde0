// Gives a client a recorded answer by way of a task, in the form of the client's era.
import { type JsonNode, jsonObject, withMembers } from '../../shared/json.ts';
import { RPC } from '../protocol/rpc-errors.ts';
import { unlessAborted } from '../base/waiting.ts';
import type { Exchange } from '../capture/recording.ts';
import { type Outcome, outcomeForEra, refused } from './eras.ts';
import { CANCELLED, RELATED_TASK } from '../capture/recorded-task.ts';

const POLL_INTERVAL = { paced: 250, instant: 50 };

export class ReplayedTask {
  private readonly cancellation = new AbortController();
  private readonly startedAt = performance.now();
  private readonly createdAt = new Date().toISOString();
  private lastUpdatedAt = this.createdAt;
  private readonly done: Promise<JsonNode>;
  private answer: JsonNode | undefined;
  /** A task whose end was not recorded stays at work for as many polls as it did then. */
  private pollsLeft: number;

  /** `play` resolves with the answer when that is due. */
  constructor(
    readonly id: string,
    private readonly exchange: Exchange,
    private readonly instant: boolean,
    play: (signal: AbortSignal) => Promise<JsonNode>,
  ) {
    const { task } = exchange;
    this.pollsLeft = task && !task.hasOutcome ? task.polls : 0;
    this.done = play(this.cancellation.signal)
      .catch(() => CANCELLED)
      .then((answer) => {
        this.lastUpdatedAt = new Date().toISOString();
        return (this.answer ??= answer);
      });
  }

  announcement(modern: boolean): string {
    const task = this.state(modern, 'working');
    return modern ? withMembers(task, new Map([['resultType', '"task"']])) : jsonObject([['task', task]]);
  }

  /** Takes tasks/get, tasks/result, tasks/cancel and tasks/update. */
  async serve(method: string, modern: boolean, signal: AbortSignal): Promise<Outcome> {
    if (method === 'tasks/result') {
      const [member, value] = outcomeForEra(this.exchange.method, await unlessAborted(this.done, signal), modern);
      return [member, member === 'result' ? this.related(value) : value];
    }
    if (method === 'tasks/cancel') {
      const status = this.status(modern);
      // Without the waits, a task is over before the client can cancel it as it did in the recording.
      const isOpen = status === 'working' || this.exchange.task?.hasOutcome === false || this.answer === CANCELLED;
      if (!isOpen && !modern) return refused(RPC.invalidParams, `The task is already ${status}.`);
      if (isOpen) this.cancel();
    }
    if (modern && method !== 'tasks/get') return ['result', '{"resultType":"complete"}'];
    const state = this.state(modern);
    if (method === 'tasks/get' && this.pollsLeft > 0) this.pollsLeft--;
    return ['result', modern ? withMembers(state, new Map([['resultType', '"complete"']])) : state];
  }

  cancel(): void {
    [this.answer, this.pollsLeft] = [CANCELLED, 0];
    this.cancellation.abort();
  }

  state(modern: boolean, status = this.status(modern)): string {
    const { id: taskId, createdAt, lastUpdatedAt, instant, exchange, answer } = this;
    const elapsed = instant && status !== 'working' ? Infinity : performance.now() - this.startedAt;
    const state = JSON.stringify({
      taskId,
      status,
      statusMessage: exchange.task?.remarks.findLast(({ delay }, index) => index === 0 || delay <= elapsed)?.text,
      createdAt,
      lastUpdatedAt,
      [modern ? 'ttlMs' : 'ttl']: null,
      [modern ? 'pollIntervalMs' : 'pollInterval']: POLL_INTERVAL[instant ? 'instant' : 'paced'],
    });
    const holdsOutcome = modern && answer && (status === 'completed' || status === 'failed');
    return holdsOutcome ? withMembers(state, new Map([outcomeForEra(exchange.method, answer, true)])) : state;
  }

  private status(modern: boolean): string {
    const { answer, pollsLeft } = this;
    if (!answer || pollsLeft > 0) return 'working';
    if (answer === CANCELLED) return 'cancelled';
    const toolFailed = !modern && answer.get('result', 'isError')?.raw === 'true';
    return answer.get('result') && !toolFailed ? 'completed' : 'failed';
  }

  private related(result: string): string {
    const meta = this.answer?.get('result', '_meta');
    const relation = new Map([[RELATED_TASK, JSON.stringify({ taskId: this.id })]]);
    return withMembers(result, new Map([['_meta', withMembers(meta?.type === 'object' ? meta.raw : '{}', relation)]]));
  }
}
