import './hosts.css';
import type { ReactNode } from 'react';
import type { ServerState } from '../../shared/servers.ts';
import { openDialog, show, useApp, viewedServer } from '../workbench/app-store.ts';
import type { Command, Contribution } from '../workbench/contribution.ts';
import { ExportDialog } from './ExportDialog.tsx';
import { openImport, openTap, showWhy, useHosts } from './hosts-store.ts';
import { HostsLinks, HostsSection } from './HostsSection.tsx';
import { ImportDialog } from './ImportDialog.tsx';
import { hasOpenInputs, InputsBanner } from './Inputs.tsx';
import { MachinePage } from './MachinePage.tsx';
import { TapDialog } from './TapDialog.tsx';
import { WhyPage } from './WhyPage.tsx';

function Dialogs(): ReactNode {
  const dialog = useApp((app) => app.dialog);
  const serverId = useApp((app) => viewedServer(app)?.profile.id);
  const tapping = useHosts((hosts) => hosts.tapping);
  return (
    <>
      {dialog === 'tap' && tapping && <TapDialog place={tapping} />}
      {dialog === 'import' && <ImportDialog />}
      {dialog === 'export-config' && serverId && <ExportDialog serverId={serverId} />}
    </>
  );
}

function serverCommands(server: ServerState): Command[] {
  const { origin, transport } = server.profile;
  const place = origin?.file === undefined ? undefined : { file: origin.file, path: origin.path };
  return [
    { title: 'Export for a host…', run: () => openDialog('export-config') },
    hasOpenInputs(server) && { title: 'Enter the values that its config asks for…', run: () => openDialog('inputs') },
    place && { title: 'Tap this server in its host, or remove the tap…', run: () => openTap(place) },
    place && transport === 'stdio' && { title: 'Why does it fail in its host?', run: () => showWhy(place) },
  ].flatMap((command) => (command ? { ...command, group: server.name } : []));
}

export const contribution: Contribution = {
  sidebar: { rank: 40, Section: HostsSection, Link: HostsLinks },
  pages: { machine: MachinePage, why: WhyPage },
  Overlay: Dialogs,
  ServerBanner: InputsBanner,
  dropped: { name: /\.(jsonc?|toml|ya?ml|md|txt)$/i, open: (file) => openImport({ file }) },
  commands: (server) => [
    { title: 'Import servers…', group: 'Hosts', run: () => openImport({}) },
    { title: 'Configs on this machine', group: 'Hosts', run: () => show('machine', '') },
    ...(server ? serverCommands(server) : []),
  ],
};
