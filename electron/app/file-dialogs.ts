import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { type BrowserWindow, dialog, type FileFilter } from 'electron';
import { safeFileName } from '../../shared/file-names.ts';

/** The system's dialogs, each starting in the folder last used. They give nothing when the user backs out. */
export class FileDialogs {
  private lastFolder = homedir();

  constructor(private readonly window: BrowserWindow) {}

  async open(kind: 'file' | 'folder', filter?: FileFilter): Promise<string | undefined> {
    const { filePaths } = await dialog.showOpenDialog(this.window, {
      defaultPath: this.lastFolder,
      properties: [kind === 'file' ? 'openFile' : 'openDirectory'],
      filters: filter && [filter, { name: 'All files', extensions: ['*'] }],
    });
    return this.remember(filePaths[0]);
  }

  /** `name` may come from a server, so only its harmless characters are kept. */
  async save(name: string): Promise<string | undefined> {
    const defaultPath = join(this.lastFolder, safeFileName(name));
    return this.remember((await dialog.showSaveDialog(this.window, { defaultPath })).filePath);
  }

  private remember(path: string | undefined): string | undefined {
    if (path) this.lastFolder = dirname(path);
    return path || undefined;
  }
}
