// The options that are one box each: their names, help and defaults.
import { DEFAULTS, LOG_LEVELS } from '../../shared/defaults.ts';
import type { Profile } from '../../shared/profile.ts';
import { MODERN_REVISION, REVISIONS } from '../../shared/revisions.ts';
import type { SessionFacts } from '../../shared/servers.ts';

export interface OptionSpec {
  key: Exclude<
    keyof Profile,
    | 'id'
    | 'transport'
    | 'demo'
    | 'arguments'
    | 'environment'
    | 'additionalHeaders'
    | 'headerCommands'
    | 'standaloneStream'
    | 'ownsSession'
    | 'oauth'
    | 'origin'
    | 'sandbox'
  >;
  label: string;
  help: string;
  /** What an empty box means. */
  fallback: string;
  /** Makes the box take a number. */
  unit?: string;
  choices?: [value: string, label: string][];
  browse?: 'file' | 'folder';
  secret?: boolean;
}

function numeric(key: keyof typeof DEFAULTS, label: string, help: string, unit = 'ms'): OptionSpec {
  return { key, label, help, unit, fallback: String(DEFAULTS[key]) };
}

export const COMMAND: OptionSpec = {
  key: 'command',
  label: 'Command',
  help: 'One executable, never split into words. Required.',
  fallback: 'npx',
};
export const ENDPOINT: OptionSpec = {
  key: 'endpoint',
  label: 'Endpoint',
  help: 'An http or https URL, or unix:SOCKET. Required.',
  fallback: 'http://localhost:3000/mcp',
};

export const WORKING_DIRECTORY: OptionSpec = {
  key: 'workingDirectory',
  label: 'Working directory',
  help: 'Where the process starts. It must exist.',
  fallback: "Porthole's own",
  browse: 'folder',
};

export const PROCESS_OPTIONS: OptionSpec[] = [
  WORKING_DIRECTORY,
  numeric(
    'shutdownTimeout',
    'Shutdown timeout',
    'Time to exit after its input closes, before the process tree is ended.',
  ),
];

export const HTTP_OPTIONS: OptionSpec[] = [
  {
    key: 'transportMode',
    label: 'Transport mode',
    help: 'Auto-detect tries Streamable HTTP, then SSE.',
    fallback: 'Auto-detect',
    choices: [
      ['streamableHttp', 'Streamable HTTP'],
      ['sse', 'SSE'],
    ],
  },
  numeric('connectionTimeout', 'Connection timeout', 'Limits connecting, never a running request. 0 means no limit.'),
];

export const SESSION_OPTIONS: OptionSpec[] = [
  numeric(
    'defaultReconnectionInterval',
    'Reconnection interval',
    'The wait before reopening a stream, unless the server names another.',
  ),
  numeric(
    'maxReconnectionAttempts',
    'Reconnection attempts',
    'Failed attempts in a row for each stream. 0 turns reconnection off.',
    '',
  ),
  {
    key: 'knownSessionId',
    label: 'Known session id',
    help: 'Resume this session instead of making a handshake.',
    fallback: 'none',
  },
];

export const NETWORK_OPTIONS: OptionSpec[] = [
  {
    key: 'proxy',
    label: 'Proxy',
    help: 'A proxy URL, or "none" to go direct.',
    fallback: 'from HTTPS_PROXY, HTTP_PROXY, NO_PROXY',
  },
  {
    key: 'caFile',
    label: 'CA certificate',
    help: 'A PEM file, trusted for this server only.',
    fallback: 'none',
    browse: 'file',
  },
  {
    key: 'clientCertificateFile',
    label: 'Client certificate',
    help: 'A PEM file to present to the server.',
    fallback: 'none',
    browse: 'file',
  },
  {
    key: 'clientKeyFile',
    label: 'Client key',
    help: "The certificate's private key, as PEM.",
    fallback: "in the certificate's file",
    browse: 'file',
  },
  {
    key: 'clientKeyPassphrase',
    label: 'Key passphrase',
    help: 'For an encrypted key. Stored as a secret.',
    secret: true,
    fallback: 'none',
  },
];

export const PROTOCOL_OPTIONS: OptionSpec[] = [
  {
    key: 'protocolVersion',
    label: 'Revision',
    help: 'A pinned revision never falls back to another.',
    fallback: 'Detect',
    choices: REVISIONS.map((revision) => [revision, revision]),
  },
  numeric('startupTimeout', 'Start-up timeout', 'Limits starting and the handshake together. 0 means no limit.'),
  numeric(
    'requestTimeout',
    'Request timeout',
    'The longest silence in a request; progress restarts it. 0 means no limit.',
  ),
  numeric('maxRequestDuration', 'Longest request', 'Ends a request even while it reports progress. 0 means no limit.'),
  numeric('maxMessageSize', 'Largest message', 'A larger message from the server is refused.', 'bytes'),
  {
    key: 'logLevel',
    label: 'Log level',
    help: 'The least severe log to ask for, if the server declares logging.',
    fallback: 'debug',
    choices: LOG_LEVELS.slice(1).map((level) => [level, level]),
  },
];

/** Why the options for sessions and resumption do nothing here, if they do not. */
export function whySessionsAreUnused(profile: Profile, session: SessionFacts | undefined): string | undefined {
  if ((profile.protocolVersion || session?.revision) === MODERN_REVISION)
    return `Does not apply to revision ${MODERN_REVISION}, which has no sessions and resumes no streams.`;
  const sse = profile.transportMode ? profile.transportMode === 'sse' : session?.transport === 'sse';
  return sse ? 'Does not apply to the SSE transport.' : undefined;
}
