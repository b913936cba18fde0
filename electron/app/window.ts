import { watchFile } from 'node:fs';
import { join } from 'node:path';
import { BrowserWindow, type BrowserWindowConstructorOptions, nativeTheme, type Session } from 'electron';
import { APP_ORIGIN } from '../../shared/traffic.ts';
import type { WindowMemory } from './window-memory.ts';

export function createHardenedWindow(
  programFolder: string,
  options: BrowserWindowConstructorOptions,
  ownSession?: Session,
): BrowserWindow {
  const window = new BrowserWindow({
    ...options,
    icon: join(programFolder, 'renderer', 'icon.png'),
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#14171c' : '#ffffff',
    webPreferences: {
      preload: join(programFolder, 'preload.cjs'),
      session: ownSession,
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      webviewTag: false,
      spellcheck: false,
    },
  });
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
  return window;
}

export function createWindow(programFolder: string, memory: WindowMemory): BrowserWindow {
  const window = createHardenedWindow(programFolder, {
    width: 1440,
    height: 900,
    ...memory.bounds,
    minWidth: 800,
    minHeight: 520,
    title: 'Porthole',
  });
  memory.follow(window);
  if (process.argv.includes('--enable-reload'))
    watchFile(join(programFolder, 'renderer', 'index.html'), { interval: 200 }, () => window.webContents.reload());
  void window.loadURL(`${APP_ORIGIN}/index.html`);
  return window;
}
