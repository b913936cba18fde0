// The tasks that are known of a server: those started here, and those that it lists or announces.
import { isUnfinished, type TaskSummary } from '../../shared/catalog.ts';
import { asFailure, Failure } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import type { Masker } from '../secrets/masker.ts';
import type { Reply } from '../protocol/peer.ts';
import { RPC } from '../protocol/rpc-errors.ts';
import type { Listed, Session } from '../protocol/session.ts';
import { isTask, type Task } from '../../shared/tasks.ts';
import { cancelTask, followTask, type TaskOptions } from '../protocol/tasks.ts';
import { StreamMasker } from '../secrets/stream-masker.ts';
import type { Stamps } from './stamps.ts';

const MOST_TASKS = 1000;

export function summarizeTask(
  { taskId, status, statusMessage, createdAt }: Task,
  masker: Masker,
  messages: StreamMasker,
): TaskSummary {
  const shown = (text: unknown): string | undefined =>
    typeof text === 'string' ? clip(masker.mask(text), 500) : undefined;
  return {
    taskId: masker.mask(taskId),
    status: shown(status) ?? 'unknown',
    message: typeof statusMessage === 'string' ? shown(messages.maskSaid(statusMessage)) : undefined,
    createdAt: shown(createdAt),
  };
}

async function listTasks(session: Session): Promise<Listed[]> {
  if (session.modern || !session.declares('tasks', 'list')) return [];
  return session.list('tasks').catch((error: unknown) => {
    // A session that was resumed by its id has declared nothing, so the list was only worth a try.
    if (!session.details.serverCapabilities && asFailure(error).details.rpc?.code === RPC.methodNotFound) return [];
    throw error;
  });
}

export class TaskBoard {
  private messages: StreamMasker | undefined;
  /** By masked id, oldest first. */
  private readonly tasks = new Map<string, { id: string; summary: TaskSummary }>();

  constructor(
    private readonly masker: Masker,
    private readonly stamps: Stamps,
    private readonly changed: () => void,
  ) {}

  get summaries(): TaskSummary[] {
    return Array.from(this.tasks.values(), ({ summary }) => summary).toReversed();
  }

  note(task: unknown, tool?: string): void {
    if (!isTask(task)) return;
    const summary = summarizeTask(task, this.masker, (this.messages ??= new StreamMasker(this.masker)));
    summary.tool = tool ?? this.tasks.get(summary.taskId)?.summary.tool;
    summary.stamp = this.stamps.take();
    this.tasks.set(summary.taskId, { id: task.taskId, summary });
    if (this.tasks.size > MOST_TASKS) this.tasks.delete(this.tasks.keys().next().value ?? '');
    this.changed();
  }

  /** Each unfinished task that the server does not list is asked after. */
  async refresh(session: Session): Promise<void> {
    const listed = await listTasks(session);
    for (const { value } of listed) this.note(value);
    const seen = new Set(listed.map(({ value }) => value.taskId));
    const unfinished = this.summaries.filter((task) => isUnfinished(task) && !seen.has(this.realId(task.taskId)));
    await Promise.all(unfinished.map(({ taskId }) => this.update(session, taskId)));
  }

  async cancel(session: Session, taskId: string): Promise<void> {
    await cancelTask(session, this.realId(taskId));
    await this.update(session, taskId);
  }

  /** Learns how a task ended, if that has not been seen, after the wait for it is over. */
  async settle(session: Session, realId: string): Promise<void> {
    const known = this.tasks.get(this.masker.mask(realId))?.summary;
    if (known && isUnfinished(known)) await this.update(session, known.taskId);
  }

  /** Giving up the wait leaves the task running. */
  result(session: Session, taskId: string, options: TaskOptions): Promise<Reply> {
    const onTask = (task: Task): void => {
      this.note(task);
      options.onTask?.(task);
    };
    return followTask(session, { taskId: this.realId(taskId) }, { ...options, onTask, keepTask: true });
  }

  /** A task that the server refuses to speak of is gone. */
  private async update(session: Session, maskedId: string): Promise<void> {
    const taskId = this.realId(maskedId);
    try {
      this.note({ ...(await session.request('tasks/get', JSON.stringify({ taskId }))).result, taskId });
    } catch (error) {
      if (!(error instanceof Failure) || error.code !== 'rpc') throw error;
      this.note({ taskId, status: 'gone', statusMessage: error.message });
    }
  }

  private realId(maskedId: string): string {
    return this.tasks.get(maskedId)?.id ?? maskedId;
  }
}
