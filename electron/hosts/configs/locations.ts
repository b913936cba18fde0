// Where hosts keep their configs, and the reading of them.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join, posix, resolve, win32 } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type ConfigHost, hostName } from '../../../shared/configs.ts';
import { messageOf } from '../../../shared/failure.ts';
import { isRecord, tryParseJson } from '../../../shared/json.ts';
import { decodeText, isUtf16, readBytes, readText } from '../../base/user-text.ts';
import { type Machine, parentVariables } from '../../environment/machine.ts';
import { homeOf } from '../../environment/paths.ts';
import { ORIGIN, tapBackup, withOrigin } from './backups.ts';
import { type Config, type ConfigServer, type ConfigSource, readConfig } from './read-config.ts';

/** Claude Code keeps other state in its config, which can grow to many megabytes. */
export const LARGEST_CONFIG = 100_000_000;

type Located = ConfigSource & { file: string };

const IN_PROJECT: [ConfigHost, string][] = [
  ['claude-code', '.mcp.json'],
  ['cursor', '.cursor/mcp.json'],
  ['vscode', '.vscode/mcp.json'],
  ['vscode', '.vscode/settings.json'],
  ['zed', '.zed/settings.json'],
  ['codex', '.codex/config.toml'],
  ['gemini', '.gemini/settings.json'],
  ['opencode', 'opencode.json'],
  ['opencode', 'opencode.jsonc'],
  ['opencode', '.opencode/opencode.json'],
  ['opencode', '.opencode/opencode.jsonc'],
];
const BY_NAME: [ConfigHost, RegExp][] = [
  ['claude-desktop', /claude_desktop_config\.json$/],
  ['claude-code', /(\.claude|managed-mcp|\.claude-plugin[\\/]plugin)\.json$/],
  ['gemini', /gemini-extension\.json$/],
  ['cline', /cline_mcp_settings\.json$/],
];

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

export function userConfigs(machine: Machine, list = namesIn): Located[] {
  const [windows, mac] = [machine.platform === 'win32', machine.platform === 'darwin'];
  const paths = windows ? win32 : posix;
  const variables = parentVariables(machine);
  const home = homeOf(machine);
  const folder = (name: string, usual: string): string => variables.get(name) || `${home}/${usual}`;
  const xdg = folder('XDG_CONFIG_HOME', '.config');
  const app = windows ? folder('APPDATA', 'AppData/Roaming') : mac ? `${home}/Library/Application Support` : xdg;
  const packages = paths.join(folder('LOCALAPPDATA', 'AppData/Local'), 'Packages');
  const stores = windows ? list(packages).filter((name) => name.startsWith('Claude_')) : [];
  const system = (onWindows: string, onMac: string, onLinux: string): string =>
    windows ? `C:/${onWindows}` : mac ? `/Library/Application Support/${onMac}` : `/etc/${onLinux}`;
  const managed = system('Program Files/ClaudeCode', 'ClaudeCode', 'claude-code');
  const named = (name: string, within = ''): string[] => (variables.get(name) ? [variables.get(name) + within] : []);
  const inEach = (parent: string, file: string): string[] =>
    list(paths.normalize(parent)).map((name) => `${parent}/${name}/${file}`);
  const gemini = `${folder('GEMINI_CLI_HOME', '')}/.gemini`;
  const geminiSystem = system('ProgramData/gemini-cli', 'GeminiCli', 'gemini-cli');
  const clineData = variables.get('CLINE_DATA_DIR') || `${folder('CLINE_DIR', '.cline')}/data`;
  const forks = ['VSCodium', 'Cursor', 'Windsurf'].map((editor) => `${app}/${editor}/User`);
  const code = ['Code', 'Code - Insiders'].map((edition) => `${app}/${edition}/User`);
  const files: Record<ConfigHost, string[]> = {
    'claude-desktop': [app, ...stores.map((name) => `${packages}/${name}/LocalCache/Roaming`)].map(
      (base) => `${base}/Claude/claude_desktop_config.json`,
    ),
    'claude-code': [`${folder('CLAUDE_CONFIG_DIR', '')}/.claude.json`, `${managed}/managed-mcp.json`],
    cursor: [`${home}/.cursor/mcp.json`],
    vscode: [
      ...code.flatMap((user) => [
        `${user}/mcp.json`,
        `${user}/settings.json`,
        ...inEach(`${user}/profiles`, 'mcp.json'),
      ]),
      `${home}/.copilot/mcp-config.json`,
    ],
    windsurf: [`${home}/.codeium/windsurf/mcp_config.json`, `${windows ? app : xdg}/devin/mcp_config.json`],
    zed: [windows ? `${app}/Zed/settings.json` : `${xdg}/zed/settings.json`],
    codex: [`${folder('CODEX_HOME', '.codex')}/config.toml`],
    gemini: [
      `${gemini}/settings.json`,
      variables.get('GEMINI_CLI_SYSTEM_SETTINGS_PATH') || `${geminiSystem}/settings.json`,
      variables.get('GEMINI_CLI_SYSTEM_DEFAULTS_PATH') || `${geminiSystem}/system-defaults.json`,
      ...inEach(`${gemini}/extensions`, 'gemini-extension.json'),
    ],
    cline: [
      ...named('CLINE_MCP_SETTINGS_PATH'),
      ...[clineData, ...[...code, ...forks].map((user) => `${user}/globalStorage/saoudrizwan.claude-dev`)].map(
        (base) => `${base}/settings/cline_mcp_settings.json`,
      ),
    ],
    opencode: [
      ...[`${xdg}/opencode`, ...named('OPENCODE_CONFIG_DIR')].flatMap((base) => [
        `${base}/opencode.json`,
        `${base}/opencode.jsonc`,
      ]),
      `${xdg}/opencode/config.json`,
      ...named('OPENCODE_CONFIG'),
    ],
    goose: [
      ...named('GOOSE_PATH_ROOT', '/config/config.yaml'),
      windows ? `${app}/Block/goose/config/config.yaml` : `${xdg}/goose/config.yaml`,
    ],
    inspector: [folder('MCP_CATALOG_PATH', '.mcp-inspector/mcp.json')],
  };
  return Object.entries(files).flatMap(([id, all]) =>
    all.map((file) => ({ host: id as ConfigHost, file: paths.resolve(machine.cwd, file) })),
  );
}

