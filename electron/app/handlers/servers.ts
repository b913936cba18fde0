import { homedir } from 'node:os';
import { clipboard, shell } from 'electron';
import { settingsFromPaste } from '../../../shared/command-line.ts';
import { Failure } from '../../../shared/failure.ts';
import { DEMO_SETTINGS } from '../../../shared/profile.ts';
import type { SERVER_REQUESTS } from '../../../shared/requests/servers.ts';
import { AnnouncedNames } from '../../workspace/announced-names.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

export function serverHandlers({ workspace, dialogs }: HandlerContext): HandlersFor<typeof SERVER_REQUESTS> {
  const names = new AnnouncedNames(workspace);
  return {
    getState: () => workspace.state,
    dismissNotices: () => workspace.dismissNotices(),

    addServer: async ({ pasted }) => ({
      serverId: (await names.add(settingsFromPaste(pasted, homedir()))).profile.id,
    }),
    addDemo: async ({ transport }) => ({ serverId: (await workspace.add(DEMO_SETTINGS[transport])).profile.id }),
    saveProfile: (profile) => workspace.save(profile),
    previewProfile: async (profile) => (await workspace.server(profile.id)).preview(profile),
    removeServer: ({ serverId }) => workspace.remove(serverId),

    async connect({ serverId, sessionId, fresh, debug = false }) {
      const server = await workspace.server(serverId);
      if (fresh) await workspace.save({ ...server.profile, knownSessionId: undefined });
      server.debugging = debug;
      await server.connect(sessionId);
      await names.adopt(server);
    },
    async disconnect({ serverId }) {
      const { reloading, connection } = await workspace.server(serverId);
      await Promise.all([reloading.stop(), connection?.disconnect('by you')]);
    },
    async detach({ serverId }) {
      const { reloading, connection } = await workspace.server(serverId);
      await Promise.all([reloading.stop(), connection?.detach()]);
    },
    dropStream: async ({ serverId }) => (await workspace.server(serverId)).connection?.transport?.dropStreams?.(),
    retryStreams: async ({ serverId }) => (await workspace.server(serverId)).connection?.streamable?.retryStreams(),
    stopActivity: async ({ serverId }) => (await workspace.server(serverId)).activity.stop(),
    async reviewServer({ serverId }) {
      await (await workspace.server(serverId)).review();
    },
    async forgetSession({ sessionId }) {
      const serverId = workspace.services.detached.find(sessionId)?.serverId;
      workspace.forgetSession(sessionId);
      if (serverId) (await workspace.server(serverId)).connection?.forget(sessionId);
    },
    async revealSecret({ serverId, captureId, name }) {
      if (workspace.presenting) throw new Failure('state', 'Secrets cannot be revealed while presenting.');
      const server = await workspace.server(serverId);
      if (server.provenanceOf({ captureId }).origin !== 'this capture')
        throw new Failure('state', 'This placeholder is from another capture, whose secrets are not kept.');
      return server.reveal(name);
    },

    copyText: ({ text }) => clipboard.writeText(text),
    choosePath: ({ kind }) => dialogs.open(kind),
    openLink: ({ url }) => shell.openExternal(new URL(url).href),
  };
}
