import type { Contribution } from '../workbench/contribution.ts';
import { BASE_CHOICES, chooseBase } from './BasePicker.tsx';
import { showView } from './environment-store.ts';
import { EnvironmentTab } from './EnvironmentTab.tsx';

export const contribution: Contribution = {
  tabs: [
    {
      id: 'environment',
      label: 'Environment',
      rank: 50,
      appliesTo: ({ profile }) => profile.transport === 'stdio',
      View: EnvironmentTab,
    },
  ],
  commands(server) {
    if (server?.profile.transport !== 'stdio') return [];
    const { id } = server.profile;
    return [
      { title: 'Compare hosts', run: () => showView(id, 'hosts') },
      ...BASE_CHOICES.map(({ id: base, label }) => ({
        title: `Environment: start from ${label.toLowerCase()}`,
        run: () => chooseBase(id, base),
      })),
    ].map((command) => ({ ...command, group: server.name }));
  },
};
