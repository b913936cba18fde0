// What the paths in a server's settings stand for.
import { homedir } from 'node:os';
import { posix, resolve, win32 } from 'node:path';
import type { Profile } from '../../shared/profile.ts';
import { type Machine, parentVariables } from './machine.ts';

const HOME = /^~(?=$|[\\/])/;

export function homeOf(machine: Machine): string {
  return parentVariables(machine).get(machine.platform === 'win32' ? 'USERPROFILE' : 'HOME') || homedir();
}

export function expandHome(path: string, machine: Machine): string {
  return path.replace(HOME, () => homeOf(machine));
}

/** Whether a path, as typed, starts from some folder. One that starts with `~` or a reference does not. */
export function isRelative(path: string): boolean {
  return path !== '' && !win32.isAbsolute(path) && !HOME.test(path) && !/^(\$\{|file:)/.test(path);
}

export function fromFolder(folder: string, path: string): string {
  return isRelative(path) ? resolve(folder, path) : path;
}

/** A server's .env files, of which the relative ones start from its working directory. */
export function envFilesOf({ environment, workingDirectory }: Profile): string[] {
  const paths = workingDirectory?.includes('\\') ? win32 : posix;
  return environment.files
    .filter(Boolean)
    .map((file) => (workingDirectory && isRelative(file) ? paths.join(workingDirectory, file) : file));
}

export function withHomeExpanded(profile: Profile, machine: Machine): Profile {
  const expand = (path: string): string => expandHome(path, machine);
  const { command, environment, roots, oauth } = profile;
  const expanded: Profile = {
    ...profile,
    command: expand(command),
    environment: { ...environment, files: environment.files.map(expand) },
    roots: roots?.map(expand),
    oauth: oauth?.privateKeyFile ? { ...oauth, privateKeyFile: expand(oauth.privateKeyFile) } : oauth,
  };
  for (const field of ['workingDirectory', 'caFile', 'clientCertificateFile', 'clientKeyFile'] as const)
    expanded[field] &&= expand(expanded[field]);
  return expanded;
}
