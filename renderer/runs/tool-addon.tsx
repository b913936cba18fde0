import type { ReactNode } from 'react';
import type { ServerState } from '../../shared/servers.ts';
import { isRunning } from '../content/run.ts';
import type { ToolAddon } from '../tools/addon.ts';
import { keyOf, runSelected, type Tool, useTools } from '../tools/tools-store.ts';
import { PastRuns } from './PastRuns.tsx';
import { mayRunAsTask } from './tasks-store.ts';
import { TaskStatus } from './TaskStatus.tsx';

function Actions({ server, tool }: { server: ServerState; tool: Tool }): ReactNode {
  const running = useTools(({ runs }) => isRunning(runs[keyOf(tool)]));
  return (
    <>
      {mayRunAsTask(server, tool) && !running && (
        <button type="button" onClick={() => void runSelected(tool.serverId, { asTask: true })}>
          Run as a task
        </button>
      )}
      <PastRuns tool={tool} running={running} />
    </>
  );
}

export const addon: ToolAddon = {
  Action: Actions,
  AboveResult: ({ server, run }) => <TaskStatus server={server} callId={run.callId} />,
};
