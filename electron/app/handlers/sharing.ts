import { basename } from 'node:path';
import type { SHARING_REQUESTS } from '../../../shared/requests/sharing.ts';
import { saveExport } from '../../capture/exports.ts';
import type { RecordingWriter } from '../../scripts/recording-files.ts';
import type { ScriptService } from '../../scripts/script-service.ts';
import type { WindowPages } from '../../sharing/window-pages.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

/** The recording beside a script is masked as its page would be. */
export function recordingWriter(workspace: Workspace, scripts: () => Promise<ScriptService>): RecordingWriter {
  return async (scriptId, path) => {
    const [loaded, { recordingText }] = await Promise.all([
      import('../../sharing/window-pages.ts'),
      import('../../sharing/recording-text.ts'),
    ]);
    const save = (text: AsyncIterable<string>, _name: string, source: string): Promise<string> =>
      saveExport(text, path, source).then(() => path);
    return new loaded.WindowPages(workspace, await scripts(), save).ofScript(scriptId, { compose: recordingText });
  };
}

export function sharingHandlers(
  { workspace, dialogs }: HandlerContext,
  scripts: () => Promise<ScriptService>,
): HandlersFor<typeof SHARING_REQUESTS> {
  const { captures } = workspace.services;

  async function save(text: AsyncIterable<string>, name: string, source: string): Promise<string | undefined> {
    const path = await dialogs.save(`${name}.html`);
    if (path) await saveExport(text, path, source);
    return path && basename(path);
  }

  async function pages(): Promise<WindowPages> {
    const loaded = await import('../../sharing/window-pages.ts');
    return new loaded.WindowPages(workspace, await scripts(), save);
  }

  return {
    async shareCapture(request) {
      const view = await captures.settledView(request);
      return (await pages()).ofCapture(view, captures.describe(request.captureId).name, request.query);
    },
    async shareScript({ scriptId }) {
      const exporter = await pages();
      return exporter.ofScript(scriptId, { chosen: exporter.rehearsalOnScreen(scriptId) });
    },
  };
}
