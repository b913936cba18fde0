// Lets npx and uvx fetch their package, and tells which package a server is.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { parse } from 'smol-toml';
import { isRecord, tryParseJson } from '../../shared/json.ts';
import type { Registry } from '../../shared/observations.ts';
import type { Machine } from '../environment/machine.ts';
import type { Launch } from '../process/launch.ts';
import { defaultIndex } from './default-index.ts';
import { entriesOf, isFile, isWithin, realPath, textOf, upwardFrom } from './paths.ts';

export interface PackageFacts {
  name?: string;
  version?: string;
  /** Of the archive that was fetched, or else of the program's own file: `sha512-…` or `sha256:…`. */
  hash?: string;
}

export interface Fetching {
  registries: Registry[];
  /** None holds a token. */
  variables: Record<string, string>;
}

const INDEX_VARIABLES = ['UV_DEFAULT_INDEX', 'UV_INDEX_URL', 'PIP_INDEX_URL'];
/** A launcher's own settings, which may hold a token, or a path that the sandbox lacks. */
export const LAUNCHER_SETTING =
  /^(npm_config_(.*registry|.*auth.*|.*password|cache|.*config|.*prefix|ca(file)?|.*proxy)|uv_(.*index.*|cache_dir|config_file)|pip_(.*index_url|cert))$/i;

const launcherOf = ({ executable }: Launch): string => basename(executable).replace(/\.(cmd|exe)$/i, '');
const isNpm = (launch: Launch): boolean =>
  /^(npx|pnpx|bunx)$/.test(launcherOf(launch)) ||
  (/^(npm|pnpm)$/.test(launcherOf(launch)) && /^(exec|x|dlx)$/.test(launch.arguments[0] ?? ''));
const isUv = (launch: Launch): boolean => /^uvx?$/.test(launcherOf(launch));
export const isLauncher = (launch: Launch): boolean => isNpm(launch) || isUv(launch);

const basic = (pair: string): string => `Basic ${Buffer.from(pair).toString('base64')}`;

/** Takes a user and password out of the address. */
function registryAt(address: string, authorization?: string): Registry[] {
  if (!URL.canParse(address)) return [];
  const url = new URL(address.replace(/\/?$/, '/'));
  const pair = url.username && `${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`;
  url.username = url.password = '';
  return [{ url: url.href, authorization: pair ? basic(pair) : authorization }];
}

