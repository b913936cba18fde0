import { Menu, type MenuItemConstructorOptions } from 'electron';

/** Porthole's own items name commands of the window's palette, which also owns their keys. */
export function installMenu(run: (title: string) => void): void {
  const isMac = process.platform === 'darwin';
  const command = (label: string, accelerator?: string): MenuItemConstructorOptions => ({
    label,
    accelerator,
    registerAccelerator: false,
    click: () => run(label),
  });
  const separator = { type: 'separator' } as const;
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ role: 'appMenu' } as const] : []),
      {
        label: '&File',
        submenu: [
          command('Add a server…', 'CmdOrCtrl+N'),
          command('Open a capture file…', 'CmdOrCtrl+O'),
          separator,
          { role: isMac ? 'close' : 'quit' },
        ],
      },
      { role: 'editMenu' },
      {
        label: '&View',
        submenu: [
          command('Search or run…', 'CmdOrCtrl+K'),
          separator,
          { role: 'resetZoom' },
          { role: 'zoomIn' },
          { role: 'zoomOut' },
          separator,
          { role: 'togglefullscreen' },
        ],
      },
      { role: 'windowMenu' },
      {
        label: '&Help',
        role: 'help',
        submenu: [command('Keyboard shortcuts'), ...(isMac ? [] : [{ role: 'about' } as const])],
      },
    ]),
  );
}
