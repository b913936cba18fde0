// The programs that a sandbox is made of.
import { resolveExecutable } from '../environment/executable.ts';
import { type Machine, VariableMap } from '../environment/machine.ts';

export const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin:/usr/local/bin:/run/current-system/sw/bin';

export interface Tools {
  bwrap: string;
  strace: string;
  /** Without it, an attempt on a literal address is named but not read. */
  ip: string | undefined;
}

export function findProgram(name: string, path: string | undefined, machine: Machine): string | undefined {
  try {
    return resolveExecutable(name, VariableMap.from({ PATH: path }, machine.platform), '/', machine);
  } catch {
    return undefined;
  }
}

/**
 * These run outside the sandbox, so the system's own come first: `npm run` puts a project's programs at the front of
 * PATH, and that project may be the one under audit.
 */
export function findTools(machine: Machine, systemPath = SYSTEM_PATH): Partial<Tools> {
  const own = (machine.variables.PATH ?? '').split(':').filter((folder) => !folder.includes('node_modules'));
  const find = (name: string): string | undefined => findProgram(name, [systemPath, ...own].join(':'), machine);
  return { bwrap: find('bwrap'), strace: find('strace'), ip: find('ip') };
}
