// A place to run a server in which it touches nothing real, and all that it does is seen.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { SecretRoute } from '../../shared/audit.ts';
import type { SecretHost } from '../../shared/observations.ts';
import { fileOf, keyOf } from '../../shared/sandbox-policy.ts';
import { orNothing } from '../base/or-nothing.ts';
import { Failure } from '../../shared/failure.ts';
import { VariableMap } from '../environment/machine.ts';
import type { Launch } from '../process/launch.ts';
import { type Launcher, type RunningProcess, startProcess } from '../process/launcher.ts';
import { guardFolder } from '../process/watchdog.ts';
import { ConfinedProcess } from './bubblewrap/confined-process.ts';
import { CACHE } from './bubblewrap/layout.ts';
import { DecoyFiles, isForOwnKeys } from './decoy-files.ts';
import { secretsNamedBy } from './file-secrets.ts';
import type { Confined, SandboxSetup } from './enclosure.ts';
import { type Confinement, whyNotConfinable } from './find-confinement.ts';
import { ProxiedProcess } from './macos/proxied-process.ts';
import {
  fetchingFor,
  findPackageFacts,
  isLauncher,
  LAUNCHER_SETTING,
  manifestOf,
  type PackageFacts,
  pythonModuleOf,
} from './packages.ts';
import { isFile, isWithin, realPath, withTilde } from './paths.ts';
import {
  absentEnvFiles,
  decoyHome,
  findReach,
  isShown,
  isUsersFile,
  isUsersPlace,
  mountedPaths,
  type Reach,
  unseenEnvFile,
} from './reach.ts';
import { withinBounds } from './settings-files.ts';

export type { SandboxSetup } from './enclosure.ts';
export { type Confinement, findConfinement } from './find-confinement.ts';
export type { PackageFacts } from './packages.ts';

const WATCHES = {
  bubblewrap: { files: true, network: true, programs: true },
  // Its gateway sees only the clients that use a proxy. The others are stopped unseen.
  'sandbox-runtime': { files: false, network: false, programs: false },
  none: { files: false, network: false, programs: false },
} satisfies Record<Confinement, unknown>;
/** These would lead a server past its decoy home. */
const HOME_SETTING = /^XDG_(CONFIG|DATA|CACHE|STATE)_HOME$/;
/** These name things that a sandbox does not have. */
const MACHINE_SETTING = /^((https?|all|no)_proxy|TMPDIR|SSL_CERT_DIR|XDG_RUNTIME_DIR)$/i;

const MISSING_FILE = /ENOENT|no such file|cannot find (module|package)|MODULE_NOT_FOUND|No module named/i;

function adviseMount(lastLines: string, launch: Launch): string | undefined {
  if (!MISSING_FILE.test(lastLines)) return undefined;
  const absent = launch.arguments
    .map((word) => resolve(launch.cwd, word))
    .find(
      (path) => [`'${path}'`, `"${path}"`, `${path}:`].some((named) => lastLines.includes(named)) && !existsSync(path),
    );
  if (absent) return `${absent} does not exist on this machine. Check the path in its command.`;
  return 'It lacks a file, which the sandbox may be hiding. Show it that file or its folder with --mount PATH, or as a mount in its options. The home folder itself is never shown.';
}

