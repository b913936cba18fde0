// What a stdio server inherits under each host and SDK. Read from their source and documentation; none was run.

interface NameLists {
  posix: string[];
  windows: string[];
}

/** The first step that matches decides. Names ignore case. A variable that no step matches is passed. */
interface FilterStep {
  name?: RegExp;
  value?: RegExp;
  /** The step counts only when the host's own environment has one of these, as NAME or NAME=VALUE. */
  when?: string[];
  outcome: 'passed' | 'withheld' | 'unverified';
}

export type Inheritance =
  | {
      kind: 'list';
      names: NameLists;
      skipsFunctions?: boolean;
      /** Reported second-hand, or true of some versions only. */ perhaps?: RegExp;
    }
  | { kind: 'filter'; steps: FilterStep[] }
  | { kind: 'unverified' };

export interface HostRule {
  name: string;
  inherits: Inheritance;
  /** Variables that the host adds. `{cwd}` stands for the working directory. */
  adds?: Record<string, string>;
  /** Names that the host does not let a server's config set. */
  refuses?: string[];
  appendsPath?: boolean;
  caveat?: string;
  source: string;
  /** Absent where the source's age is unknown. */
  date?: string;
}

const words = (text: string): string[] => text.split(' ');
const anyOf = (names: string): RegExp => new RegExp(`^(${names.replaceAll(' ', '|')})$`, 'i');

const POSIX = words('HOME LOGNAME PATH SHELL TERM USER');
const WINDOWS = words(
  'APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PROCESSOR_ARCHITECTURE SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE',
);

function sdkList(windowsExtras: string): Inheritance & { kind: 'list' } {
  return {
    kind: 'list',
    names: { posix: POSIX, windows: [...WINDOWS, ...words(windowsExtras)] },
    skipsFunctions: true,
  };
}

/** Porthole's own safe defaults. */
export const SAFE_DEFAULTS = sdkList('PATHEXT PROGRAMFILES');
const TYPESCRIPT_SDK = sdkList('PROGRAMFILES');
const EVERYTHING: Inheritance = { kind: 'filter', steps: [] };
const UNVERIFIED: Inheritance = { kind: 'unverified' };

const CODEX: Inheritance = {
  kind: 'list',
  names: {
    posix: [...POSIX, ...words('LANG LC_ALL TMPDIR TZ __CF_USER_TEXT_ENCODING')],
    windows: [
      ...WINDOWS.filter((name) => name !== 'PROCESSOR_ARCHITECTURE'),
      ...words(
        'PATHEXT COMSPEC USERDOMAIN PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PROGRAMDATA TMP POWERSHELL PWSH',
      ),
    ],
  },
  perhaps: anyOf(
    'SHELL TMPDIR WINDIR CODEX_CA_CERTIFICATE SSL_CERT_FILE REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO CARGO_HTTP_CAINFO PIP_CERT BUNDLE_SSL_CA_CERT NPM_CONFIG_CAFILE',
  ),
};

const GEMINI: Inheritance = {
  kind: 'filter',
  steps: [
    // The TypeScript SDK's list lies underneath, whatever the filter says.
    { name: anyOf([...POSIX, ...WINDOWS, 'PROGRAMFILES'].join(' ')), outcome: 'passed' },
    { name: /^GEMINI_CLI_/i, outcome: 'passed' },
    {
      value:
        /-----BEGIN ((RSA|OPENSSH|EC|PGP) PRIVATE KEY|CERTIFICATE)-----|(http|https|ftp|smtp):\/\/[^\s:]{1,1024}:[^\s@]{1,1024}@/i,
      outcome: 'withheld',
    },
    {
      value:
        /eyJ[\w-]{0,9999}\.[\w-]{0,9999}\.|(gh[pousr]|github_pat)_\w{36}|AIzaSy[\w-]{33}|AKIA[a-z\d]{16}|[sr]k_(live|test)_[a-z\d]{24}|xox[abpr]-[a-z\d-]/i,
      outcome: 'withheld',
    },
    { name: /^GIT_CONFIG_/i, outcome: 'passed' },
    { name: anyOf('LANG TMPDIR COLORTERM COMSPEC PATHEXT WINDIR TMP'), outcome: 'passed' },
    {
      name: anyOf(
        'ADDITIONAL_CONTEXT AVAILABLE_LABELS BRANCH_NAME DESCRIPTION EVENT_NAME GITHUB_ENV IS_PULL_REQUEST ISSUES_TO_TRIAGE ISSUE_BODY ISSUE_NUMBER ISSUE_TITLE PULL_REQUEST_NUMBER REPOSITORY TITLE TRIGGERING_ACTOR',
      ),
      outcome: 'passed',
    },
    {
      name: anyOf(
        'CLIENT_ID DB_URI CONNECTION_STRING DATABASE_URL AWS_DEFAULT_REGION AZURE_CLIENT_ID AZURE_TENANT_ID SLACK_WEBHOOK_URL TWILIO_ACCOUNT_SID GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_ACCOUNT FIREBASE_PROJECT_ID',
      ),
      outcome: 'withheld',
    },
    { when: ['GITHUB_SHA', 'SURFACE=Github'], outcome: 'withheld' },
    { name: /TOKEN|SECRET|PASSWORD|PASSWD|KEY|AUTH|CREDENTIAL|CREDS|PRIVATE|CERT/i, outcome: 'withheld' },
  ],
};

