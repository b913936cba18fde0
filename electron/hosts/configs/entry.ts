// Reads one server's entry, in any host's spelling.
import type { ConfigHost } from '../../../shared/configs.ts';
import { messageOf } from '../../../shared/failure.ts';
import { variableFault } from '../../../shared/options.ts';
import type { ConfigInput } from '../../../shared/origin.ts';
import { splitCommandLine } from '../../../shared/shell-words.ts';
import { DIALECTS, type ReferenceForm } from './dialects.ts';
import { HELPER_KEYS } from './headers-helper.ts';
import { type EntryOAuth, readOAuth } from './oauth-entry.ts';
import { Fault, find, textAt, type Tree } from './tree.ts';

export interface Setting {
  name: string;
  /** Null removes a variable. */
  value: string | null;
  /** The references that count in this value, where they are not the host's usual ones. */
  references?: ReferenceForm[];
  /** The host leaves it out when the variable that it refers to is not set. */
  optional?: boolean;
}

/** As the config has it: references are still in the host's syntax. */
export interface Entry {
  transport: 'stdio' | 'http';
  command: string;
  arguments: string[];
  variables: Setting[];
  workingDirectory?: string;
  envFile?: string;
  /** VS Code's `dev.watch`. */
  watch?: string[];
  endpoint: string;
  headers: Setting[];
  transportMode?: 'autoDetect' | 'streamableHttp' | 'sse';
  oauth?: EntryOAuth;
  /** A line for a shell, which prints more headers. */
  headersHelper?: string;
  disabled: boolean;
  requestTimeout?: number;
  startupTimeout?: number;
  inputs: ConfigInput[];
}

export const COMMAND_KEYS = ['command', 'cmd'];
export const URL_KEYS = ['httpUrl', 'url', 'serverUrl', 'uri'];
export const ENV_KEYS = ['env', 'environment', 'envs'];
const NOT_SERVERS = /^(builtin|platform|frontend|inline_python)$/;
const ABSOLUTE_PATH = /^([A-Za-z]:[\\/]|[\\/]|~\/|\$\{(userHome|workspaceFolder)\})/;

export function emptyEntry(transport: Entry['transport']): Entry {
  return {
    transport,
    command: '',
    arguments: [],
    variables: [],
    endpoint: '',
    headers: [],
    disabled: false,
    inputs: [],
  };
}

export function byName(name: string, variable: string, before = ''): Setting {
  return { name, value: `${before}\${${variable}}`, references: ['${X}'] };
}

const ifSet = (name: string, variable: string): Setting => ({ ...byName(name, variable), optional: true });

export function transportModeOf(type: string | undefined): Entry['transportMode'] {
  if (/^sse$/i.test(type ?? '')) return 'sse';
  return /^(http|streamable[-_]?http)$/i.test(type ?? '') ? 'streamableHttp' : 'autoDetect';
}

/** The keys from an entry to the table that has its command or URL, which some hosts nest. */
export function launchPath(entry: Tree): string[] {
  return ['transport', 'command'].filter((key) => find(entry, key)?.type === 'table').slice(0, 1);
}

export function keyAmong(fields: Tree | undefined, keys: string[]): string | undefined {
  return keys.find((key) => find(fields, key));
}

function text(value: Tree, what: string): string {
  if (!('text' in value) || value.type === 'null') throw new Fault(`${what} must be text`, value.start);
  if (value.text.includes('\0')) throw new Fault(`${what} cannot contain a NUL character`, value.start);
  return value.text;
}

function optionalText(fields: Tree, key: string | undefined): string | undefined {
  const value = key === undefined ? undefined : find(fields, key);
  return (value && text(value, `"${key}"`)) || undefined;
}

function list(fields: Tree, key: string): string[] {
  const value = find(fields, key);
  if (value && value.type !== 'list') throw new Fault(`"${key}" must be a list`, value.start);
  // Codex also takes { name, source } in env_vars.
  return value?.items.map((item) => text((key === 'env_vars' && find(item, 'name')) || item, `each of "${key}"`)) ?? [];
}

function settings(fields: Tree, key: string | undefined): Setting[] {
  const table = key === undefined ? undefined : find(fields, key);
  if (!table || (table.type === 'list' && table.items.length === 0)) return [];
  if (table.type !== 'table') throw new Fault(`"${key}" must map names to values`, table.start);
  return Array.from(table.members, ([name, value]) => {
    const fault = variableFault(name, null);
    if (fault) throw new Fault(fault.replace('variable ', ''), value.keyStart ?? value.start);
    return { name, value: value.type === 'null' ? null : text(value, `the value of ${name}`) };
  });
}

/** Of two settings with one name, the later counts. */
function distinct(all: Setting[], key = (name: string): string => name): Setting[] {
  return [...new Map(all.map((setting) => [key(setting.name), setting])).values()];
}

