import { basename } from 'node:path';
import { clip, oneLine } from '../../../shared/format.ts';
import { listOf } from '../../../shared/plain-result.ts';
import type { SCRIPT_REQUESTS } from '../../../shared/requests/scripts.ts';
import type { VIEW_REQUESTS } from '../../../shared/requests/views.ts';
import { readHeader } from '../../capture/capture.ts';
import { toolCall } from '../../connections/call.ts';
import { ScriptRecords } from '../../scripts/script-records.ts';
import type { ScriptService } from '../../scripts/script-service.ts';
import type { SavedCall } from '../../scripts/unsaved-script.ts';
import type { SavedServer } from '../../workspace/saved-server.ts';
import { type Handlers, sendEvent } from '../ipc.ts';
import { NotesWindow } from '../notes-window.ts';
import type { HandlerContext, HandlersFor } from './context.ts';
import { recordingWriter, sharingHandlers } from './sharing.ts';
import { viewHandlers } from './views.ts';

const CAPTURE_FILES = { name: 'Captures', extensions: ['jsonl'] };
/** What a clicker sends. */
const CLICKER_KEYS = new Set(['PageDown', 'PageUp', 'Escape']);

export function scriptHandlers(
  context: HandlerContext,
): HandlersFor<typeof SCRIPT_REQUESTS & typeof VIEW_REQUESTS> &
  Pick<Handlers, 'saveReruns' | 'shareCapture' | 'shareScript'> {
  const { workspace, window, dialogs } = context;
  const { captures, dataFolder, announce } = workspace.services;
  const { webContents } = window;
  const records = new ScriptRecords(
    dataFolder,
    (message) => workspace.notify(message),
    () => announce('scriptsChanged'),
  );
  workspace.removals.onScriptRestored = (id) => records.readAgain(id);
  let loadingService: Promise<ScriptService> | undefined;
  const service = (): Promise<ScriptService> =>
    (loadingService ??= import('../../scripts/script-service.ts').then(
      (loaded) => new loaded.ScriptService(workspace, records, recordingWriter(workspace, service), openApp),
    ));

  const notes = new NotesWindow(window, workspace);
  const { handlers: views, openApp } = viewHandlers(context, service);

  let wasFullScreen = false;

  // Keys pressed inside a view never reach the page, and a view must not be able to forge them.
  webContents.on('before-input-event', (event, { type, key }) => {
    if (!workspace.presenting || type !== 'keyDown' || !CLICKER_KEYS.has(key) || !webContents.focusedFrame?.parent)
      return;
    event.preventDefault();
    sendEvent(window, 'presenterKey', key);
  });

  return {
    ...views,
    ...sharingHandlers(context, service),
    listScripts: () =>
      Array.from(records.byId, ([id, { title, path, savedIntoAt }]) => ({
        id,
        title: title ?? basename(path),
        savedIntoAt,
      })),
    getScript: async ({ scriptId }) => (await service()).show(scriptId),
    async openScript({ path }) {
      const chosen = path ?? (await dialogs.open('file', { name: 'Scripts', extensions: ['yaml', 'yml'] }));
      return chosen && (await service()).library.open(chosen);
    },
    openTour: async () => (await service()).openTour(),
    trustScript: async ({ scriptId, version }) => (await service()).editor.trust(scriptId, version),
    editScript: async ({ scriptId, version, edit }) => (await service()).editor.edit(scriptId, version, edit),
    saveCall: async ({ serverId, ...call }) =>
      (await service()).editor.saveCall(await workspace.server(serverId), call),
    saveReruns: async ({ serverId }) => (await service()).editor.saveReruns(await workspace.server(serverId)),
    async saveChat({ model, steps, offered }) {
      const calls: [SavedServer, SavedCall][] = [];
      for (const { serverId, prompt, tool, toolArguments, answers } of steps) {
        const { method, params } = toolCall(tool, toolArguments);
        const call = { method, params, title: clip(oneLine(prompt), 80), asking: { prompt, model, answers } };
        calls.push([await workspace.server(serverId), call]);
      }
      const ids = workspace.state.servers.map(({ profile }) => profile.id).filter((id) => offered.includes(id));
      const others = await Promise.all(ids.map((id) => workspace.server(id)));
      workspace.show('script', await (await service()).editor.saveCalls(calls, others));
    },
    async moveScript({ scriptId }) {
      const path = await dialogs.save(`${records.get(scriptId).title ?? 'script'}.porthole.yaml`);
      if (path) await (await service()).move(scriptId, path);
    },
    removeScript: async ({ scriptId }) => (await service()).remove(scriptId),
    addScriptServers: async ({ scriptId }) => (await service()).addServers(scriptId),
    async listOfferedValues({ scriptId, key }) {
      const { runner, library } = await service();
      return runner.run?.loaded.id === scriptId
        ? runner.run.offeredValues(library.load(scriptId).script.steps, key)
        : [];
    },

    getRun: async () => (await loadingService)?.runner.run?.state,
    async getListing({ captureId, entry, method }) {
      const { plainResultOf } = await import('../../../shared/capture/plain-parts.ts');
      const result = (await captures.read(captureId, (bodies) => bodies.lineInSteps(entry))).get('message', 'result');
      return result?.get(listOf(method)?.member ?? '')?.type === 'array' ? plainResultOf(method, result) : undefined;
    },
    async runScript({ scriptId, purpose }) {
      const { runner } = await service();
      await (purpose === 'check' ? runner.check(scriptId) : runner.rehearse(scriptId));
    },
    runStep: async ({ scriptId, key, source }) => (await service()).runner.runStep(scriptId, key, source),
    allowUnconfined: async ({ scriptId, key }) => (await service()).runner.allowUnconfined(scriptId, key),
    async startPresenting({ scriptId, live }) {
      if (!workspace.presenting) wasFullScreen = window.isFullScreen();
      await (await service()).runner.present(scriptId, live);
      window.setFullScreen(true);
    },
    setSpeakerView: ({ view }) => notes.show(view),
    toggleNotes: () => notes.toggle(),
    ...notes.handlers,
    async endRun() {
      notes.show(undefined);
      if (workspace.presenting) window.setFullScreen(wasFullScreen);
      await (await loadingService)?.runner.end();
    },
    async chooseRehearsal({ scriptId }) {
      const path = await dialogs.open('file', CAPTURE_FILES);
      if (path) await (await service()).adoptRehearsal(scriptId, path);
    },
    compareRehearsals: async ({ scriptId }) => (await service()).compareRehearsals(scriptId),
    async compareCapture({ captureId }) {
      const chosen = await dialogs.open('file', CAPTURE_FILES);
      if (!chosen) return undefined;
      const { path, header } = await captures.capture(captureId);
      const isEarlier = readHeader(chosen).startedAt <= header.startedAt;
      return (await service()).compare(isEarlier ? chosen : path, isEarlier ? path : chosen);
    },
    async replayCapture({ captureId, server: recorded, atOnce }) {
      const { name, path, automatic } = captures.describe(captureId);
      // It would otherwise make room for newer captures one day.
      if (automatic) captures.annotate(captureId, () => ({ pinned: true }));
      const server = await workspace.add({
        name: `Replay of ${recorded ?? name}`,
        transport: 'stdio',
        demo: true,
        replays: path,
        replaysServer: recorded,
        replaysAtOnce: atOnce || undefined,
      });
      workspace.show('server', server.profile.id);
      await server.connect();
    },
  };
}
