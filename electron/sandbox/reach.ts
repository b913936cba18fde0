// Decides which of the machine's files a server may see.
import { lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { userInfo } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { Failure, invalidOptions } from '../../shared/failure.ts';
import { fileOf, namesFile } from '../../shared/sandbox-policy.ts';
import type { Machine } from '../environment/machine.ts';
import { expandHome } from '../environment/paths.ts';
import type { Launch } from '../process/launch.ts';
import { isCredentialFile } from './decoy-files.ts';
import { withNeighbours } from './neighbours.ts';
import { localPackageBin } from './packages.ts';
import { entriesOf, isFile, isFolder, isWithin, realPath, upwardFrom, withTilde } from './paths.ts';
import { runsOtherCode, runtimePaths } from './runtime-paths.ts';
import { isSettingsFile } from './settings-files.ts';

export const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store'];
/** Naming one of these gives the sandbox's own, or nothing. */
const TOO_WIDE = ['/', '/home', '/Users', '/tmp', '/var', '/var/tmp', '/var/lib', '/etc', '/private', '/private/tmp'];
const NEVER = ['/proc', '/sys', '/dev', '/run', '/var/run', '/tmp/.X11-unix', '/etc/ssh', '/etc/ssl/private'];
const PRIVATE_IN_HOME = [
  '.ssh',
  '.aws',
  '.azure',
  '.kube',
  '.docker',
  '.gnupg',
  '.config/gcloud',
  '.config/gh',
  '.local/share/keyrings',
  '.password-store',
];
/** A script that lies in one of these did not come with its neighbours. */
const MIXED_IN_HOME = ['Desktop', 'Documents', 'Downloads', 'bin', '.local/bin', '.config'];
const PROJECT_FILES = [
  'package.json',
  'pyproject.toml',
  'setup.py',
  'requirements.txt',
  'deno.json',
  'go.mod',
  'Cargo.toml',
  'Gemfile',
];
const PART_OF_SYSTEM = /^\/usr\/(local\/)?(s?bin|lib\w*|etc)(\/|$)|^\/usr\/(local|share|local\/share)$/;
const SCRIPT = /\.([cm]?[jt]sx?|py|rb|php|pl|sh|jar|java|dll|go)$/;
/** What Node is told to load first is not the server. */
const PRELOAD = /^(-r|--require|--import|--loader)$/;
/** What is in these came from a registry, not from the user. */
const NOT_SEARCHED = new Set(['node_modules', 'site-packages', '__pycache__']);
const MOST_ENTRIES = 300_000;

/** All paths are real ones, with no link in them. */
export interface Reach {
  /** Read-only. */
  runtime: string[];
  /** Its package, and what its arguments and the user name. Writes to these go to scratch space. */
  content: string[];
  /** The links by which those were named, each with its target. */
  links: Map<string, string>;
  /** Never shown, even inside a folder that is. */
  hidden: string[];
  credentials: string[];
  /** Ordinary files that may hold a secret among their settings. */
  settings: string[];
  sockets: string[];
  /** The server's own program, if a file names it. */
  program: string | undefined;
}

export interface Bounds {
  machine: Machine;
  mounts: string[];
  /** Porthole's own folders. */
  closed: string[];
}

/** The home folder by the environment, and by the system, which need not agree. */
function realHomes({ variables }: Machine): string[] {
  const named = [variables.HOME];
  try {
    named.push(userInfo().homedir);
  } catch {
    // A container may run as a user that the system does not list.
  }
  return named.flatMap((home) => (home && realPath(home)) || []).filter((home) => !TOO_WIDE.includes(home));
}

/** Gives a file the name that reports have for it, as `~/shop/config.json`. */
export function withFileName<Route extends { name: string }>(route: Route, machine: Machine): Route {
  if (!namesFile(route)) return route;
  const file = fileOf(route.name);
  const path = realPath(resolve(machine.cwd, expandHome(file, machine)));
  if (!path) throw invalidOptions([{ field: 'secretHosts', message: `the file ${file} does not exist` }]);
  return { ...route, name: withTilde(path, decoyHome(machine)) + route.name.slice(file.length) };
}

/** Where mounts allow it the decoy home has the real one's path, so a runtime installed there keeps its own. */
export const decoyHome = (machine: Machine): string => realHomes(machine)[0] ?? '/home/user';

const isProject = (folder: string): boolean => PROJECT_FILES.some((name) => isFile(join(folder, name)));

/** Notes each link on the way to `path`. */
function followLinks(path: string, links: Map<string, string>): void {
  for (const step of upwardFrom(path).toReversed()) {
    const at = join(realPath(dirname(step)) ?? dirname(step), basename(step));
    if (links.has(at) || !lstatSync(at, { throwIfNoEntry: false })?.isSymbolicLink()) continue;
    const target = readlinkSync(at);
    links.set(at, target);
    followLinks(resolve(dirname(at), target), links);
  }
}

/** An Electron app's archive, such as the demo's, is shown with its runtime. */
const isInArchive = (argument: string): boolean => argument.includes('.asar/');

function pathsInArguments({ arguments: args, cwd }: Launch): string[] {
  return args
    .map((argument) => argument.replace(/^--?[\w-]+=/, '').replace(/^(file|sqlite):\/\//, ''))
    .filter((argument) => argument !== '' && !argument.startsWith('-') && !isInArchive(argument))
    .map((argument) => resolve(cwd, argument))
    .filter((path) => realPath(path));
}

/** Where Node looks for the package's dependencies, and the packages of a workspace that are linked there. */
function dependenciesOf(root: string): string[] {
  const folders = upwardFrom(root)
    .map((folder) => join(folder, 'node_modules'))
    .filter((path) => isFolder(path) && basename(realPath(path) ?? '') === 'node_modules');
  const linksIn = (folder: string): string[] =>
    entriesOf(folder).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink()) return isFile(join(path, 'package.json')) ? path : [];
      return entry.name.startsWith('@') ? linksIn(path) : [];
    });
  return [...folders, ...folders.flatMap(linksIn)];
}

