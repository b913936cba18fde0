import { watchFile } from 'node:fs';
import { join } from 'node:path';
import { BrowserWindow, nativeTheme } from 'electron';
import { APP_ORIGIN } from '../../shared/traffic.ts';
import type { WindowMemory } from './window-memory.ts';

export function createWindow(preload: string, rendererFolder: string, memory: WindowMemory): BrowserWindow {
  const window = new BrowserWindow({
    width: 1440,
    height: 900,
    ...memory.bounds,
    icon: join(rendererFolder, 'icon.png'),
    minWidth: 800,
    minHeight: 520,
    title: 'Porthole',
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#14171c' : '#ffffff',
    webPreferences: {
      preload,
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      webviewTag: false,
      spellcheck: false,
    },
  });
  memory.follow(window);
  const { webContents } = window;
  const { session } = webContents;
  // The spell checker would fetch dictionaries.
  session.setSpellCheckerLanguages([]);
  session.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  session.setPermissionCheckHandler(() => false);
  // No content security policy covers WebRTC. This leaves it only TCP, which the views' gateway refuses.
  webContents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp');
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  webContents.on('will-navigate', (event) => event.preventDefault());
  // Connections and captures live in this process, so a fresh page loses nothing.
  webContents.on('render-process-gone', (_event, { reason }) => {
    if (reason === 'clean-exit' || reason === 'launch-failed' || reason === 'integrity-failure') return;
    // Reloading from inside this event takes the whole app down.
    setImmediate(() => webContents.isDestroyed() || webContents.reload());
  });
  if (process.argv.includes('--enable-reload'))
    watchFile(join(rendererFolder, 'index.html'), { interval: 200 }, () => webContents.reload());
  void window.loadURL(`${APP_ORIGIN}/index.html`);
  return window;
}
