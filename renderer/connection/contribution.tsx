import { confinedTo } from '../../shared/profile-edits.ts';
import { applyChange, currentProfile } from '../options/draft-store.ts';
import type { Contribution } from '../workbench/contribution.ts';
import { ConnectionTab } from './ConnectionTab.tsx';

function switchConfinement(id: string): unknown {
  const profile = currentProfile(id);
  const { sandbox } = profile;
  return applyChange(id, sandbox?.confined ? { sandbox: { ...sandbox, confined: false } } : confinedTo(profile, {}));
}

export const contribution: Contribution = {
  tabs: [{ id: 'connection', label: 'Connection', rank: 40, View: ConnectionTab }],
  commands(server) {
    if (server?.profile.transport !== 'stdio') return [];
    const title = server.profile.sandbox?.confined ? 'Stop confining this server' : 'Confine this server to a sandbox';
    return [{ title, group: server.name, run: () => switchConfinement(server.profile.id) }];
  },
};