function packageOf(program: string, isShowable: (path: string) => boolean, homes: string[]): string[] {
  const isMixed = (folder: string): boolean =>
    homes.some((home) => isWithin(home, folder) || MIXED_IN_HOME.some((name) => folder === join(home, name)));
  const folders = upwardFrom(dirname(program)).filter((folder) => isShowable(folder) && !isMixed(folder));
  const beside = SCRIPT.test(program) && folders[0] === dirname(program) ? folders[0] : undefined;
  // A build folder may have a package.json of its own, only to set the type of its modules.
  const root = folders.find((folder) => isProject(folder) && !/\/(dist|build|esm|cjs)$/.test(folder)) ?? beside;
  if (root) return [root, ...dependenciesOf(root)];
  return SCRIPT.test(program) ? [...withNeighbours(program), ...dependenciesOf(dirname(program))] : [program];
}

/** A working directory that nobody chose is only where Porthole happened to be started. */
function needsWorkingFolder(
  { executable, arguments: args, cwd }: Launch,
  program: string | undefined,
  machine: Machine,
): boolean {
  if (cwd !== resolve(machine.cwd)) return true;
  if (/^(npx|bunx|pnpx|uvx)$/.test(basename(executable)))
    return args.some(
      (name) => /^[@\w]/.test(name) && ['', '.bin'].some((folder) => realPath(join(cwd, 'node_modules', folder, name))),
    );
  const module = args[args.indexOf('-m') + 1]?.split('.')[0] ?? '';
  if (args.includes('-m')) return isFolder(join(cwd, module)) || isFile(join(cwd, `${module}.py`)) || isProject(cwd);
  return program === undefined && !args.some(isInArchive) && isProject(cwd);
}

