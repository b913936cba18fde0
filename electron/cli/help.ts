import { DEFAULTS } from '../../shared/defaults.ts';
import type { CommandName } from './arguments.ts';

const USAGE: Record<CommandName, [usage: string, purpose: string, details: string]> = {
  open: ['open [TARGET | CAPTURE]', 'Open the app, connected to a server or on a capture.', ''],
  list: ['list tools|resources|templates|prompts TARGET', 'List what a server offers, all pages merged.', ''],
  call: [
    'call TOOL [--arg NAME=VALUE]... [--args JSON] TARGET',
    'Call a tool.',
    "  --arg NAME=VALUE   one argument, typed by the tool's schema\n  --args JSON        all arguments, as an object; --arg adds to it",
  ],
  request: ['request METHOD [--params JSON] TARGET', 'Send any request and print its result.', ''],
  env: ['env TARGET', 'Show the environment that a server would get. Starts nothing.', ''],
  log: [
    'log CAPTURE [--filter QUERY] [--json]',
    'Print a capture.',
    '  --filter QUERY   words, "phrases", /expressions/, method:, tool:, kind:, dir:, is:, took>;\n                   a leading - negates a term (write --filter=-word)\n  --json           the stored entries, one a line',
  ],
};

const TARGETS = `TARGET is one of
  -- COMMAND [ARG]...   a stdio server; Porthole's flags come before the --
  --url URL             an HTTP server
  --server NAME         a server saved in the app
  --demo                the built-in demo server; with --transport, over HTTP

stdio
  --env NAME=VALUE                set a variable; VALUE may use \${env:NAME}
  --unset-env NAME                withhold a variable
  --env-file FILE                 set the variables of a .env file
  --env-base defaults|inherit|empty   what to start from (defaults)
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

Any
  --name NAME                     label for the log
  --protocol REVISION             pin a revision (detected)
  --timeout MS                    longest silence in a request (${DEFAULTS.requestTimeout})
  --max-duration MS               longest request, progress or not (${DEFAULTS.maxRequestDuration})
  --startup-timeout MS            limit on starting and connecting (${DEFAULTS.startupTimeout})
  --max-message-size BYTES        (${DEFAULTS.maxMessageSize})
  --log-level LEVEL               least severe server log to ask for (debug)
  --capture FILE                  record the traffic, masked; adds to an existing capture
  --json                          print JSON
  --reveal                        print secrets unmasked`;

const EXIT_STATUS = 'Exit status: 0 fine; 1 a tool or protocol error; 2 bad usage or options; 3 could not connect.';

export function helpFor(command: CommandName | undefined): string {
  if (command) {
    const [usage, purpose, details] = USAGE[command];
    return [`Usage: porthole ${usage}`, purpose, details, command === 'log' ? '' : TARGETS, EXIT_STATUS]
      .filter(Boolean)
      .join('\n\n');
  }
  const commands = Object.values(USAGE).map(([usage, purpose]) => `  porthole ${usage}\n      ${purpose}`);
  return [
    'Porthole inspects MCP servers. With no command, it opens the app.',
    commands.join('\n'),
    TARGETS,
    EXIT_STATUS,
  ].join('\n\n');
}
