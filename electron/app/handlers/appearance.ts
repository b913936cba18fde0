import { join } from 'node:path';
import { nativeTheme } from 'electron';
import { appearance, type APPEARANCE_REQUESTS, type Theme } from '../../../shared/requests/appearance.ts';
import { RecordFolder } from '../../storage/record-folder.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

function recordsOf(workspace: Workspace): RecordFolder<{ theme: Theme }> {
  const folder = join(workspace.services.dataFolder, 'settings');
  return new RecordFolder(folder, appearance, (message) => workspace.notify(message));
}

/** Before the window is made, so that it never shows in the other theme. */
export function restoreTheme(workspace: Workspace): void {
  nativeTheme.themeSource = recordsOf(workspace).find('appearance')?.theme ?? 'system';
}

export function appearanceHandlers({ workspace }: HandlerContext): HandlersFor<typeof APPEARANCE_REQUESTS> {
  return {
    getTheme: () => nativeTheme.themeSource,
    setTheme({ theme }) {
      nativeTheme.themeSource = theme;
      recordsOf(workspace).write('appearance', { theme });
    },
  };
}