export class Sandbox {
  /** What this confinement can see at all. */
  readonly watches: { files: boolean; network: boolean; programs: boolean };
  /** The decoy files within the server's reach, as `~/.aws/credentials`. A launch adds those that it finds. */
  readonly decoyFiles: string[];
  /** False once a file of settings has been shown without being searched for secrets. */
  searchedAllSettings = true;
  /** The real paths at which the first launch would have found a .env. */
  absentEnvFiles: string[] | undefined;
  private readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'porthole-sandbox-')));
  private readonly removeFolder = guardFolder(this.folder);
  private readonly cache = join(this.folder, 'cache');
  private readonly decoys: DecoyFiles;
  private readonly running = new Set<Confined>();
  private first: { launch: Launch; program: string | undefined } | undefined;
  private reach: Reach | undefined;
  private facts: PackageFacts | undefined;
  private launches = 0;
  /** The real paths of the files that hold a secret, by their names in a report. */
  private readonly secretFiles = new Map<string, string>();
  private fileHosts: SecretHost[] | undefined;

  static create(setup: SandboxSetup): Promise<Sandbox> {
    return Promise.resolve().then(() => new Sandbox({ ...setup, mounts: mountedPaths(setup.mounts, setup.machine) }));
  }

  private constructor(private readonly setup: SandboxSetup) {
    this.watches = WATCHES[setup.confinement];
    this.decoys = new DecoyFiles(
      setup.masker,
      setup.envFiles?.flatMap((path) => realPath(path) ?? []),
    );
    this.decoyFiles = this.decoys.names;
    for (const name of ['cache', 'scratch']) mkdirSync(join(this.folder, name));
  }

  /** For `RunSetup.launcher`. Each launch gets a fresh home and scratch space, and all share the package cache. */
  readonly launcher: Launcher = async (original, machine) => {
    const { setup, decoys, folder, cache } = this;
    const isBubblewrap = setup.confinement === 'bubblewrap';
    const home = isBubblewrap ? decoyHome(machine) : this.makeHome();
    const { registries, variables } = await fetchingFor(original, machine, isBubblewrap ? CACHE : cache);
    const launch = { ...original, environment: this.environmentFor(original, home, variables) };
    const look = (): Reach => findReach(launch, { machine, mounts: setup.mounts, closed: [setup.dataFolder, folder] });
    if (setup.confinement === 'none') {
      this.takeIn(launch, orNothing(look));
      return startProcess(launch, machine);
    }
    const refusal = whyNotConfinable(launch.executable);
    if (refusal) throw new Failure('spawn', refusal);
    if (isLauncher(launch) && registries.length === 0)
      throw new Failure('spawn', 'No package registry is configured, and no npm or uv on your own PATH named one.', {
        hint: 'Put npm or uv on your PATH, or set npm_config_registry or UV_DEFAULT_INDEX.',
      });
    const reach = look();
    this.takeIn(launch, reach);
    const { allowHosts, refusesOthers } = setup;
    const secretHosts = [...setup.secretHosts, ...(this.fileHosts ?? [])];
    const withheld = (setup.refused ?? []).flatMap(({ name, host }) =>
      [...decoys.swaps, ...secretHosts]
        .filter((secret) => [secret.name, fileOf(secret.name), keyOf(secret.name)].includes(name))
        .map(({ real }) => ({ real, host })),
    );
    withheld.push(...(setup.withheld ?? []));
    const policy = {
      allowHosts,
      secretHosts,
      withheld,
      refusesOthers,
      registries: [...(setup.registries ?? []), ...registries],
    };
    const enclosure = { setup, policy, reach, decoys, home, folder, cache };
    const child = await this.start(
      isBubblewrap ? new ConfinedProcess(enclosure) : new ProxiedProcess(enclosure),
      launch,
    );
    // Once the server speaks, its package has been fetched. Unlike `once`, this does not start the stream flowing.
    child.stdout.prependOnceListener('data', () => (policy.registries = setup.registries ?? []));
    return child;
  };

  /** The names of the secrets in the machine's files. */
  get fileSecrets(): string[] {
    return this.decoys.swaps.map(({ name }) => name);
  }

  /** Those that are there for the server to use. */
  get ownSecrets(): string[] {
    return this.fileSecrets.filter((name) => this.decoys.own.has(this.secretFiles.get(fileOf(name)) ?? ''));
  }

  /** The secret hosts that are about a secret in a file, each under that secret's full name. */
  get fileRoutes(): SecretRoute[] {
    return (this.fileHosts ?? []).map(({ name, host }) => ({ name, host }));
  }

  /** The real paths of the machine's files in which a secret was found. */
  get filesWithSecrets(): string[] {
    return [...new Set(this.fileSecrets.flatMap((name) => this.secretFiles.get(fileOf(name)) ?? []))];
  }

  /** The real paths of the files with a stand-in among those that it read, and of its own if reads are not watched. */
  secretFilesAmong(read: string[]): string[] {
    return this.watches.files
      ? read.flatMap((name) => this.secretFiles.get(name) ?? [])
      : [...this.decoys.own].filter(Boolean);
  }

  /** The server's own program and its manifest, if a file of the machine is that program. */
  get programFiles(): string[] {
    const program = this.first?.program;
    return [program, program && manifestOf(program)].filter((path) => path !== undefined);
  }

  /** Where a file that the server read really is, if it is the user's own and no stand-in. */
  usersFileAt(observed: string): string | undefined {
    const path = observed.replace(/^~/, () => decoyHome(this.setup.machine));
    return this.reach && isUsersFile(path, this.reach) ? path : undefined;
  }

  /** Where a file that the server looked for would be, if the user can create it there and has not. */
  absentFileAt(observed: string): string | undefined {
    const path = observed.replace(/^~/, () => decoyHome(this.setup.machine));
    return this.reach && isUsersPlace(path, this.reach) && !isFile(path) ? path : undefined;
  }

  /** A program is observed by the name that it was started with, which may be relative or a link. */
  usersProgramAt(observed: string): string | undefined {
    const named = observed.replace(/^~/, () => decoyHome(this.setup.machine));
    const path = realPath(resolve(this.first?.launch.cwd ?? '', named));
    return path && this.usersFileAt(path);
  }

  /** The package's name, version and hash, as far as they can be known. Ask once the server has started. */
  packageFacts(): PackageFacts | undefined {
    return (this.facts ??= this.first && findPackageFacts(this.first.launch, this.first.program, this.cache));
  }

  /** Resolves once all that has happened so far has been observed, written files included. */
  async settle(): Promise<void> {
    await Promise.all([...this.running].map((confined) => confined.settle()));
  }

  /** Leaves nothing behind. */
  async dispose(): Promise<void> {
    await Promise.all([...this.running].map((confined) => confined.close()));
    this.packageFacts();
    await this.removeFolder();
  }

  /** Finds the secrets in the files within reach, and which of them the secret hosts are about. */
  private takeIn(launch: Launch, reach: Reach | undefined): void {
    const { decoys, setup, secretFiles } = this;
    const home = decoyHome(setup.machine);
    this.reach = reach;
    this.first ??= { launch, program: reach?.program ?? pythonModuleOf(launch) };
    this.absentEnvFiles ??= reach && absentEnvFiles(launch.cwd, reach);
    if (reach) this.addCredentials(reach);
    else this.searchedAllSettings = false;
    const isOwn = (path: string): boolean =>
      isWithin(reach?.program ?? '', dirname(path)) || dirname(path) === realPath(launch.cwd);
    for (const path of reach?.credentials ?? [])
      if (decoys.envFiles.includes(path) || (isForOwnKeys(path) && isOwn(path))) decoys.own.add(path);
    for (const path of reach ? [...reach.credentials, ...unseenEnvFile(launch.cwd, reach)] : []) {
      secretFiles.set(withTilde(path, home), path);
      decoys.standIn(path, withTilde(path, home));
    }
    setup.masker.learn(decoys.realSecrets);
    const given = (name: string): string[] | undefined => {
      const values = setup.secretHosts.filter((secret) => secret.name === name).map(({ real }) => real);
      return values.length > 0 || launch.environment.has(name) ? values : undefined;
    };
    const nameable = {
      inFiles: decoys.swaps,
      given,
      isShown: (file: string) => secretFiles.has(file) || this.usersFileAt(file) !== undefined,
    };
    this.fileHosts ??= (setup.routes ?? []).flatMap((route) =>
      secretsNamedBy(route, nameable, setup.allowHosts).map((secret) => ({ ...secret, host: route.host })),
    );
    for (const { name } of this.fileHosts) decoys.own.add(secretFiles.get(fileOf(name)) ?? '');
    for (const name of decoys.ownVariables()) if (setup.planted?.includes(name)) launch.environment.delete(name);
  }

  /** Adds the files that hold a secret though their names do not say so. */
  private addCredentials(reach: Reach): void {
    const { decoys, setup } = this;
    const home = decoyHome(setup.machine);
    const isNew = (path: string): boolean => isShown(path, reach) && !reach.credentials.includes(path);
    reach.credentials.push(...decoys.envFiles.filter(isNew));
    const { searched, isComplete } = withinBounds(reach.settings);
    this.searchedAllSettings &&= isComplete;
    for (const path of searched.flatMap((found) => realPath(found) ?? []))
      if (isNew(path) && decoys.searchSettings(path, withTilde(path, home))) reach.credentials.push(path);
  }

  private async start(confined: Confined, launch: Launch): Promise<RunningProcess> {
    this.running.add(confined);
    const forget = (): Promise<unknown> => confined.close().finally(() => this.running.delete(confined));
    try {
      const child = await confined.start(launch);
      return {
        ...child,
        advise: (lastLines) => adviseMount(lastLines, launch),
        end: (patience, hurry) => child.end(patience, hurry).finally(forget),
      };
    } catch (error) {
      await forget();
      throw error;
    }
  }

  private makeHome(): string {
    const home = join(this.folder, String(++this.launches), 'home');
    for (const [name, text] of this.decoys.home()) {
      mkdirSync(dirname(join(home, name)), { recursive: true });
      writeFileSync(join(home, name), text, { mode: 0o600 });
    }
    return home;
  }

  private environmentFor(launch: Launch, home: string, added: Record<string, string>): VariableMap {
    const { machine, confinement } = this.setup;
    const dropped = [HOME_SETTING, confinement !== 'none' && MACHINE_SETTING, isLauncher(launch) && LAUNCHER_SETTING];
    const kept = [...launch.environment].filter(([name]) => !dropped.some((rule) => rule && rule.test(name)));
    const windows = machine.platform === 'win32' && {
      USERPROFILE: home,
      APPDATA: join(home, 'AppData', 'Roaming'),
      LOCALAPPDATA: join(home, 'AppData', 'Local'),
    };
    return VariableMap.from({ ...Object.fromEntries(kept), ...added, HOME: home, ...windows }, machine.platform);
  }
}
