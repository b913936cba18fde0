import type { ReactNode } from 'react';
import type { ServerState } from '../../shared/servers.ts';
import { act, openDialog, showServer } from '../workbench/app-store.ts';
import { runSelected, useTools } from '../tools/tools-store.ts';
import type { Contribution } from '../workbench/contribution.ts';
import { mayRunAsTask } from './tasks-store.ts';
import { TasksTab } from './TasksTab.tsx';

function RunningCount({ server }: { server: ServerState }): ReactNode {
  const { size } = new Set(server.calls.flatMap(({ task }) => task?.taskId ?? []));
  return size > 0 && ` ${size}`;
}

export const contribution: Contribution = {
  tabs: [
    {
      id: 'tasks',
      label: 'Tasks',
      rank: 18,
      appliesTo: ({ session }) => session?.tasks !== undefined,
      Badge: RunningCount,
      View: TasksTab,
    },
  ],
  commands(server) {
    if (!server) return [];
    const serverId = server.profile.id;
    const tool = server.toolCount > 0 ? useTools.getState().selected[serverId] : undefined;
    const inTools = (run: () => unknown) => (): void => {
      showServer(serverId, 'tools');
      run();
    };
    return [
      tool && { title: 'Show earlier runs of the selected tool', run: inTools(() => openDialog('runs')) },
      tool &&
        mayRunAsTask(server, tool) && {
          title: 'Run the selected tool as a task',
          run: inTools(() => runSelected(serverId, { asTask: true })),
        },
      server.session?.tasks && { title: 'Refresh the tasks', run: () => act('refreshTasks', { serverId }) },
    ].flatMap((command) => (command ? { ...command, group: server.name } : []));
  },
};
