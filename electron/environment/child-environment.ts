import { SAFE_DEFAULTS } from '../../shared/hosts.ts';
import type { StdioOptions } from '../../shared/options.ts';
import { currentMachine, type Machine, parentVariables, VariableMap } from './machine.ts';

// libuv copies these from the parent whenever a Windows child lacks them.
const WINDOWS_RESTORED =
  'HOMEDRIVE HOMEPATH LOGONSERVER PATH SYSTEMDRIVE SYSTEMROOT TEMP USERDOMAIN USERNAME USERPROFILE WINDIR'.split(' ');

export type EnvironmentOptions = Pick<StdioOptions, 'inheritEnvironmentVariables' | 'environmentVariables'>;

/** A fresh map of the few variables that most programs need, for use with inheritance off. */
export function getDefaultEnvironmentVariables(machine: Machine = currentMachine()): Record<string, string> {
  const parent = parentVariables(machine);
  const defaults: Record<string, string> = {};
  for (const name of SAFE_DEFAULTS.names[machine.platform === 'win32' ? 'windows' : 'posix']) {
    const value = parent.get(name);
    // A value that starts with "()" is an exported shell function.
    if (value !== undefined && !value.startsWith('()')) defaults[name] = value;
  }
  return defaults;
}

/** Exactly what the child gets. Both the spawn and the display come from here. */
export function childEnvironment(options: EnvironmentOptions, machine: Machine): VariableMap {
  const parent = parentVariables(machine);
  const child = VariableMap.from(options.inheritEnvironmentVariables ? machine.variables : {}, machine.platform);
  for (const [name, value] of Object.entries(options.environmentVariables)) {
    if (value === null) child.delete(name);
    else child.set(name, value);
  }
  for (const name of machine.platform === 'win32' ? WINDOWS_RESTORED : []) {
    const value = parent.get(name);
    if (value !== undefined && !child.has(name)) child.set(name, value);
  }
  return child;
}
