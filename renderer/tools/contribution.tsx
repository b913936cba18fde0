import { act, showServer, useApp } from '../workbench/app-store.ts';
import { takesCalls } from '../workbench/connecting.ts';
import type { Contribution } from '../workbench/contribution.ts';
import {
  cancelSelected,
  clearArguments,
  editInput,
  INPUT_VIEWS,
  inputOf,
  runSelected,
  selectTool,
  switchView,
  useTools,
} from './tools-store.ts';
import { ToolsTab } from './ToolsTab.tsx';

export const contribution: Contribution = {
  tabs: [
    {
      id: 'tools',
      label: 'Tools',
      rank: 10,
      appliesTo: ({ session, toolCount }) => session?.declaresTools !== false || toolCount > 0,
      Badge: ({ server }) => server.toolCount > 0 && ` ${server.toolCount}`,
      View: ToolsTab,
    },
  ],
  commands(server) {
    if (!server) return [];
    const { id } = server.profile;
    // A tool that is out of sight is never run by a key.
    const tool = (useApp.getState().tabs[id] ?? 'tools') === 'tools' && useTools.getState().selected[id];
    return [
      server.session && { title: 'List the tools again', run: () => act('refreshTools', { serverId: id }) },
      ...(tool && (takesCalls(server) || server.calls.length > 0)
        ? [
            { title: 'Run the selected tool', key: 'Enter', run: () => runSelected(id) },
            { title: 'Cancel the running call', key: '.', run: () => cancelSelected(id) },
          ]
        : []),
      ...(tool
        ? [
            { title: 'Clear the arguments', run: () => clearArguments(tool) },
            {
              title: 'Add _meta to the call',
              run: () => editInput(tool, { meta: inputOf(useTools.getState(), tool).meta ?? '' }),
            },
            ...INPUT_VIEWS.map((view) => ({
              title: `Tool input: ${view.label}`,
              run: () => switchView(tool, view.id),
            })),
          ]
        : []),
    ].flatMap((command) => (command ? { ...command, group: server.name } : []));
  },
  places(server) {
    const serverId = server?.profile.id ?? '';
    return (useTools.getState().lists[serverId]?.tools ?? []).map(({ name }) => ({
      title: name,
      group: 'Tool',
      run() {
        showServer(serverId, 'tools');
        return selectTool(serverId, name);
      },
    }));
  },
};
