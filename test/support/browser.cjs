// A plain Chromium window, with nothing of Porthole in it.
const { app, BrowserWindow } = require('electron');

app.commandLine.appendSwitch('disable-gpu');
app.whenReady().then(() => new BrowserWindow({ width: 1280, height: 800 }).loadURL('about:blank'));
