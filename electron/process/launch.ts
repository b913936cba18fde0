// Everything about a start that can be known, and refused, before a process exists.
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { OwnVariables } from '../../shared/environment.ts';
import { invalidOptions } from '../../shared/failure.ts';
import type { StdioOptions } from '../../shared/options.ts';
import { childEnvironment } from '../environment/child-environment.ts';
import { type FileState, resolveExecutable } from '../environment/executable.ts';
import type { Machine, VariableMap } from '../environment/machine.ts';

/** What Porthole's hooks added to a launch. */
export interface Additions extends OwnVariables {
  /** Takes each record that the hooks write among the lines of stderr. */
  onRecord: (json: string) => void;
}

export interface Launch {
  executable: string;
  arguments: string[];
  cwd: string;
  environment: VariableMap;
  additions?: Additions;
}

export function prepareLaunch(options: StdioOptions, machine: Machine, stateOf?: (path: string) => FileState): Launch {
  const cwd = resolve(machine.cwd, options.workingDirectory ?? '');
  // Node would report a missing folder as a missing command.
  if (!existsSync(cwd) || !statSync(cwd).isDirectory()) {
    throw invalidOptions([{ field: 'workingDirectory', message: `${cwd} is not an existing folder` }]);
  }
  const environment = childEnvironment(options, machine);
  const executable = resolveExecutable(options.command, environment, cwd, machine, stateOf);
  const windows = machine.platform === 'win32';
  if (windows && /\.(cmd|bat)$/i.test(executable) && options.arguments.some((argument) => /[\r\n]/.test(argument))) {
    throw invalidOptions([
      { field: 'arguments', message: `cannot contain line breaks, because ${executable} runs through cmd.exe` },
    ]);
  }
  return { executable, arguments: options.arguments, cwd, environment };
}