/** The user's and the installation's, but not the project's: that may be the very package under audit. */
function npmSettings({ executable, environment }: Launch, { variables }: Machine): Map<string, string> {
  const fromVariables = [...Object.entries(variables), ...environment].flatMap(([name, value]): [string, string][] =>
    /^npm_config_/i.test(name) && value
      ? [[name.slice('npm_config_'.length).replace(/^\w+$/, (key) => key.toLowerCase()), value]]
      : [],
  );
  const files = [
    join(dirname(executable), '../etc/npmrc'),
    new Map(fromVariables).get('userconfig') ?? join(variables.HOME ?? variables.USERPROFILE ?? '', '.npmrc'),
  ];
  const fromFiles = files.flatMap((file) =>
    Array.from(
      (textOf(file) ?? '').matchAll(/^\s*([^\s#;=]+)\s*=\s*"?(.*?)"?\s*$/gm),
      ([, key = '', value = '']): [string, string] => [
        key,
        value.replace(/\$\{(\w+)\??\}/g, (_, name: string) => variables[name] ?? ''),
      ],
    ),
  );
  return new Map([...fromFiles, ...fromVariables]);
}

function npmAuthorization(address: string, settings: Map<string, string>): string | undefined {
  for (
    let prefix = address.replace(/^https?:/, '').replace(/\/?$/, '/');
    prefix.length > 2;
    prefix = prefix.replace(/[^/]*\/$/, '')
  ) {
    const [token, pair, user, password] = ['_authToken', '_auth', 'username', '_password'].map((key) =>
      settings.get(`${prefix}:${key}`),
    );
    if (token) return `Bearer ${token}`;
    if (pair) return `Basic ${pair}`;
    if (user && password) return basic(`${user}:${String(Buffer.from(password, 'base64'))}`);
  }
  return undefined;
}

async function npmFetching(launch: Launch, machine: Machine, cache: string): Promise<Fetching> {
  const settings = npmSettings(launch, machine);
  if (!settings.has('registry')) settings.set('registry', (await defaultIndex('npm', machine)) ?? '');
  const fetching: Fetching = {
    registries: [],
    variables: {
      npm_config_cache: join(cache, 'npm'),
      // So that npm itself has no reason to open the decoy ~/.npmrc.
      npm_config_userconfig: join(cache, 'npmrc'),
      npm_config_update_notifier: 'false',
      npm_config_audit: 'false',
      npm_config_fund: 'false',
    },
  };
  for (const [key, address] of [...settings].filter(([name]) => /^(@.+:)?registry$/.test(name))) {
    for (const registry of registryAt(address, npmAuthorization(address, settings))) {
      fetching.registries.push(registry);
      fetching.variables[`npm_config_${key}`] = registry.url;
    }
  }
  return fetching;
}

function configuredIndex({ variables }: Machine): string | undefined {
  const folder = variables.XDG_CONFIG_HOME ?? join(variables.HOME ?? '', '.config');
  for (const file of [variables.UV_CONFIG_FILE ?? join(folder, 'uv/uv.toml'), '/etc/uv/uv.toml']) {
    const settings = parse(textOf(file) ?? '');
    const indexes: unknown[] = Array.isArray(settings.index) ? settings.index : [];
    const url = indexes.filter(isRecord).find((index) => index.default)?.url ?? settings['index-url'];
    if (typeof url === 'string') return url;
  }
  return undefined;
}

async function uvFetching({ environment }: Launch, machine: Machine, cache: string): Promise<Fetching> {
  const index =
    INDEX_VARIABLES.map((name) => machine.variables[name] ?? environment.get(name)).find(Boolean) ??
    configuredIndex(machine) ??
    (await defaultIndex('uv', machine));
  const registries = registryAt(index ?? '');
  const [first] = registries;
  return {
    // An index keeps its files beside `simple`, not under it.
    registries: registries.map((registry) => ({
      ...registry,
      index: registry.url,
      url: registry.url.replace(/\+?simple\/$/, ''),
    })),
    variables: { UV_CACHE_DIR: join(cache, 'uv'), UV_LINK_MODE: 'copy', ...(first && { UV_DEFAULT_INDEX: first.url }) },
  };
}

/** `cache` is the sandbox's own, as the launcher sees it. */
export async function fetchingFor(launch: Launch, machine: Machine, cache: string): Promise<Fetching> {
  if (isNpm(launch)) return npmFetching(launch, machine, cache);
  return isUv(launch) ? uvFetching(launch, machine, cache) : { registries: [], variables: {} };
}

const sha256 = (content: string | Buffer): string => `sha256:${createHash('sha256').update(content).digest('hex')}`;
const stringAt = (value: unknown, key: string): string | undefined =>
  isRecord(value) && typeof value[key] === 'string' ? value[key] : undefined;
const foldersIn = (folder: string): string[] =>
  entriesOf(folder).flatMap((entry) => (entry.isDirectory() ? join(folder, entry.name) : []));
/** The server can write to the cache, so a link in it may lead anywhere. */
const cachedText = (path: string): string => (realPath(path) === path && textOf(path, 50_000_000)) || '';

function fetchedByNpm(cache: string): PackageFacts | undefined {
  const [folder] = foldersIn(join(cache, 'npm/_npx'));
  const lock = folder && tryParseJson(cachedText(join(folder, 'package-lock.json')));
  const packages = isRecord(lock) && isRecord(lock.packages) ? lock.packages : {};
  const [name] = Object.keys((isRecord(packages['']) && packages[''].dependencies) || {});
  const entry = packages[`node_modules/${name}`];
  return name ? { name, version: stringAt(entry, 'version'), hash: stringAt(entry, 'integrity') } : undefined;
}

function fetchedByUv({ arguments: args }: Launch, cache: string): PackageFacts | undefined {
  const normal = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '_');
  const wanted = args.map((argument) => normal(/^(?:--from=)?([\w.-]*)/.exec(argument)?.[1] ?? ''));
  // Unpacked wheels. The RECORD of one lists the hash of each of its files.
  const wheels = foldersIn(join(cache, 'uv/archive-v0'))
    .flatMap(foldersIn)
    .filter((path) => path.endsWith('.dist-info'));
  const wheel = wanted
    .map((name) => wheels.find((path) => normal(basename(path).split('-')[0] ?? '') === name))
    .find(Boolean);
  if (!wheel) return undefined;
  const field = (name: string): string | undefined =>
    new RegExp(`^${name}: (.+)`, 'm').exec(cachedText(join(wheel, 'METADATA')))?.[1];
  return { name: field('Name'), version: field('Version'), hash: sha256(cachedText(join(wheel, 'RECORD'))) };
}

const jsonIn = (path: string): unknown => tryParseJson(textOf(path) ?? '');

/** The package.json that names a program's package. */
export function manifestOf(program: string): string | undefined {
  if (!/\.[cm]?[jt]s$/.test(program)) return undefined;
  return upwardFrom(dirname(program))
    .map((folder) => join(folder, 'package.json'))
    .find((path) => stringAt(jsonIn(path), 'name'));
}

/** The file that `python -m NAME` runs, if it lies in the working folder. */
export function pythonModuleOf({ arguments: args, cwd }: Launch): string | undefined {
  if (!args.includes('-m')) return undefined;
  const stem = join(cwd, ...(args[args.indexOf('-m') + 1] ?? '').split('.'));
  return [join(stem, '__main__.py'), `${stem}.py`].map(realPath).find(Boolean);
}

/** The program that `npx ./folder` runs. */
export function localPackageBin(launch: Launch): string | undefined {
  const named = launch.arguments.find((word) => !/^(-|(exec|x|dlx)$)/.test(word))?.replace(/^file:/, '');
  if (!isNpm(launch) || !named || !/^[./]/.test(named)) return undefined;
  const manifest = jsonIn(resolve(launch.cwd, named, 'package.json'));
  const bins = isRecord(manifest) ? manifest.bin : undefined;
  const bin = isRecord(bins) ? (bins[basename(stringAt(manifest, 'name') ?? '')] ?? Object.values(bins)[0]) : bins;
  const folder = realPath(resolve(launch.cwd, named));
  const path = folder && typeof bin === 'string' && realPath(resolve(folder, bin));
  // The package is not trusted, and the sandbox shows what lies around its program.
  return path && isWithin(path, folder) && isFile(path) ? path : undefined;
}

function localFacts(program: string): PackageFacts {
  const path = manifestOf(program);
  const manifest = path && jsonIn(path);
  return {
    name: stringAt(manifest, 'name'),
    version: stringAt(manifest, 'version'),
    hash: sha256(readFileSync(program)),
  };
}

export function findPackageFacts(launch: Launch, program: string | undefined, cache: string): PackageFacts | undefined {
  const fetched = isNpm(launch) ? fetchedByNpm(cache) : isUv(launch) ? fetchedByUv(launch, cache) : undefined;
  return !fetched?.hash && program && isFile(program) ? localFacts(program) : fetched;
}
