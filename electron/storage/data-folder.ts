import { homedir } from 'node:os';
import { posix, win32 } from 'node:path';
import { type Host, parentVariables } from '../environment/machine.ts';

export function dataFolder(host: Host): string {
  const variables = parentVariables(host);
  const paths = host.platform === 'win32' ? win32 : posix;
  const override = variables.get('PORTHOLE_HOME');
  if (override) return paths.resolve(host.cwd, override);
  const home = variables.get(host.platform === 'win32' ? 'USERPROFILE' : 'HOME') || homedir();
  if (host.platform === 'win32')
    return paths.join(variables.get('APPDATA') || paths.join(home, 'AppData', 'Roaming'), 'Porthole');
  if (host.platform === 'darwin') return paths.join(home, 'Library', 'Application Support', 'Porthole');
  return paths.join(variables.get('XDG_CONFIG_HOME') || paths.join(home, '.config'), 'Porthole');
}