const RULES = {
  'claude-desktop': {
    name: 'Claude Desktop',
    inherits: UNVERIFIED,
    caveat: 'It passes a subset that depends on the platform; the names are not published.',
    source: 'MCP debugging guide; user reports',
    date: '2026-07-28',
  },
  'claude-code': {
    name: 'Claude Code',
    inherits: {
      kind: 'filter',
      steps: [
        { name: /^OTEL_/, outcome: 'withheld' },
        { when: ['CLAUDE_CODE_MCP_ALLOWLIST_ENV=1', 'CLAUDE_CODE_SUBPROCESS_ENV_SCRUB=1'], outcome: 'unverified' },
      ],
    },
    adds: {
      CLAUDECODE: '1',
      CLAUDE_PROJECT_DIR: '{cwd}',
      CLAUDE_CODE_SESSION_ID: '00000000-0000-4000-8000-000000000000',
    },
    caveat:
      'CLAUDE_CODE_MCP_ALLOWLIST_ENV=1 and CLAUDE_CODE_SUBPROCESS_ENV_SCRUB=1 narrow this, by lists that are unverified.',
    source: 'its docs env-vars, mcp and monitoring-usage, 2.1.240',
    date: '2026-08-22',
  },
  cursor: { name: 'Cursor', inherits: UNVERIFIED, source: 'none found' },
  windsurf: { name: 'Windsurf', inherits: UNVERIFIED, source: 'none found' },
  vscode: {
    name: 'VS Code',
    inherits: EVERYTHING,
    appendsPath: true,
    caveat: 'A configured PATH is appended to the inherited one.',
    source: 'extHostMcpNode.ts, 0bc38f7',
  },
  zed: {
    name: 'Zed',
    inherits: EVERYTHING,
    caveat: 'It starts servers through a shell, which may add variables.',
    source: 'stdio_transport.rs, 1c7df2c; environment.md',
  },
  codex: {
    name: 'Codex CLI',
    inherits: CODEX,
    caveat: 'Later versions are reported to pass CA variables too.',
    source: 'rmcp-client/src/utils.rs, fb6e94f; shell_environment.rs, 0041174',
  },
  gemini: {
    name: 'Gemini CLI',
    inherits: GEMINI,
    adds: { GEMINI_CLI: '1' },
    caveat: 'Its settings can allow or block more names.',
    source: 'environmentSanitization.ts and mcp-client.ts, 0.56 nightly',
    date: '2026-08-21',
  },
  cline: { name: 'Cline', inherits: TYPESCRIPT_SDK, source: 'McpHub.ts, 4.1.13', date: '2026-08-22' },
  'cline-sdk': {
    name: 'Cline core SDK',
    inherits: EVERYTHING,
    source: 'extensions/mcp/client.ts, 21cb8d2',
    date: '2026-08-22',
  },
  opencode: { name: 'opencode', inherits: EVERYTHING, source: 'mcp/index.ts, 0002b1f' },
  goose: {
    name: 'Goose',
    inherits: EVERYTHING,
    adds: { GOOSE_WORKING_DIR: '{cwd}' },
    refuses: words('PATH NODE_OPTIONS PYTHONPATH LD_PRELOAD'),
    caveat: 'It also extends PATH, and refuses 27 more names in a config; neither is modelled.',
    source: 'extension_manager.rs, 005a565; extension.rs, 01cad15',
  },
  inspector: {
    name: 'MCP Inspector',
    inherits: TYPESCRIPT_SDK,
    source: 'node/transport.ts, 2.3.0',
    date: '2026-08-19',
  },
  'typescript-sdk': {
    name: 'TypeScript SDK',
    inherits: TYPESCRIPT_SDK,
    source: 'client/stdio.ts, 2.0.0',
    date: '2026-08-18',
  },
  'python-sdk': {
    name: 'Python SDK',
    inherits: sdkList('PATHEXT'),
    source: 'client/stdio.py, 57394b0',
    date: '2026-08-20',
  },
  'csharp-sdk': {
    name: 'C# SDK',
    inherits: EVERYTHING,
    caveat: 'Unless InheritEnvironmentVariables is false.',
    source: 'StdioClientTransport.cs, 2.2.0',
    date: '2026-08-19',
  },
  'go-sdk': {
    name: 'Go SDK',
    inherits: EVERYTHING,
    caveat: 'Unless the caller sets Cmd.Env.',
    source: 'mcp/cmd.go, 3d6450f',
    date: '2026-08-21',
  },
  'rust-sdk': {
    name: 'Rust SDK',
    inherits: EVERYTHING,
    caveat: 'Unless the caller uses env_clear.',
    source: 'child_process.rs, 3.1.4',
    date: '2026-08-20',
  },
  'java-sdk': {
    name: 'Java SDK',
    inherits: EVERYTHING,
    caveat: 'It declares an allowlist, but never clears the environment.',
    source: 'StdioClientTransport.java, 305e4cb',
    date: '2026-08-19',
  },
} satisfies Record<string, HostRule>;

export type HostId = keyof typeof RULES;
export const HOSTS: Record<HostId, HostRule> = RULES;
export const HOST_IDS = Object.keys(RULES) as HostId[];

export function hostRule(base: string): HostRule | undefined {
  return Object.hasOwn(HOSTS, base) ? HOSTS[base as HostId] : undefined;
}

export function describeSource({ source, date }: HostRule): string {
  return `${source} (${date ?? 'undated'})`;
}
