// Keys pressed inside a view never reach the window's page, and a view must not be able to forge them.
import type { BrowserWindow } from 'electron';
import { sendEvent } from './ipc.ts';

/** A presentation takes the keys that it needs by itself. */
export function forwardKeys(window: BrowserWindow, isPresenting: () => boolean): void {
  const { webContents } = window;
  webContents.on('before-input-event', (event, { type, key, control, meta, alt, shift }) => {
    if (type !== 'keyDown' || alt || shift || isPresenting() || !webContents.focusedFrame?.parent) return;
    const modified = process.platform === 'darwin' ? meta : control;
    if (!(modified ? /^[k1-9]$/ : /^(F5|F6|Escape)$/).test(key)) return;
    // The view may have a use for Esc too.
    if (key !== 'Escape') event.preventDefault();
    sendEvent(window, 'viewKey', { key, ctrlKey: control, metaKey: meta });
  });
}
