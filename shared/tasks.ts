// Tells a reply that announces a task from one that holds the answer.
import { isRecord } from './json.ts';

export type Task = Record<string, unknown> & { taskId: string };

/** The requests that can become tasks in 2025-11-25. */
const LEGACY_METHODS = new Set(['tools/call', 'sampling/createMessage', 'elicitation/create']);

export function isTask(value: unknown): value is Task {
  return isRecord(value) && typeof value.taskId === 'string';
}

/**
 * The task that the result of `method` announces. In the extension it is the result itself, marked by `resultType`.
 * In 2025-11-25 it is the result's `task`. Where the era is not known, only a modern result has a `resultType`.
 */
export function announcedTask(method: string, result: unknown, modern?: boolean): Task | undefined {
  if (!isRecord(result) || method.startsWith('tasks/')) return undefined;
  if (modern ?? result.resultType !== undefined)
    return result.resultType === 'task' && isTask(result) ? result : undefined;
  // A result may have any further members, so one with content is an answer, whatever else it holds.
  return LEGACY_METHODS.has(method) && isTask(result.task) && !result.content ? result.task : undefined;
}
