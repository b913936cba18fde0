// The desktop app's entry point.
import { join } from 'node:path';
import { app, type BrowserWindow, safeStorage } from 'electron';
import { Workspace } from '../workspace/workspace.ts';
import { currentMachine, type Machine } from '../environment/machine.ts';
import { dataFolder } from '../storage/data-folder.ts';
import { safeStorageCipher } from '../storage/safe-storage-cipher.ts';
import { registerScheme, serveApp } from './app-protocol.ts';
import { FileDialogs } from './file-dialogs.ts';
import { lacksGraphicsLibraries } from './graphics.ts';
import { restoreTheme } from './handlers/appearance.ts';
import { createHandlers } from './handlers/index.ts';
import { EventSender, sendEvent, serveRequests } from './ipc.ts';
import { installMenu } from './menu.ts';
import { openFromCommandLine, ownArguments, parentFor } from './opening.ts';
import { WindowMemory } from './window-memory.ts';
import { createWindow } from './window.ts';

interface Launch {
  args: string[];
  machine: Machine;
}

function start({ args, machine }: Launch, folder: string): void {
  let window: BrowserWindow | undefined;
  const events = new EventSender(
    () => window,
    () => workspace.state,
  );
  const parent = parentFor(machine);
  const workspace: Workspace = new Workspace({
    dataFolder: folder,
    programFolder: __dirname,
    parent,
    cipher: safeStorageCipher(
      app.whenReady().then(() => safeStorage),
      process.platform,
    ),
    onState: () => events.stateChanged(),
    onTraffic: (captureId) => events.trafficChanged(captureId),
    announce: (...change) => events.announce(change),
  });
  // Electron would otherwise stop every connection behind a modal stack trace.
  process.on('uncaughtException', (error) => workspace.notifyOf(error));
  process.on('unhandledRejection', (error) => workspace.notifyOf(error));
  // Before the window, so that the server starts while the window loads.
  void openFromCommandLine(workspace, args, parent);

  void app.whenReady().then(() => {
    serveApp(join(__dirname, 'renderer'), workspace);
    restoreTheme(workspace);
    window = createWindow(__dirname, new WindowMemory(folder, (message) => workspace.notify(message)));
    serveRequests(window, createHandlers({ workspace, window, dialogs: new FileDialogs(window) }), (text) =>
      workspace.mask(text),
    );
  });
  installMenu((title) => sendEvent(window, 'command', title));

  app.on('second-instance', (_event, _argv, _cwd, data) => {
    const second = JSON.parse((data as { launch: string }).launch) as Launch;
    void openFromCommandLine(workspace, second.args, parentFor(second.machine));
    if (window?.isMinimized()) window.restore();
    window?.focus();
  });
  app.on('window-all-closed', () => app.quit());
  // Quitting waits for the servers to go. Asking twice ends them at once.
  app.on('will-quit', (event) => {
    event.preventDefault();
    // There is no window left to show, so a start meanwhile must get an instance of its own.
    app.releaseSingleInstanceLock();
    void workspace.close().finally(() => app.exit());
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => app.quit());
}

const launch: Launch = { args: ownArguments(process.argv), machine: currentMachine() };
const folder = dataFolder(launch.machine);
app.setPath('userData', join(folder, 'window'));
if (lacksGraphicsLibraries(process.platform, process.versions.electron, process.execPath))
  app.commandLine.appendSwitch('disable-gpu');
registerScheme();
if (app.requestSingleInstanceLock({ launch: JSON.stringify(launch) })) start(launch, folder);
else app.exit();
