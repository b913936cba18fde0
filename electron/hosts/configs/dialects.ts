// How each host spells a server. Read from their source and documentation; none was run.
import type { ConfigHost } from '../../../shared/configs.ts';
import type { Syntax } from './tree.ts';

/** A kind of reference, by example. `${place}` stands for `${workspaceFolder}`, `${userHome}` and their like,
 * and `${editor}` for what only VS Code knows, such as `${config:NAME}`. */
export type ReferenceForm =
  | '${X}'
  | '$X'
  | '%X%'
  | '${env:X}'
  | '${input:X}'
  | '${file:X}'
  | '${place}'
  | '${editor}'
  | '{env:X}'
  | '{file:X}'
  | '{X}';

export interface Dialect {
  syntax: Syntax;
  /** The key that holds the servers. */
  key: string;
  references: ReferenceForm[];
  /** What a reference to a variable that is not set gives. */
  unset?: 'as written' | 'empty';
  /** It takes a leading `~` in the command and its arguments for the home folder. */
  expandsHome?: boolean;
  /** Its own names for fields. */
  fields?: { command?: string; env?: string; url?: string; headers?: string };
  /** Its `type` for each transport that it can name. */
  types?: { stdio?: string; streamableHttp?: string; sse?: string; autoDetect?: string };
  has?: ('cwd' | 'envFile' | 'null')[];
  /** The field, and the milliseconds in its unit. */
  requestTimeout?: [string, number];
  startupTimeout?: [string, number];
}

const JSON_SERVERS = { syntax: 'json', key: 'mcpServers' } as const;
const USUAL_TYPES = { stdio: 'stdio', streamableHttp: 'http', sse: 'sse' };

export const DIALECTS: Record<ConfigHost, Dialect> = {
  'claude-desktop': { ...JSON_SERVERS, references: [] },
  'claude-code': { ...JSON_SERVERS, references: ['${X}'], unset: 'as written', types: USUAL_TYPES },
  cursor: { ...JSON_SERVERS, references: ['${env:X}', '${place}'], types: { stdio: 'stdio' }, has: ['envFile'] },
  vscode: {
    syntax: 'json',
    key: 'servers',
    references: ['${env:X}', '${input:X}', '${place}', '${editor}'],
    unset: 'empty',
    expandsHome: true,
    types: USUAL_TYPES,
    has: ['cwd', 'envFile', 'null'],
  },
  windsurf: { ...JSON_SERVERS, references: ['${env:X}', '${file:X}'], fields: { url: 'serverUrl' } },
  zed: { syntax: 'json', key: 'context_servers', references: [] },
  codex: {
    syntax: 'toml',
    key: 'mcp_servers',
    references: [],
    fields: { headers: 'http_headers' },
    has: ['cwd'],
    requestTimeout: ['tool_timeout_sec', 1000],
    startupTimeout: ['startup_timeout_sec', 1000],
  },
  gemini: {
    ...JSON_SERVERS,
    references: ['${X}', '$X', '%X%'],
    unset: 'empty',
    types: { streamableHttp: 'http', sse: 'sse' },
    has: ['cwd'],
    requestTimeout: ['timeout', 1],
  },
  cline: {
    ...JSON_SERVERS,
    references: ['${env:X}'],
    unset: 'as written',
    types: { stdio: 'stdio', streamableHttp: 'streamableHttp', sse: 'sse' },
    has: ['cwd'],
    requestTimeout: ['timeout', 1000],
  },
  opencode: {
    syntax: 'json',
    key: 'mcp',
    references: ['{env:X}', '{file:X}'],
    unset: 'empty',
    fields: { env: 'environment' },
    types: { stdio: 'local', autoDetect: 'remote' },
    has: ['cwd'],
  },
  goose: {
    syntax: 'yaml',
    key: 'extensions',
    references: [],
    fields: { command: 'cmd', env: 'envs', url: 'uri' },
    types: { stdio: 'stdio', streamableHttp: 'streamable_http' },
    requestTimeout: ['timeout', 1000],
  },
  inspector: {
    ...JSON_SERVERS,
    references: [],
    types: USUAL_TYPES,
    has: ['cwd'],
    requestTimeout: ['requestTimeout', 1],
  },
};

/** For a config whose host is unknown, or whose host's references are: every form that cannot be mistaken. */
export const ANY_REFERENCES: ReferenceForm[] = ['${X}', '${env:X}', '${input:X}', '${file:X}', '${place}', '${editor}'];
