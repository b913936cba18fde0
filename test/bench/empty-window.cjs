const { app, BrowserWindow } = require('electron');

app.commandLine.appendSwitch('disable-gpu');
app.whenReady().then(() => new BrowserWindow({ width: 1440, height: 900 }).loadURL('data:text/html,<p>empty'));
