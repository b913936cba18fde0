import { act, showServer } from '../shell/app-store.ts';
import type { Contribution } from '../shell/contribution.ts';
import { cancelSelected, runSelected, selectTool, useTools } from './tools-store.ts';
import { ToolsTab } from './ToolsTab.tsx';

export const contribution: Contribution = {
  tabs: [
    {
      id: 'tools',
      label: 'Tools',
      rank: 10,
      Badge: ({ server }) => server.toolCount > 0 && ` ${server.toolCount}`,
      View: ToolsTab,
    },
  ],
  commands(server) {
    if (!server?.session) return [];
    const { id } = server.profile;
    return [
      { title: 'Run the selected tool', group: server.name, key: 'Enter', run: () => runSelected(id) },
      { title: 'Cancel the running call', group: server.name, key: '.', run: () => cancelSelected(id) },
      { title: 'List the tools again', group: server.name, run: () => act('refreshTools', { serverId: id }) },
    ];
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