function commandWords(fields: Tree, key: string, command: Tree): string[] {
  const args = list(fields, 'args');
  if (command.type === 'list') return [...list(fields, key), ...args];
  const line = text(command, `"${key}"`).trim();
  if (args.length > 0 || !/\s|^["']/.test(line) || (ABSOLUTE_PATH.test(line) && !/\s-/.test(line)))
    return [line, ...args];
  // An unquoted path may hold spaces, so all that stands before the first option is the program.
  const [, program, rest = ''] = (ABSOLUTE_PATH.test(line) && /^(.*?\.(?:exe|cmd|bat))\s(.*)$/is.exec(line)) || [];
  try {
    return program ? [program, ...splitCommandLine(rest)] : splitCommandLine(line);
  } catch (error) {
    throw new Fault(messageOf(error).replace(/\.$/, ''), command.start);
  }
}

function watchedPaths(fields: Tree): string[] | undefined {
  const watch = find(fields, 'dev', 'watch');
  if (!watch || watch.type === 'null') return undefined;
  return (watch.type === 'list' ? watch.items : [watch]).map((item) => text(item, '"dev.watch"'));
}

function stdioFields(fields: Tree, key: string, command: Tree): Entry {
  const [program, ...args] = commandWords(fields, key, command);
  if (!program) throw new Fault('the command is empty', command.start);
  const forwarded = [
    ...list(fields, 'env_vars').map((name) => ifSet(name, name)),
    ...list(fields, 'env_keys').map((name) => byName(name, name)),
  ];
  return {
    ...emptyEntry('stdio'),
    command: program,
    arguments: args,
    variables: distinct([...forwarded, ...settings(fields, keyAmong(fields, ENV_KEYS))]),
    workingDirectory: optionalText(fields, 'cwd'),
    envFile: optionalText(fields, 'envFile'),
  };
}

function httpFields(fields: Tree, key: string, url: Tree, type: string | undefined): Entry {
  const endpoint = text(url, `"${key}"`).trim();
  if (type === 'ws' || /^wss?:/i.test(endpoint)) throw new Fault('WebSocket servers are not supported', url.start);
  if (!/^https?:\/\/\S|^[$%{<]/i.test(endpoint)) throw new Fault(`"${key}" must be an http or https URL`, url.start);
  const token = optionalText(fields, 'bearer_token_env_var');
  const given = settings(fields, keyAmong(fields, ['headers', 'http_headers']));
  const headers = [
    ...(token ? [byName('Authorization', token, 'Bearer ')] : []),
    // Goose fills its headers in from the entry's own variables.
    ...(key === 'uri' ? given.map((header): Setting => ({ ...header, references: ['${X}', '$X'] })) : given),
    ...settings(fields, 'env_http_headers').flatMap(({ name, value }) => (value ? [ifSet(name, value)] : [])),
  ];
  return {
    ...emptyEntry('http'),
    endpoint,
    variables: key === 'uri' ? settings(fields, 'envs') : [],
    headers: distinct(
      headers.filter(({ value }) => value !== null),
      (name) => name.toLowerCase(),
    ),
    headersHelper: optionalText(fields, keyAmong(fields, Object.values(HELPER_KEYS))),
    transportMode: key === 'httpUrl' ? 'streamableHttp' : transportModeOf(type),
  };
}

function milliseconds(entry: Tree, [key, unit]: [string, number] = ['', 0]): number | undefined {
  return Math.round(Number(textAt(entry, key)) * unit) || undefined;
}

/** Gives nothing for an entry that is no server, such as a built-in or a bare switch. Throws a `Fault`. */
export function readEntry(entry: Tree, host: ConfigHost | undefined): Entry | undefined {
  const dialect = host && DIALECTS[host];
  if (entry.type === 'null' || entry.type === 'boolean') return undefined;
  if (entry.type !== 'table') throw new Fault('an entry must be an object with a command or a URL', entry.start);
  const fields = find(entry, ...launchPath(entry)) ?? entry;
  const type = textAt(fields, keyAmong(fields, ['type', 'transportType', 'transport']) ?? 'type');
  if (NOT_SERVERS.test(type ?? '')) return undefined;
  const commandKey = keyAmong(fields, fields === entry ? COMMAND_KEYS : [...COMMAND_KEYS, 'path']) ?? '';
  const urlKey = keyAmong(fields, URL_KEYS) ?? '';
  const [command, url] = [find(fields, commandKey), find(fields, urlKey)];
  const remote = !command || textAt(command) === '' || transportModeOf(type) !== 'autoDetect' || type === 'remote';
  const read =
    url && remote ? httpFields(fields, urlKey, url, type) : command && stdioFields(fields, commandKey, command);
  if (!read && keyAmong(fields, ['args', 'env', 'headers', 'type']))
    throw new Fault('it has neither a command nor a URL', entry.keyStart ?? entry.start);
  return (
    read && {
      ...read,
      ...(read.transport === 'http' && { oauth: readOAuth(entry, host) }),
      watch: watchedPaths(entry),
      disabled: /^true$/i.test(textAt(entry, 'disabled') ?? '') || /^false$/i.test(textAt(entry, 'enabled') ?? ''),
      requestTimeout: milliseconds(entry, dialect?.requestTimeout),
      startupTimeout: milliseconds(entry, dialect?.startupTimeout),
    }
  );
}
