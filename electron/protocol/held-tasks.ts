// In 2025-11-25 a server may ask for elicitation or sampling as a task, which the client holds and the server polls.
import { randomUUID } from 'node:crypto';
import { type JsonNode, withMembers } from '../../shared/json.ts';
import { unlessAborted } from '../base/waiting.ts';
import { refusal, RPC } from './rpc-errors.ts';

const MOST_HELD = 1000;
const POLL_INTERVAL = 1000;

interface Held {
  task: { taskId: string; status: string; createdAt: string; lastUpdatedAt: string; ttl: null; pollInterval: number };
  cancellation: AbortController;
  result: Promise<string>;
}

function finish({ task }: Held, status: string): void {
  if (task.status === 'working') Object.assign(task, { status, lastUpdatedAt: new Date().toISOString() });
}

function cancel(held: Held): void {
  finish(held, 'cancelled');
  held.cancellation.abort(refusal(RPC.internal, 'The task was cancelled.'));
}

export class HeldTasks {
  private readonly held = new Map<string, Held>();

  start(work: (signal: AbortSignal) => Promise<string>): string {
    if (this.held.size === MOST_HELD) throw refusal(RPC.internal, `A session may create ${MOST_HELD} tasks at most.`);
    const [taskId, createdAt, cancellation] = [randomUUID(), new Date().toISOString(), new AbortController()];
    const held: Held = {
      task: { taskId, status: 'working', createdAt, lastUpdatedAt: createdAt, ttl: null, pollInterval: POLL_INTERVAL },
      cancellation,
      result: unlessAborted(work(cancellation.signal), cancellation.signal),
    };
    held.result.then(
      () => finish(held, 'completed'),
      () => finish(held, 'failed'),
    );
    this.held.set(taskId, held);
    return JSON.stringify({ task: held.task });
  }

  async serve(method: string, params: JsonNode): Promise<string> {
    if (method === 'tasks/list') return JSON.stringify({ tasks: Array.from(this.held.values(), ({ task }) => task) });
    if (!['tasks/get', 'tasks/result', 'tasks/cancel'].includes(method))
      throw refusal(RPC.methodNotFound, `Method not found: ${method}`);
    const held = this.held.get(params.get('taskId')?.string ?? '');
    if (!held) throw refusal(RPC.invalidParams, 'There is no such task.');
    if (method === 'tasks/result') {
      const meta = JSON.stringify({ 'io.modelcontextprotocol/related-task': { taskId: held.task.taskId } });
      return withMembers(await held.result, new Map([['_meta', meta]]));
    }
    if (method === 'tasks/cancel') {
      if (held.task.status !== 'working') throw refusal(RPC.invalidParams, `The task is already ${held.task.status}.`);
      cancel(held);
    }
    return JSON.stringify(held.task);
  }

  cancelAll(): void {
    for (const held of this.held.values()) cancel(held);
  }
}
