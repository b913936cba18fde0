import { CONFIG_HOSTS } from '../../../shared/configs.ts';
import { type Command, toggle, value } from './command.ts';

export const HOST_FLAGS = { 'dry-run': toggle, 'least-from': value, modelled: toggle, 'real-secrets': toggle };

export const HOST_COMMANDS: Record<string, Command> = {
  import: {
    usage: 'import FILE | - | --machine [--dry-run]',
    purpose: "Save the servers of a host's config, a README or a server.json. Starts nothing.",
    details: `  -               read standard input
  --config FILE   the same as FILE
  --machine       read the config of every host on this machine
  --config FILE   the same as FILE
  --server NAME   take only this server
  --host HOST     whose config FILE is, where its path does not tell
  --dry-run       show what would be saved, and save nothing
  --json          print the servers as the config gives them
  --reveal        with --json, print secrets unmasked`,
    target: false,
    flags: ['dry-run', 'machine', 'server', 'config', 'host', 'json', 'reveal'],
    operands: [0, 1],
    load: async () => (await import('../import.ts')).importConfigs,
  },
  export: {
    usage: 'export HOST [--least-from REPORT] TARGET',
    purpose: "Print a server in a host's format, with references in place of its secrets. Starts nothing.",
    details: `HOST is one of ${CONFIG_HOSTS.join(', ').replace(/(.{70,}?) /, '$1\n')}.

  --least-from REPORT   give it only the least environment that porthole audit --least saved in this report`,
    target: true,
    flags: ['least-from', 'json'],
    operands: [1],
    load: async () => (await import('../export.ts')).exportServer,
  },
  why: {
    usage: 'why --server NAME [--config FILE] [CAPTURE]',
    purpose: 'Find why a server works in your terminal and fails in a host, and offer the change that mends it.',
    details: `Run it in the folder in which the server works. The host's launch is taken from CAPTURE, or else from the
server's last tap, or else from the host's rule. The server is started several times.

  --dry-run            only put the two launches side by side; starts nothing
  --call TOOL[=JSON]   make this call in each launch, if a tool is what fails
  --host HOST          the host whose entry is meant
  --cwd DIR            the terminal's folder
  --input ID=VALUE     answer the config's \${input:ID}
  --modelled           go by the host's rule, even if there is a tap
  --real-secrets       give no decoys for the secrets that the config does not name
  --yes                make the change without asking
  --json               print JSON`,
    target: false,
    flags: ['server', 'config', 'host', 'dry-run', 'call', 'cwd', 'input', 'modelled', 'real-secrets', 'yes', 'json'],
    operands: [0, 1],
    load: async () => (await import('../why.ts')).why,
  },
};
