import { LOG_LEVELS } from '../../shared/defaults.ts';
import { applyChange } from '../options/draft-store.ts';
import type { Contribution } from '../workbench/contribution.ts';
import { CapabilitiesTab } from './CapabilitiesTab.tsx';

export const contribution: Contribution = {
  tabs: [{ id: 'capabilities', label: 'Capabilities', rank: 19, View: CapabilitiesTab }],
  commands: (server) =>
    server?.session
      ? LOG_LEVELS.map((logLevel) => ({
          title: `Log level: ${logLevel}`,
          group: server.name,
          run: () => applyChange(server.profile.id, { logLevel }),
        }))
      : [],
};
