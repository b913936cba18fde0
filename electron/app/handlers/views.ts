import { Failure } from '../../../shared/failure.ts';
import { JsonNode } from '../../../shared/json.ts';
import type { VIEW_REQUESTS } from '../../../shared/requests/views.ts';
import type { OpenApp } from '../../scripts/app-steps.ts';
import type { ScriptService } from '../../scripts/script-service.ts';
import type { ViewFrames } from '../view-frames.ts';
import { forwardKeys } from '../view-keys.ts';
import type { HandlerContext, HandlersFor } from './context.ts';
import { saveFile } from './save-file.ts';

export function viewHandlers(
  { workspace, window, dialogs }: HandlerContext,
  scripts: () => Promise<ScriptService>,
): { handlers: HandlersFor<typeof VIEW_REQUESTS>; openApp: OpenApp } {
  const { captures } = workspace.services;
  let loadingFrames: Promise<ViewFrames> | undefined;
  const frames = (): Promise<ViewFrames> =>
    (loadingFrames ??= import('../view-frames.ts').then((loaded) => new loaded.ViewFrames(window)));
  forwardKeys(window, () => Boolean(workspace.presenting));

  const handlers: HandlersFor<typeof VIEW_REQUESTS> = {
    async openView(wanted) {
      const [{ views }, { sourceOfStep, sourceOfTool }] = await Promise.all([
        frames(),
        import('../../mcp-apps/view-sources.ts'),
      ]);
      // With their references resolved, since an address may be one.
      const profiles = await Promise.all(
        workspace.state.servers.map(
          async ({ profile }) => (await (await workspace.server(profile.id)).plan(profile)).profile,
        ),
      );
      if ('serverId' in wanted)
        return views.add(sourceOfTool(await workspace.server(wanted.serverId), wanted, profiles));
      const { run } = (await scripts()).runner;
      if (run?.loaded.id !== wanted.scriptId) throw new Failure('closed', 'This script is no longer running.');
      return views.add(await sourceOfStep(run, wanted.key, profiles));
    },
    async getViewResult({ captureId, entry }) {
      const result = JsonNode.of((await captures.capture(captureId)).line(entry)).get('message', 'result');
      // The tasks extension puts the result inside the task.
      return ((result?.get('taskId') && result.get('result')) ?? result)?.raw ?? '{}';
    },
    noteViewMessage: async ({ viewId, dir, text }) => (await frames()).views.note(viewId, dir, text),
    requestForView: async ({ viewId, method, params }) => (await frames()).views.request(viewId, method, params),
    maskViewText: async ({ viewId, text }) => (await frames()).views.mask(viewId, text),
    listViewTools: async ({ viewId }) => (await frames()).views.listTools(viewId),
    callViewTool: async ({ viewId, name, toolArguments }) =>
      (await frames()).views.callTool(viewId, name, toolArguments),
    cancelViewTool: async ({ viewId }) => (await frames()).views.cancelCalls(viewId),
    offerDownload: async ({ viewId, contents }) => (await frames()).views.offerDownload(viewId, contents),
    async saveDownload({ viewId, index }) {
      const { name, bytes } = (await frames()).views.offered(viewId, index);
      return (await saveFile(dialogs, name, bytes)) !== undefined;
    },
    reportStepView: async (report) => (await frames()).reportStepView(report),
    closeView: async ({ viewId }) => (await frames()).close(viewId),
  };
  return { handlers, openApp: async (view, signal) => (await frames()).openApp(view, signal) };
}
