import { homedir } from 'node:os';
import { posix, win32 } from 'node:path';
import { type Machine, parentVariables } from '../environment/machine.ts';

export function dataFolder(machine: Machine): string {
  const variables = parentVariables(machine);
  const paths = machine.platform === 'win32' ? win32 : posix;
  const override = variables.get('PORTHOLE_HOME');
  if (override) return paths.resolve(machine.cwd, override);
  const home = variables.get(machine.platform === 'win32' ? 'USERPROFILE' : 'HOME') || homedir();
  if (machine.platform === 'win32')
    return paths.join(variables.get('APPDATA') || paths.join(home, 'AppData', 'Roaming'), 'Porthole');
  if (machine.platform === 'darwin') return paths.join(home, 'Library', 'Application Support', 'Porthole');
  return paths.join(variables.get('XDG_CONFIG_HOME') || paths.join(home, '.config'), 'Porthole');
}
