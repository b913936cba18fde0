// Finds the local project that a server's command names.
import { readdirSync, type Stats, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, resolve, sep } from 'node:path';
import type { Profile } from '../../shared/profile.ts';
import type { Machine } from '../environment/machine.ts';
import { expandHome, homeOf } from '../environment/paths.ts';

const CODE = /\.([cm]?[jt]sx?|py|go|rs|java|kts?|scala|cs|fs|rb|php|swift|exs?|lua|dart|zig|c|cc|cpp|h|hpp|sh|ps1)$/i;
const MANIFEST =
  /^(package\.json|deno\.jsonc?|pyproject\.toml|requirements\.txt|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|Gemfile|composer\.json|.+\.[cf]sproj)$/;
const SETTINGS = /^(tsconfig.*\.json|\.env(\..+)?)$/;
export const DEPENDENCIES = /^(node_modules|site-packages|\.?venv|vendor|__pycache__)$/;
/** These run the project in the working directory without naming a file. */
const RUNS_PROJECT =
  /^((npm|pnpm|yarn|bun) (run|start|dev|-s|--silent)|(uv|poetry|pdm|go|cargo|dotnet) (run|--)|deno task|python[\d.]* -m|(node|tsx) \.|mvnw?|gradlew?)/;
const FOLDER_FLAG = /^(--directory|--project|--prefix|--cwd|-C)$/;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** What is watched for one server. */
export interface Sources {
  /** Relative paths and the build start here. */
  folder: string;
  /** Searched for source code. Absent where the user has named the paths, or there is no project. */
  project?: string;
  /** The files that the command names. */
  entries: string[];
  /** Files, folders and patterns, in which every kind of file counts. */
  paths: string[];
  /** Those that were written with `!` in front. */
  excluded?: string[];
  build?: string;
  /** Where an HTTP server on this machine listens. */
  listener?: { host: string; port: number };
  /** What else is watched, as for a script with several servers. */
  others?: Sources[];
}

export function isSource(path: string): boolean {
  return [CODE, MANIFEST, SETTINGS].some((kind) => kind.test(basename(path)));
}

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Any word of a command is tried as a path, so every error means that it is none. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function hasManifest(folder: string): boolean {
  try {
    return readdirSync(folder).some((name) => MANIFEST.test(name));
  } catch {
    return false;
  }
}

function listenerOf(endpoint: string): Sources['listener'] {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (!url || !LOOPBACK.test(url.hostname)) return undefined;
  return { host: url.hostname.replace(/[[\]]/g, ''), port: Number(url.port) || (url.protocol === 'https:' ? 443 : 80) };
}

function projectOf(profile: Profile, cwd: string, machine: Machine): Pick<Sources, 'project' | 'entries'> {
  const isTooWide = (folder: string): boolean =>
    isInside(folder, homeOf(machine)) || isInside(folder, tmpdir()) || folder === dirname(folder);
  const rootAbove = (folder: string): string | undefined => {
    if (hasManifest(folder)) return isTooWide(folder) ? undefined : folder;
    return isTooWide(folder) ? undefined : rootAbove(dirname(folder));
  };
  const isOwn = (path: string): boolean => !path.split(sep).some((part) => DEPENDENCIES.test(part));
  const isOwnFile = (path: string): boolean => statOf(path)?.isFile() === true && isOwn(path);

  const { command, arguments: args } = profile;
  const mayBeUnbuilt = Boolean(profile.reloadBuild);
  const named = args.find((_, index) => FOLDER_FLAG.test(args[index - 1] ?? ''));
  const start = resolve(cwd, named ?? '');
  const entries = [command, ...args]
    .map((word) => resolve(start, word))
    .filter(
      (path) => (CODE.test(path) || /\.(jar|dll)$/.test(path)) && (isOwnFile(path) || (mayBeUnbuilt && isOwn(path))),
    );
  const entry = entries.at(-1);
  if (entry)
    return { entries, project: rootAbove(dirname(entry)) ?? (isTooWide(dirname(entry)) ? undefined : dirname(entry)) };
  if (RUNS_PROJECT.test([basename(command).replace(/\.(exe|cmd|bat)$/i, ''), ...args].join(' ')))
    return { entries, project: rootAbove(start) };
  // A compiled server. A runtime that happens to lie under a manifest, as with nvm, is in a hidden folder.
  const program = resolve(cwd, command);
  const project = isOwnFile(program) && !program.includes(`${sep}.`) ? rootAbove(dirname(program)) : undefined;
  return { project, entries: project ? [program] : [] };
}

/** Takes a profile whose references are resolved. Undefined when there is nothing to watch. */
export function sourcesOf(profile: Profile, machine: Machine): Sources | undefined {
  const cwd = resolve(machine.cwd, profile.workingDirectory ?? '');
  const isHttp = profile.transport === 'http';
  const { project, entries } =
    isHttp || profile.demo ? { project: undefined, entries: [] } : projectOf(profile, cwd, machine);
  const listener = isHttp ? listenerOf(profile.endpoint) : undefined;
  const folder = project ?? cwd;
  const written = (profile.reloadPaths ?? []).filter(Boolean);
  const whole = (path: string): string => resolve(folder, expandHome(path, machine));
  const paths = written.filter((path) => !path.startsWith('!')).map(whole);
  const excluded = written.filter((path) => path.startsWith('!')).map((path) => whole(path.slice(1)));
  if (!project && !listener && entries.length + paths.length === 0) return undefined;
  const build = profile.reloadBuild?.trim() || undefined;
  return { folder, paths, excluded, build, listener, ...(paths.length > 0 ? { entries: [] } : { project, entries }) };
}
