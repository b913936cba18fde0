import type { ReactNode } from 'react';
import { openDialog, useApp, viewedServer } from '../workbench/app-store.ts';
import type { Contribution } from '../workbench/contribution.ts';
import { RemovedPage, RemovedSection, showRemoved } from './Removed.tsx';
import { VersionsDialog } from './VersionsDialog.tsx';

function Overlay(): ReactNode {
  const serverId = useApp((app) => (app.dialog === 'versions' ? viewedServer(app)?.profile.id : undefined));
  return serverId && <VersionsDialog serverId={serverId} />;
}

export const contribution: Contribution = {
  sidebar: { rank: 85, Section: RemovedSection },
  pages: { removed: RemovedPage },
  Overlay,
  commands: (server) => [
    ...(server ? [{ title: 'Undo changes…', group: server.name, run: () => openDialog('versions') }] : []),
    { title: 'Restore something that was removed', group: 'Servers', run: showRemoved },
  ],
};