function projectConfigs(project: string): Located[] {
  return IN_PROJECT.map(([host, name]) => ({ host, project, file: join(project, name) }));
}

/** Tells from its path whose config a file is. */
export function locate(path: string, machine: Machine): Located {
  const file = resolve(machine.cwd, path);
  const known = [...userConfigs(machine), ...projectConfigs(dirname(file)), ...projectConfigs(dirname(dirname(file)))];
  return known.find((one) => one.file === file) ?? { file, host: BY_NAME.find(([, name]) => name.test(file))?.[0] };
}

function applyGeminiSwitches({ file = '', servers }: Config): void {
  const path = join(dirname(file), 'mcp-server-enablement.json');
  const switches = existsSync(path) ? tryParseJson(readText(path)) : undefined;
  for (const server of servers) {
    const state = isRecord(switches) && switches[server.name.toLowerCase()];
    if (isRecord(state) && state.enabled === false) server.disabled = true;
  }
}

async function addressInBackup(backup: string, { path }: ConfigServer, source: Located): Promise<string> {
  try {
    const { servers } = await readConfig(readText(backup, LARGEST_CONFIG), source);
    return servers.find((one) => isDeepStrictEqual(one.path, path))?.endpoint ?? '';
  } catch {
    return '';
  }
}

/** Gives each entry that points at an HTTP tap its server's own address, so that nothing takes the tap for it. */
async function seePastTaps(config: Config, source: Located): Promise<void> {
  for (const server of config.servers) {
    const port = Number(/^127\.0\.0\.1:(\d+)$/.exec(ORIGIN.exec(server.endpoint)?.[3] ?? '')?.[1]);
    const backup = port ? tapBackup(server, port) : undefined;
    if (!backup || !existsSync(backup)) continue;
    const [, scheme, , authority] = ORIGIN.exec(await addressInBackup(backup, server, source)) ?? [];
    if (scheme && authority) {
      server.endpoint = withOrigin(server.endpoint, scheme, authority);
      server.tapped = true;
      server.tapPort = port;
      continue;
    }
    const message = `it points at a tap, and ${backup} no longer has the server's own address`;
    config.problems.push({ server: server.name, message });
    config.servers = config.servers.filter((one) => one !== server);
  }
}

export function savedAsUtf16(what: string, host: ConfigHost | undefined): string {
  return `${what} is saved as UTF-16, which ${host ? hostName(host) : 'its host'} is not known to read. Save it as UTF-8.`;
}

export async function readConfigFile(source: Located): Promise<Config> {
  try {
    const bytes = readBytes(source.file, LARGEST_CONFIG);
    const config = await readConfig(decodeText(bytes), source);
    if (isUtf16(bytes))
      for (const server of config.servers) server.unreadable = savedAsUtf16('The config', server.host);
    await seePastTaps(config, source);
    if (source.host === 'gemini') applyGeminiSwitches(config);
    return config;
  } catch (error) {
    const message = messageOf(error).replace(/^(?=is |does )/, 'the file ');
    return { ...source, servers: [], problems: [{ message }], projects: [], switchedOff: [] };
  }
}

/** The user's configs, those of the current folder, and those of the projects that the user's configs name. */
export async function findConfigs(machine: Machine): Promise<Config[]> {
  const seen = new Set<string>();
  const isNew = ({ file }: Located): boolean => existsSync(file) && seen.size < seen.add(realpathSync(file)).size;
  const own = await Promise.all(userConfigs(machine).filter(isNew).map(readConfigFile));
  const projects = new Set([machine.cwd, ...own.flatMap((config) => config.projects)]);
  const local = await Promise.all([...projects].flatMap(projectConfigs).filter(isNew).map(readConfigFile));
  const switchedOff = own.flatMap((config) => config.switchedOff);
  for (const server of local.flatMap((config) => (config.host === 'claude-code' ? config.servers : [])))
    server.disabled ||= switchedOff.some(({ project, name }) => project === server.project && name === server.name);
  return [...own, ...local].filter(({ servers, problems }) => servers.length + problems.length > 0);
}
