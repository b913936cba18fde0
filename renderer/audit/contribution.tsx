import './audit.css';
import type { ReactNode } from 'react';
import type { ServerState } from '../../shared/servers.ts';
import { onDemand } from '../ui/on-demand.tsx';
import { toggleUnfolded } from '../traffic/traffic-store.ts';
import { act, openDialog, showServer, useApp } from '../workbench/app-store.ts';
import type { Command, Contribution } from '../workbench/contribution.ts';
import {
  auditAll,
  choose,
  openAuditDialog,
  showAllAudits,
  startAudit,
  useOverview,
  useOverviewLoader,
  useStanding,
} from './audit-store.ts';
import { Signed, StandingText } from './Sign.tsx';

function Badge({ server }: { server: ServerState }): ReactNode {
  const standing = useStanding(server);
  if (!standing) return null;
  return (
    <span className="audit-badge" title={standing.label}>
      <Signed sign={standing.sign}>{/^\d+/.exec(standing.label)?.[0]}</Signed>
    </span>
  );
}

function ServerMark({ server }: { server: ServerState }): ReactNode {
  const standing = useStanding(server);
  if (server.activity) return <span className="small dim">auditing…</span>;
  return (
    standing && (
      <span className="small">
        <StandingText standing={standing} />
      </span>
    )
  );
}

function ServersAction(): ReactNode {
  useOverviewLoader();
  const hasServers = useApp(({ servers }) => servers.length > 0);
  return (
    hasServers && (
      <button type="button" className="link small" onClick={() => void auditAll()}>
        Audit all
      </button>
    )
  );
}

function serverCommands(server: ServerState): Command[] {
  const serverId = server.profile.id;
  const summary = useOverview.getState().servers[serverId]?.summary;
  const audited = summary !== undefined;
  const idle = server.activity === undefined;
  function compare(): unknown {
    choose(serverId, { part: 'changes' });
    showServer(serverId, 'audit');
    return act('chooseBaseline', { serverId });
  }
  return [
    idle
      ? { title: 'Audit this server', run: () => startAudit(server) }
      : { title: 'Stop the audit', run: () => act('stopActivity', { serverId }) },
    { title: 'Audit options…', run: () => openAuditDialog(serverId, 'options') },
    idle &&
      server.profile.transport === 'stdio' && {
        title: 'Find the least environment',
        run: () => startAudit(server, true),
      },
    summary?.stopped && { title: 'Discard the stopped audit', run: () => act('discardStoppedAudit', { serverId }) },
    audited && { title: 'Decide on this server…', run: () => openAuditDialog(serverId, 'decision') },
    audited && { title: 'Save the audit report…', run: () => openAuditDialog(serverId, 'save') },
    audited && { title: 'Compare the audit with a baseline…', run: compare },
    useApp.getState().tabs[serverId] === 'audit' && { title: 'Show or hide Traffic', run: toggleUnfolded },
  ].flatMap((command) => (command ? { ...command, group: server.name } : []));
}

function overviewCommands(): Command[] {
  const { servers, viewing } = useApp.getState();
  if (servers.length === 0) return [];
  return [
    useOverview.getState().progress
      ? { title: 'Stop auditing all servers', run: () => act('stopAuditAll', undefined) }
      : { title: 'Audit all servers', run: () => auditAll() },
    { title: 'Show the audits of all servers', run: showAllAudits },
    viewing?.kind === 'audits' && { title: 'Save the report of all servers…', run: () => openDialog('audit-save') },
  ].flatMap((command) => (command ? { ...command, group: 'Servers' } : []));
}

export const contribution: Contribution = {
  tabs: [
    {
      id: 'audit',
      label: 'Audit',
      rank: 60,
      Badge,
      View: onDemand(() => import('./AuditTab.tsx')),
      foldsTraffic: true,
    },
  ],
  pages: { audits: onDemand<{ id: string }>(() => import('./AllAuditsPage.tsx')) },
  ServerMark,
  ServersAction,
  commands: (server) => [...(server ? serverCommands(server) : []), ...overviewCommands()],
};
