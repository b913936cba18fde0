import type { ReactNode } from 'react';
import type { TaskSummary } from '../../shared/catalog.ts';
import { clip } from '../../shared/format.ts';
import type { ServerState } from '../../shared/servers.ts';
import { SafeText } from '../ui/SafeText.tsx';

const TONES = new Map([
  ['working', 'warning'],
  ['input_required', 'warning'],
  ['completed', 'ok'],
  ['failed', 'error'],
]);

export function TaskState({ task: { status, message }, old }: { task: TaskSummary; old?: boolean }): ReactNode {
  return (
    <>
      <span className={(old ? undefined : TONES.get(status)) ?? 'dim'}>
        <SafeText text={status} />
      </span>{' '}
      {message && <SafeText text={message} />}
    </>
  );
}

/** The task that a running call has become. */
export function TaskStatus({ server, callId }: { server: ServerState; callId: string }): ReactNode {
  const task = server.calls.find((call) => call.callId === callId)?.task;
  return (
    task && (
      <p className="wrapped" role="status">
        Task{' '}
        <code className="dim">
          <SafeText text={clip(task.taskId, 100)} />
        </code>{' '}
        <TaskState task={task} />
      </p>
    )
  );
}
