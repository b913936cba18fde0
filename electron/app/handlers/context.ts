import type { BrowserWindow } from 'electron';
import type { Workspace } from '../../workspace/workspace.ts';
import type { FileDialogs } from '../file-dialogs.ts';
import type { Handlers } from '../ipc.ts';

export interface HandlerContext {
  workspace: Workspace;
  window: BrowserWindow;
  dialogs: FileDialogs;
}

export type HandlersFor<Requests> = Pick<Handlers, keyof Requests & keyof Handlers>;
