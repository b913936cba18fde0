import type { Contribution } from '../shell/contribution.ts';
import { BASE_CHOICES, chooseBase } from './BasePicker.tsx';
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
  commands: (server) =>
    server?.profile.transport === 'stdio'
      ? BASE_CHOICES.map(({ id, label }) => ({
          title: `Environment: start from ${label.toLowerCase()}`,
          group: server.name,
          run: () => chooseBase(server.profile.id, id),
        }))
      : [],
};
