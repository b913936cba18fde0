import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const cliScript = join(root, 'dist', 'porthole.cjs');
export const serverScript = (name) => join(root, 'test', 'servers', name);
export const packageScript = (name) => join(root, 'node_modules', '@modelcontextprotocol', name, 'dist', 'index.js');

/** A made-up parent environment: nothing of the real one but the way to Node. */
export function scratchEnvironment(home, more = {}) {
  const { DISPLAY, XAUTHORITY, ELECTRON_OVERRIDE_DIST_PATH, SYSTEMROOT } = process.env;
  const variables = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: home,
    PORTHOLE_HOME: join(home, 'data'),
    TERM: 'xterm',
    DISPLAY,
    XAUTHORITY,
    ELECTRON_OVERRIDE_DIST_PATH,
    SYSTEMROOT,
    ...more,
  };
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => value !== undefined));
}
