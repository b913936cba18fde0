import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import { Failure } from '../../shared/failure.ts';
import { type Machine, parentVariables, type VariableMap } from './machine.ts';

export type FileState = 'runnable' | 'forbidden' | 'absent';

const USUAL_EXTENSIONS = '.COM;.EXE;.BAT;.CMD';

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch (error) {
    // The aliases of Windows Store apps, such as python.exe, can be found and run but not looked into.
    return ['EACCES', 'EPERM', 'UNKNOWN'].includes((error as NodeJS.ErrnoException).code ?? '') && existsSync(path);
  }
}

function stateOnDisk(path: string): FileState {
  if (!isFile(path)) return 'absent';
  try {
    accessSync(path, constants.X_OK);
    return 'runnable';
  } catch {
    return 'forbidden';
  }
}

/** Finds the file that `command` names, on the child's PATH or else the app's. Throws if there is none. */
export function resolveExecutable(
  command: string,
  child: VariableMap,
  cwd: string,
  machine: Machine,
  stateOf: (path: string) => FileState = stateOnDisk,
): string {
  const windows = machine.platform === 'win32';
  const paths = windows ? win32 : posix;
  const variable = (name: string): string | undefined => child.get(name) ?? parentVariables(machine).get(name);
  const bare = paths.basename(command) === command;
  const folders = bare
    ? (variable('PATH') ?? '')
        .split(paths.delimiter)
        .filter(Boolean)
        .map((folder) => folder.replace(/^"(.*)"$/, '$1'))
    : [cwd];
  const extensions = (variable('PATHEXT') ?? USUAL_EXTENSIONS).toLowerCase().split(';').filter(Boolean);
  // On Windows, the file named exactly "npx" is a shell script that cannot run there.
  const endings = windows && !extensions.includes(paths.extname(command).toLowerCase()) ? extensions : [''];
  const candidates = folders.flatMap((folder) => endings.map((ending) => paths.resolve(cwd, folder, command + ending)));

  const found = candidates.find((path) => stateOf(path) === 'runnable');
  if (found) return found;
  const forbidden = candidates.find((path) => stateOf(path) === 'forbidden');
  if (forbidden) {
    throw new Failure('spawn', `${forbidden} is not executable.`, {
      hint: 'Run chmod +x on it, or make its interpreter the command and this file an argument.',
    });
  }
  throw new Failure('spawn', `The command "${command}" was not found.`, {
    hint: /\s/.test(command)
      ? 'The command is one executable. Put the other words in the arguments.'
      : 'Install it, or give its full path.',
    evidence: bare
      ? `Folders searched:\n${[...new Set(folders)].join('\n') || '(PATH is empty)'}`
      : `Looked for ${paths.resolve(cwd, command)}`,
  });
}
