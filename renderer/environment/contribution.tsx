import type { ReactNode } from 'react';
import { failingFindings } from '../../shared/reports.ts';
import type { ServerState } from '../../shared/servers.ts';
import type { Contribution } from '../workbench/contribution.ts';
import { proposeAudit, showView, useReport } from './audit-store.ts';
import { BASE_CHOICES, chooseBase } from './BasePicker.tsx';
import { EnvironmentTab } from './EnvironmentTab.tsx';

function FindingCount({ server }: { server: ServerState }): ReactNode {
  const report = useReport(server.profile.id);
  const count = report ? failingFindings(report).length : 0;
  return count > 0 && <b className="error" title="Findings that need attention">{` ${count}`}</b>;
}

export const contribution: Contribution = {
  tabs: [
    {
      id: 'environment',
      label: 'Environment',
      rank: 50,
      appliesTo: ({ profile }) => profile.transport === 'stdio',
      Badge: FindingCount,
      View: EnvironmentTab,
    },
  ],
  commands(server) {
    if (server?.profile.transport !== 'stdio') return [];
    const { id } = server.profile;
    return [
      { title: 'Run with decoys…', run: () => proposeAudit(id, false) },
      { title: 'Find the least environment…', run: () => proposeAudit(id, true) },
      { title: 'Compare hosts', run: () => showView(id, 'hosts') },
      { title: 'Show the audit report', run: () => showView(id, 'report') },
      ...BASE_CHOICES.map(({ id: base, label }) => ({
        title: `Environment: start from ${label.toLowerCase()}`,
        run: () => chooseBase(id, base),
      })),
    ].map((command) => ({ ...command, group: server.name }));
  },
};
