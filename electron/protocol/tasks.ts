// Follows a task to its result: the 2025-11-25 form, and the extension that replaced it.
import { Failure } from '../../shared/failure.ts';
import { formatDuration } from '../../shared/format.ts';
import { isRecord, JsonNode, jsonObject } from '../../shared/json.ts';
import { announcedTask, isTask, type Task } from '../../shared/tasks.ts';
import { PauseClock } from '../base/pausable-timeout.ts';
import { deferred, unlessAborted, waitAtMost, withDeadline } from '../base/waiting.ts';
import { answerAll } from './input-rounds.ts';
import type { Reply, RequestOptions } from './peer.ts';
import { rpcFailure } from './rpc-errors.ts';
import type { Session } from './session.ts';
import { watchTask } from './subscriptions.ts';

const USUAL_INTERVAL = 1000;
const SHORTEST_INTERVAL = 50;
const LONGEST_INTERVAL = 3_600_000;
const CANCEL_PATIENCE = 500;

export interface TaskOptions extends RequestOptions {
  onTask?: (task: Task) => void;
  /** Giving up leaves the task running. */
  keepTask?: boolean;
}

/** The task that a tool's reply announces in place of a result. */
export function taskIn({ result }: Reply, modern: boolean): Task | undefined {
  return announcedTask('tools/call', result, modern);
}

function intervalOf({ pollIntervalMs, pollInterval }: Task): number {
  const asked = pollIntervalMs ?? pollInterval;
  return typeof asked === 'number' ? Math.min(Math.max(asked, SHORTEST_INTERVAL), LONGEST_INTERVAL) : USUAL_INTERVAL;
}

/** The extension puts the outcome inside the task. */
function outcomeInside({ text, result: { status, result }, entry }: Reply): Reply {
  const task = JsonNode.of(text).get('result');
  if (status === 'failed') throw rpcFailure('The task', task?.get('error'));
  if (!isRecord(result)) throw new Failure('protocol', 'The task is completed, but has no result.', { evidence: text });
  return {
    text: jsonObject([['result', task?.get('result')?.raw ?? '{}']]),
    result,
    entry,
    path: ['result', 'result'],
  };
}

async function poll(session: Session, first: Task, signal: AbortSignal, { onTask }: TaskOptions): Promise<Reply> {
  const { peer, modern } = session;
  const { taskId } = first;
  const params = JSON.stringify({ taskId });
  const answered = new Set<string>();
  let news = deferred();
  const unwatch = peer.watch((method, task) => {
    if (!method.startsWith('notifications/tasks') || !isTask(task) || task.taskId !== taskId) return;
    onTask?.(task);
    if (task.status !== 'working') news.resolve();
  });
  if (first.status === 'working' || first.status === undefined) watchTask(session, taskId, signal);
  try {
    for (let task = first, wait = task.status === 'working'; ; wait = true) {
      if (wait) await waitAtMost(intervalOf(task), unlessAborted(news.promise, signal));
      // Ends the wait that timed out, which still listens to the signal.
      news.resolve();
      news = deferred();
      const reply = await session.request('tasks/get', params, { signal });
      task = { ...reply.result, taskId };
      onTask?.(task);
      if (task.status === 'working') continue;
      if (task.status === 'cancelled') throw new Failure('protocol', `The task ${taskId} was cancelled on the server.`);
      if (!['input_required', 'completed', 'failed'].includes(String(task.status)))
        throw new Failure('protocol', `The task ${taskId} has no known status.`, { evidence: reply.text });
      // tasks/result also carries the server's questions, and is silent for as long as the task runs.
      if (!modern) return await session.request('tasks/result', params, { signal, timeout: 0 });
      if (task.status !== 'input_required') return outcomeInside(reply);
      const requests = JsonNode.of(reply.text).get('result', 'inputRequests')?.members ?? [];
      const fresh = [...requests].filter(([key]) => !answered.has(key) && answered.add(key));
      if (fresh.length === 0) continue;
      const update = jsonObject([
        ['taskId', JSON.stringify(taskId)],
        ['inputResponses', await answerAll(peer, fresh, reply.entry, signal)],
      ]);
      await session.request('tasks/update', update, { signal });
      news.resolve();
    }
  } finally {
    unwatch();
  }
}

export function cancelTask(session: Session, taskId: string, options?: RequestOptions): Promise<Reply> {
  return session.request('tasks/cancel', JSON.stringify({ taskId }), options);
}

async function cancelWhenConnected(session: Session, taskId: string): Promise<Reply> {
  return session.resumed ? cancelWhenConnected(await session.resumed, taskId) : cancelTask(session, taskId);
}

/** Goes on across Detach and Resume. Giving up, by the signal or by `maxRequestDuration`, cancels the task on the server. */
export function followTask(session: Session, task: Task, options: TaskOptions = {}): Promise<Reply> {
  const limit = session.options.maxRequestDuration;
  const expired = (): Failure =>
    new Failure('timeout', `The task ${task.taskId} did not finish within ${formatDuration(limit)}.`, {
      hint: 'If the server needs longer, raise maxRequestDuration.',
    });
  if (task.status) options.onTask?.(task);
  const detached = new PauseClock();
  const follow = async (current: Session, signal: AbortSignal): Promise<Reply> => {
    try {
      return await current.peer.whileOpen(signal, (open) => poll(current, task, open, options));
    } catch (error) {
      if (!current.resumed) throw error;
      return follow(await unlessAborted(current.resumed, signal).finally(detached.pause()), signal);
    }
  };
  const followOrCancel = async (signal: AbortSignal): Promise<Reply> => {
    try {
      return await follow(session, signal);
    } finally {
      // The timeline shows a refusal, and nothing else depends on it.
      if (signal.aborted && !options.keepTask && session.cancelsTasks)
        await waitAtMost(CANCEL_PATIENCE, Promise.allSettled([cancelWhenConnected(session, task.taskId)]));
    }
  };
  return withDeadline(limit, options.signal ?? new AbortController().signal, expired, followOrCancel, detached.total);
}