/** The server's own file, and the files from which to look for its packages. */
function programOf(launch: Launch): { program: string | undefined; starts: string[] } {
  const { executable, arguments: args } = launch;
  const own = args.filter(
    (argument, index) => ![argument.split('=')[0], args[index - 1]].some((word) => PRELOAD.test(word ?? '')),
  );
  const files = pathsInArguments({ ...launch, arguments: own }).filter(isFile);
  const script =
    localPackageBin(launch) ?? files.find((path) => SCRIPT.test(path)) ?? files.find((path) => /\/\.?bin\//.test(path));
  const programs = [script, !runsOtherCode(executable) && executable].flatMap((path) => (path && realPath(path)) || []);
  // A virtual environment usually lies in the project that is installed in it.
  const isVirtual = isFile(join(executable, '../../pyvenv.cfg')) && isProject(join(executable, '../../..'));
  return { program: programs[0], starts: [...programs, ...(isVirtual ? [executable] : [])] };
}

function search(reach: Reach): void {
  let count = 0;
  const sort = (path: string): void => {
    const list = isCredentialFile(path) ? reach.credentials : isSettingsFile(path) ? reach.settings : undefined;
    if (list && isFile(path)) list.push(path);
  };
  for (const root of reach.content) {
    sort(root);
    const folders = NOT_SEARCHED.has(basename(root)) ? [] : [root];
    for (const folder of folders) {
      for (const entry of entriesOf(folder)) {
        const path = `${folder}/${entry.name}`;
        if (++count > MOST_ENTRIES) {
          const hint = 'Name a smaller folder.';
          throw new Failure('input', `${root} holds too many files to search for credentials.`, { hint });
        }
        if (entry.isDirectory()) {
          const skipped = NOT_SEARCHED.has(entry.name) || path.endsWith('.git/objects') || reach.hidden.includes(path);
          if (!skipped) folders.push(path);
        } else if (entry.isSocket() || entry.isFIFO()) reach.sockets.push(path);
        else sort(path);
      }
    }
  }
}

/** Those that a process has open now, wherever they lie. */
function boundSockets({ platform }: Machine): string[] {
  const table = platform === 'linux' ? readFileSync('/proc/net/unix', 'utf8') : '';
  return [...new Set(table.match(/(?<= )\/.*/g))].flatMap((path) => realPath(path) ?? []);
}

/** Whether the server sees the machine's own file at this real path. */
export function isShown(
  path: string,
  { runtime, content, hidden }: Pick<Reach, 'runtime' | 'content' | 'hidden'>,
): boolean {
  const nearest = (folders: string[]): number =>
    Math.max(0, ...folders.filter((folder) => isWithin(path, folder)).map(({ length }) => length));
  return nearest([...SYSTEM_FOLDERS, ...runtime, ...content]) > nearest(hidden);
}

/** The program of this name on the server's PATH, if the machine has one and the sandbox none. */
export function hiddenProgram(name: string, { environment, cwd }: Launch, reach: Reach): string | undefined {
  const folders = environment.get('PATH')?.split(':') ?? [];
  const found = folders.map((folder) => resolve(cwd, folder, name)).filter(isFile);
  return found.some((path) => isShown(realPath(path) ?? path, reach)) ? undefined : found[0];
}

/** Whether a file at this real path would be the user's own, and be shown to the server. */
export function isUsersPlace(path: string, reach: Reach): boolean {
  return (
    !path.split('/').some((name) => NOT_SEARCHED.has(name)) &&
    isShown(path, reach) &&
    reach.content.some((folder) => isWithin(path, folder))
  );
}

/** Whether this real path is one of the user's files that the server is shown as it is. */
export function isUsersFile(path: string, reach: Reach): boolean {
  return isUsersPlace(path, reach) && !reach.credentials.includes(path) && realPath(path) === path && isFile(path);
}

/** Where a server usually finds a .env, and there is none. It may only test for one, which no watcher sees. */
export function absentEnvFiles(cwd: string, reach: Reach): string[] {
  const folders = [...reach.content.filter(isFolder), ...(reach.program ? [dirname(reach.program)] : [])];
  const shown = folders.map((folder) => join(folder, '.env')).filter((path) => isUsersPlace(path, reach));
  const working = realPath(cwd) ?? cwd;
  return [...shown, ...(reach.hidden.includes(working) ? [] : [join(working, '.env')])].filter((path) => !isFile(path));
}

/** Many servers load the .env of whatever folder they are started in, so one that is not shown gets a stand-in too. */
export function unseenEnvFile(cwd: string, reach: Reach): string[] {
  const path = join(realPath(cwd) ?? cwd, '.env');
  const isUnseen = isFile(path) && realPath(path) === path && !isShown(path, reach);
  return isUnseen && !reach.hidden.includes(dirname(path)) ? [path] : [];
}

export function mountedPaths(mounts: string[], machine: Machine): string[] {
  const paths = mounts.map((path) => resolve(machine.cwd, path));
  const missing = paths.find((path) => !realPath(path));
  if (missing) throw new Failure('input', `${missing} cannot be mounted, because it does not exist.`);
  return paths;
}

export function findReach(launch: Launch, { machine, mounts, closed }: Bounds): Reach {
  const homes = realHomes(machine);
  const secluded = [...closed, ...homes.flatMap((home) => PRIVATE_IN_HOME.map((name) => join(home, name)))].flatMap(
    (path) => realPath(path) ?? [],
  );
  const hidden = [...homes, ...secluded];
  const isShowable = (path: string): boolean =>
    ![...TOO_WIDE, ...homes].includes(path) && ![...NEVER, ...secluded].some((folder) => isWithin(path, folder));
  const links = new Map<string, string>();
  const admit = (paths: string[], shown: Pick<Reach, 'runtime' | 'content'>, into: string[]): void => {
    const real = [...new Set(paths)].flatMap((path) => {
      const target = realPath(path);
      if (!target || !isShowable(target) || !(isFile(target) || isFolder(target))) return [];
      followLinks(path, links);
      return target;
    });
    for (const path of real.toSorted((a, b) => a.length - b.length))
      if (!isShown(path, { ...shown, hidden })) into.push(path);
  };

  const chosen = mountedPaths(mounts, machine);
  const named = pathsInArguments(launch);
  const { program, starts } = programOf(launch);
  const own = starts.flatMap((path) => packageOf(path, isShowable, homes));
  const runtime: string[] = [];
  admit(runtimePaths(launch, [launch.cwd, ...own, ...named], machine), { runtime, content: [] }, runtime);
  const working = needsWorkingFolder(launch, program, machine) ? [launch.cwd, ...dependenciesOf(launch.cwd)] : [];
  const content: string[] = [];
  const outsideRuntime = (path: string): boolean =>
    !runtime.some((folder) => isWithin(path, folder) && isFolder(folder));
  admit([...own.filter(outsideRuntime), ...working, ...named, ...chosen], { runtime: [], content }, content);
  // A project under /usr, as in many images, is shown already, but has still to be searched and made writable.
  const inSystem = [...own, ...working, ...named, ...chosen].filter(
    (path) => path.startsWith('/usr/') && !PART_OF_SYSTEM.test(path),
  );
  content.push(...new Set(inSystem.filter((path) => realPath(path) === path && isShowable(path))));
  followLinks(launch.cwd, links);

  const reach: Reach = { runtime, content, links, hidden, credentials: [], settings: [], sockets: [], program };
  search(reach);
  const shown = (paths: string[]): string[] =>
    [...new Set(paths.flatMap((path) => realPath(path) ?? []))].filter((path) => isShown(path, reach));
  return {
    ...reach,
    credentials: shown(reach.credentials),
    sockets: shown([...reach.sockets, ...boundSockets(machine)]),
  };
}
