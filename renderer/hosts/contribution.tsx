import './hosts.css';
import { lazy, type ReactNode, Suspense } from 'react';
import { openDialog, show, useApp, viewedServer } from '../shell/app-store.ts';
import type { Contribution } from '../shell/contribution.ts';
import { openImport } from './hosts-store.ts';
import { HostsSection } from './HostsSection.tsx';
import { hasOpenInputs, InputsBanner } from './Inputs.tsx';

const ImportDialog = lazy(() => import('./ImportDialog.tsx'));
const ExportDialog = lazy(() => import('./ExportDialog.tsx'));
const MachinePage = lazy(() => import('./MachinePage.tsx'));

function Dialogs(): ReactNode {
  const dialog = useApp((app) => app.dialog);
  const serverId = useApp((app) => viewedServer(app)?.profile.id);
  return (
    <Suspense>
      {dialog === 'import' && <ImportDialog />}
      {dialog === 'export-config' && serverId && <ExportDialog serverId={serverId} />}
    </Suspense>
  );
}

export const contribution: Contribution = {
  sidebar: { rank: 40, Section: HostsSection },
  pages: {
    machine: () => (
      <Suspense>
        <MachinePage />
      </Suspense>
    ),
  },
  Overlay: Dialogs,
  ServerBanner: InputsBanner,
  dropped: { name: /\.(jsonc?|toml|ya?ml|md|txt)$/i, open: (file) => openImport({ file }) },
  commands: (server) => [
    { title: 'Import servers…', group: 'Hosts', run: () => openImport({}) },
    { title: 'Audit this machine', group: 'Hosts', run: () => show('machine', '') },
    ...(server ? [{ title: 'Export for a host…', group: server.name, run: () => openDialog('export-config') }] : []),
    ...(server && hasOpenInputs(server)
      ? [{ title: 'Enter the values that its config asks for…', group: server.name, run: () => openDialog('inputs') }]
      : []),
  ],
};
