import { DEFAULTS } from '../../../shared/defaults.ts';
import { HOST_IDS, HOSTS } from '../../../shared/hosts.ts';
import { OAUTH_FLAGS, OAUTH_HELP } from './authorization.ts';
import { toggle, value, values } from './command.ts';

export const STDIO_FLAGS = {
  env: values,
  'unset-env': values,
  'env-file': values,
  'env-base': value,
  secret: values,
  'not-secret': values,
  cwd: value,
  'shutdown-timeout': value,
};
export const HTTP_FLAGS = {
  header: values,
  transport: value,
  'connection-timeout': value,
  'reconnection-interval': value,
  'max-reconnection-attempts': value,
  'session-id': value,
  'keep-session': toggle,
  proxy: value,
  'ca-file': value,
  'client-cert': value,
  'client-key': value,
  ...OAUTH_FLAGS,
};
export const TARGET_FLAGS = {
  url: value,
  server: value,
  config: value,
  input: values,
  demo: toggle,
  name: value,
  protocol: value,
  timeout: value,
  'startup-timeout': value,
  'max-duration': value,
  'max-message-size': value,
  'log-level': value,
  capabilities: value,
  root: values,
  answer: values,
  ...STDIO_FLAGS,
  ...HTTP_FLAGS,
};

const KNOWN_HOSTS = HOST_IDS.filter((id) => HOSTS[id].inherits.kind !== 'unverified')
  .join(', ')
  .replace(/(.{1,64})( |$)/g, `${' '.repeat(34)}$1\n`)
  .trimEnd();

export const TARGET_HELP = `TARGET is one of
  -- COMMAND [ARG]...   a stdio server; Porthole's flags come before the --
  --url URL             an HTTP server
  --server NAME         a server saved in the app
  --server NAME --config FILE   a server in a host's config; --input ID=VALUE answers its \${input:ID}
  --demo                the built-in demo server; with --transport, over HTTP

stdio
  --env NAME=VALUE                set a variable; VALUE may use \${env:NAME}
  --unset-env NAME                withhold a variable
  --env-file FILE                 set the variables of a .env file
  --env-base BASE                 start from defaults, inherit, empty, or a host's rule (defaults):
${KNOWN_HOSTS}
  --secret NAME, --not-secret NAME   correct whether a variable is taken for a secret
  --cwd DIR                       working directory
  --shutdown-timeout MS           time allowed for a voluntary exit (${DEFAULTS.shutdownTimeout})

HTTP
  --header 'NAME: VALUE'          send a header with every request
  --transport auto|streamable-http|sse   (auto)
  --connection-timeout MS         limit on connecting (${DEFAULTS.connectionTimeout})
  --reconnection-interval MS      wait before reopening a stream (${DEFAULTS.defaultReconnectionInterval})
  --max-reconnection-attempts N   failed attempts in a row (${DEFAULTS.maxReconnectionAttempts})
  --session-id ID                 resume this session
  --keep-session                  leave the session alive, and print its id
  --proxy URL|none                (from HTTPS_PROXY, HTTP_PROXY and NO_PROXY)
  --ca-file FILE  --client-cert FILE  --client-key FILE   PEM files

${OAUTH_HELP}

Any
  --name NAME                     label for the log
  --protocol REVISION             pin a revision (detected)
  --timeout MS                    longest silence in a request (${DEFAULTS.requestTimeout})
  --max-duration MS               longest request, progress or not (${DEFAULTS.maxRequestDuration})
  --startup-timeout MS            limit on starting and connecting (${DEFAULTS.startupTimeout})
  --max-message-size BYTES        (${DEFAULTS.maxMessageSize})
  --log-level LEVEL               least severe server log to ask for (debug)
  --capabilities LIST|none        what to advertise: elicitation, url-elicitation, sampling, roots, tasks, apps
  --root DIR                      a root to offer the server
  --answer JSON|TEXT|accept|decline|cancel   answer the server's next elicitation or sampling request
  --capture FILE                  record the traffic, masked; adds to an existing capture
  --json                          print JSON
  --reveal                        print secrets unmasked`;
