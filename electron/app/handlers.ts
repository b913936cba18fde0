import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { type BrowserWindow, clipboard, dialog, type OpenDialogOptions } from 'electron';
import { settingsFromPaste } from '../../shared/command-line.ts';
import { DEMO_SETTINGS } from '../../shared/profile.ts';
import type { Workspace } from '../connections/workspace.ts';
import type { Handlers } from './ipc.ts';

export function createHandlers(workspace: Workspace, window: BrowserWindow): Handlers {
  const { captures } = workspace.services;
  let lastFolder = homedir();
  const choose = async (options: OpenDialogOptions): Promise<string | undefined> => {
    const [path] = (await dialog.showOpenDialog(window, { defaultPath: lastFolder, ...options })).filePaths;
    if (path) lastFolder = dirname(path);
    return path;
  };

  return {
    getState: () => workspace.state,
    dismissNotices: () => workspace.dismissNotices(),

    addServer: async ({ pasted }) => ({
      serverId: (await workspace.add(settingsFromPaste(pasted, homedir()))).profile.id,
    }),
    addDemo: async ({ transport }) => ({ serverId: (await workspace.add(DEMO_SETTINGS[transport])).profile.id }),
    saveProfile: (profile) => workspace.save(profile),
    previewProfile: async (profile) => (await workspace.server(profile.id)).preview(profile),
    removeServer: ({ serverId }) => workspace.remove(serverId),

    async connect({ serverId, sessionId, fresh }) {
      const server = await workspace.server(serverId);
      if (fresh) await workspace.save({ ...server.profile, knownSessionId: undefined });
      await server.connect(sessionId);
    },
    disconnect: async ({ serverId }) => (await workspace.server(serverId)).connection?.disconnect(),
    detach: async ({ serverId }) => (await workspace.server(serverId)).connection?.detach(),
    dropStream: async ({ serverId }) => (await workspace.server(serverId)).connection?.transport?.dropStreams?.(),
    retryStreams: async ({ serverId }) => (await workspace.server(serverId)).connection?.streamable?.retryStreams(),
    forgetSession: ({ sessionId }) => workspace.forgetSession(sessionId),
    revealSecret: async ({ serverId, name }) => (await workspace.server(serverId)).reveal(name),

    async listTools({ serverId }) {
      const { toolbox } = await workspace.server(serverId);
      return { tools: toolbox.summaries(), problem: toolbox.problem };
    },
    refreshTools: async ({ serverId }) => (await workspace.server(serverId)).refreshTools(),
    getTool: async ({ serverId, name }) => (await workspace.server(serverId)).toolbox.definition(name),
    callTool: async ({ serverId, callId, name, toolArguments }) =>
      (await workspace.server(serverId)).callTool(callId, name, toolArguments),
    cancelCall: async ({ serverId, callId }) => (await workspace.server(serverId)).toolbox.cancel(callId),

    getRows: (request) => captures.rows(request),
    getDetail: async ({ captureId, entry }) => (await captures.bodies(captureId)).detail(entry),
    getOutline: async ({ captureId, entry, at, from }) => (await captures.bodies(captureId)).outline(entry, at, from),
    getText: async ({ captureId, entry, at, page }) => (await captures.bodies(captureId)).page(entry, at, page),
    copyValue: async ({ captureId, entry, at }) =>
      clipboard.writeText((await captures.bodies(captureId)).text(entry, at)),
    copyText: ({ text }) => clipboard.writeText(text),

    async chooseCapture() {
      const path = await choose({
        properties: ['openFile'],
        filters: [
          { name: 'Captures', extensions: ['jsonl'] },
          { name: 'All files', extensions: ['*'] },
        ],
      });
      if (path) workspace.show('capture', captures.addFile(path));
    },
    choosePath: ({ kind }) => choose({ properties: [kind === 'file' ? 'openFile' : 'openDirectory'] }),
  };
}
