import type { ReactNode } from 'react';
import { keyOf, useTools } from '../tools/tools-store.ts';
import { onDemand } from '../ui/on-demand.tsx';
import { openDialog, showServer, useApp, viewedServer } from '../workbench/app-store.ts';
import type { Contribution } from '../workbench/contribution.ts';
import { fillIn, FUZZ_DIALOG } from './fuzz-store.ts';

const FuzzDialog = onDemand(() => import('./FuzzDialog.tsx'));

function Overlay(): ReactNode {
  const server = useApp((app) => (app.dialog === FUZZ_DIALOG ? viewedServer(app) : undefined));
  const tool = useTools(({ selected }) => server && selected[server.profile.id]);
  return server && tool && <FuzzDialog key={keyOf(tool)} server={server} tool={tool} />;
}

export const contribution: Contribution = {
  Overlay,
  commands(server) {
    const tool = server && useTools.getState().selected[server.profile.id];
    if (!tool) return [];
    const fill = (): Promise<void> => {
      showServer(tool.serverId, 'tools');
      return fillIn(tool);
    };
    return [
      { title: 'Fill in an example', group: server.name, run: fill },
      { title: 'Try many inputs…', group: server.name, run: () => openDialog(FUZZ_DIALOG) },
    ];
  },
};
