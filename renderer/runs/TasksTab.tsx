import './runs.css';
import { type ReactNode, useEffect, useState } from 'react';
import { isUnfinished, type TaskSummary } from '../../shared/catalog.ts';
import { clip } from '../../shared/format.ts';
import type { ServerState } from '../../shared/servers.ts';
import { whyOld } from '../../shared/stamp.ts';
import { ask } from '../bridge.ts';
import { RunPane } from '../content/RunPane.tsx';
import { formatWhen } from '../ui/format-when.ts';
import { useChangeCount, useLoaded } from '../ui/hooks.ts';
import { Empty } from '../ui/notices.tsx';
import { Split } from '../ui/panes.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';
import { awaitTask, useTaskRuns } from './tasks-store.ts';
import { TaskState, TaskStatus } from './TaskStatus.tsx';

function TaskRow({
  server: { profile, session, calls, now },
  task,
}: {
  server: ServerState;
  task: TaskSummary;
}): ReactNode {
  const { taskId, tool, stamp, createdAt = '' } = task;
  const old = stamp && whyOld(stamp, now);
  // A second wait would put the task's questions to the user twice.
  const followed = calls.some((call) => call.task?.taskId === taskId);
  return (
    <li className="row task">
      <div className="item-name grow">
        <span className="clipped">
          {tool && <SafeText text={`${clip(tool, 100)} `} />}
          <TaskState task={task} old={old !== undefined} />
        </span>
        {old && <span className="clipped warning small">Old. {old}</span>}
        <code className="clipped dim item-address">
          {Date.parse(createdAt) > 0 && `${formatWhen(createdAt)} `}
          <SafeText text={clip(taskId, 200)} />
        </code>
      </div>
      {isUnfinished(task) && session?.cancelsTasks && (
        <button type="button" onClick={() => void act('cancelTask', { serverId: profile.id, taskId })}>
          Cancel
        </button>
      )}
      <button
        type="button"
        disabled={!session || followed || task.status === 'gone'}
        onClick={() => void awaitTask(profile.id, taskId)}
      >
        {isUnfinished(task) ? 'Wait for it' : 'Show result'}
      </button>
    </li>
  );
}

export function TasksTab({ server }: { server: ServerState }): ReactNode {
  const serverId = server.profile.id;
  const connected = server.session !== undefined;
  const run = useTaskRuns((runs) => runs[serverId]);
  const [typed, setTyped] = useState('');
  const { value: tasks } = useLoaded(String(useChangeCount('tasksChanged', { serverId })), () =>
    ask('listTasks', { serverId }),
  );
  useEffect(() => {
    if (connected) void act('refreshTasks', { serverId });
  }, [serverId, connected, server.since]);
  return (
    <Split name="tasks" sizes={[undefined, '40%']}>
      <div className="column">
        <form
          className="toolbar"
          onSubmit={(event) => {
            event.preventDefault();
            void awaitTask(serverId, typed.trim());
          }}
        >
          <input
            className="mono"
            aria-label="Task id"
            placeholder="The id of another task"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
          <button type="submit" disabled={!connected || typed.trim() === ''}>
            Look up
          </button>
          <button type="button" disabled={!connected} onClick={() => void act('refreshTasks', { serverId })}>
            Refresh
          </button>
        </form>
        {tasks?.length === 0 && <Empty>No tasks yet. A tool call that becomes a task is listed here.</Empty>}
        {tasks && tasks.length > 0 && (
          <ul className="scrolls task-list" aria-label="Tasks">
            {tasks.map((task) => (
              <TaskRow key={task.taskId} server={server} task={task} />
            ))}
          </ul>
        )}
      </div>
      <RunPane server={server} run={run} name="task" empty="Choose a task to see its result.">
        {run && <TaskStatus server={server} callId={run.callId} />}
      </RunPane>
    </Split>
  );
}
