import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const cliScript = join(root, 'dist', 'porthole.cjs');
export const serverScript = (name) => join(root, 'test', 'servers', name);
export const packageScript = (name) => join(root, 'node_modules', '@modelcontextprotocol', name, 'dist', 'index.js');

export const isWindows = process.platform === 'win32';
export const PYTHON = isWindows ? 'python' : 'python3';

function systemFolders() {
  if (!isWindows) return ['/usr/bin', '/bin'];
  const python = process.env.PATH.split(delimiter).find((folder) => existsSync(join(folder, 'python.exe')));
  return [join(process.env.SYSTEMROOT, 'System32'), ...(python ? [python] : [])];
}

/** Windows keeps a user's folders in these, and Node would fill in the real ones. */
function windowsVariables(home) {
  const { SYSTEMROOT, COMSPEC, PATHEXT, TEMP } = process.env;
  const [APPDATA, LOCALAPPDATA] = ['Roaming', 'Local'].map((name) => join(home, 'AppData', name));
  return { SYSTEMROOT, COMSPEC, PATHEXT, TEMP, USERPROFILE: home, APPDATA, LOCALAPPDATA };
}

/** A made-up parent environment: nothing of the real one but the way to Node. */
export function scratchEnvironment(home, more = {}) {
  const { DISPLAY, XAUTHORITY, ELECTRON_OVERRIDE_DIST_PATH } = process.env;
  const variables = {
    PATH: [dirname(process.execPath), ...systemFolders()].join(delimiter),
    HOME: home,
    PORTHOLE_HOME: join(home, 'data'),
    TERM: 'xterm',
    DISPLAY,
    XAUTHORITY,
    ELECTRON_OVERRIDE_DIST_PATH,
    ...(isWindows && windowsVariables(home)),
    ...more,
  };
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => value !== undefined));
}
