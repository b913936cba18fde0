// The flags of a TARGET. The group that a flag stands in says which servers it applies to. They apply in this order.
import { DEFAULTS } from '../../../shared/defaults.ts';
import { HOST_IDS, HOSTS } from '../../../shared/hosts.ts';
import { OAUTH_FLAGS } from './authorization.ts';
import { type FlagSection, toggle, value, values } from './flag.ts';
import { SANDBOX_FLAGS } from './sandbox.ts';
import {
  allowHeaderCommands,
  asNumber,
  asPath,
  capabilities,
  environmentBase,
  environmentFiles,
  headerCommands,
  headers,
  option,
  roots,
  secrecy,
  setVariables,
  transportMode,
  TRANSPORTS,
  unsetVariables,
} from './settings.ts';

const KNOWN_HOSTS = HOST_IDS.filter((id) => HOSTS[id].inherits.kind !== 'unverified').join(', ');

const NAMING_FLAGS = {
  url: value('URL', 'an HTTP server; unix:SOCKET[:/PATH] for one on a socket', {
    sets: { option: 'endpoint', apply: (_profile, endpoint) => ({ endpoint }) },
  }),
  server: value('NAME', 'a server saved in the app'),
  config: value('FILE', "with --server, a server in this host's config"),
  input: values('ID=VALUE', "answer the config's ${input:ID}"),
  demo: toggle('the built-in demo server; with --transport, over HTTP'),
};

export const STDIO_FLAGS = {
  env: values('NAME=VALUE', 'set a variable; VALUE may use ${env:NAME}', { sets: setVariables }),
  'unset-env': values('NAME', 'withhold a variable', { sets: unsetVariables }),
  'env-file': values('FILE', 'set the variables of a .env file', { sets: environmentFiles }),
  'env-base': value('BASE', `start from defaults, inherit, empty, or a host's rule (defaults): ${KNOWN_HOSTS}`, {
    sets: environmentBase,
  }),
  cwd: value('DIR', 'working directory', { sets: option('workingDirectory', asPath) }),
  'shutdown-timeout': value('MS', `time allowed for a voluntary exit (${DEFAULTS.shutdownTimeout})`, {
    sets: option('shutdownTimeout', asNumber),
  }),
  ...SANDBOX_FLAGS,
};

const PLAIN_HTTP_FLAGS = {
  header: values("'NAME: VALUE'", 'send a header with every request', { sets: headers }),
  'header-command': values("'NAME: COMMAND'", 'send a header whose value this command prints', {
    sets: headerCommands,
  }),
  'allow-header-commands': toggle("run the header commands that came from a host's config", {
    sets: allowHeaderCommands,
  }),
  'no-standalone-stream': toggle('open no GET stream for unsolicited messages', {
    sets: { apply: () => ({ standaloneStream: false }) },
  }),
  transport: value(TRANSPORTS.join('|'), 'which HTTP transport to use (auto)', { sets: transportMode }),
  'connection-timeout': value('MS', `limit on connecting (${DEFAULTS.connectionTimeout})`, {
    sets: option('connectionTimeout', asNumber),
  }),
  'reconnection-interval': value('MS', `wait before reopening a stream (${DEFAULTS.defaultReconnectionInterval})`, {
    sets: option('defaultReconnectionInterval', asNumber),
  }),
  'max-reconnection-attempts': value('N', `failed attempts in a row (${DEFAULTS.maxReconnectionAttempts})`, {
    sets: option('maxReconnectionAttempts', asNumber),
  }),
  'session-id': value('ID', 'resume this session', { sets: option('knownSessionId') }),
  'keep-session': toggle('leave the session alive, and print its id', {
    sets: { apply: () => ({ ownsSession: false }) },
  }),
  proxy: value('URL|none', 'the proxy to use (from HTTPS_PROXY, HTTP_PROXY and NO_PROXY)', { sets: option('proxy') }),
  'ca-file': value('FILE', 'certificates to trust, as PEM', { sets: option('caFile', asPath) }),
  'client-cert': value('FILE', 'a client certificate, as PEM', { sets: option('clientCertificateFile', asPath) }),
  'client-key': value('FILE', 'its key, as PEM', { sets: option('clientKeyFile', asPath) }),
};

const ANY_SERVER_FLAGS = {
  name: value('NAME', 'label for the log', { sets: option('name') }),
  protocol: value('REVISION', 'pin a revision (detected)', { sets: option('protocolVersion') }),
  timeout: value('MS', `longest silence in a request (${DEFAULTS.requestTimeout})`, {
    sets: option('requestTimeout', asNumber),
  }),
  'max-duration': value('MS', `longest request, progress or not (${DEFAULTS.maxRequestDuration})`, {
    sets: option('maxRequestDuration', asNumber),
  }),
  'startup-timeout': value('MS', `limit on starting and connecting (${DEFAULTS.startupTimeout})`, {
    sets: option('startupTimeout', asNumber),
  }),
  'max-message-size': value('BYTES', `largest message to accept (${DEFAULTS.maxMessageSize})`, {
    sets: option('maxMessageSize', asNumber),
  }),
  'log-level': value('LEVEL', 'least severe server log to ask for (debug)', { sets: option('logLevel') }),
  capabilities: value('LIST|none', 'what to advertise: elicitation, url-elicitation, sampling, roots, tasks, apps', {
    sets: capabilities,
  }),
  'not-secret': values('NAME', 'do not take this variable or header for a secret', { sets: secrecy(false) }),
  secret: values('NAME', 'take this variable, header or URL parameter for a secret; `endpoint` is the whole URL', {
    sets: secrecy(true),
  }),
  root: values('DIR', 'a root to offer the server', { sets: roots }),
  answer: values('JSON|TEXT|accept|decline|cancel', "answer the server's next elicitation or sampling request"),
};

export const HTTP_FLAGS = { ...PLAIN_HTTP_FLAGS, ...OAUTH_FLAGS };
export const TARGET_FLAGS = { ...NAMING_FLAGS, ...STDIO_FLAGS, ...HTTP_FLAGS, ...ANY_SERVER_FLAGS };

export const TARGET_SECTIONS: FlagSection[] = [
  {
    title: "TARGET is -- COMMAND [ARG]... for a stdio server, with Porthole's flags before the --, or else",
    flags: NAMING_FLAGS,
  },
  { title: 'stdio', flags: STDIO_FLAGS },
  { title: 'HTTP', flags: PLAIN_HTTP_FLAGS },
  { title: 'OAuth (porthole login --help has the other flags)', flags: { oauth: OAUTH_FLAGS.oauth } },
  { title: 'Any', flags: ANY_SERVER_FLAGS },
];
