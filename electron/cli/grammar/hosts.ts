import { CONFIG_HOSTS } from '../../../shared/configs.ts';
import { between, type Command, exactly } from './command.ts';
import { toggle, value } from './flag.ts';

export const HOST_FLAGS = {
  host: value('HOST', 'the host whose entry is meant', { commands: ['import', 'why'] }),
  'dry-run': toggle('show what would be saved, and save nothing', { commands: ['import', 'why'] }),
  'least-from': value('REPORT', 'give it only the least environment that porthole audit --least saved in this report', {
    commands: ['export'],
  }),
  add: toggle("add it to the host's config, after showing the diff", { commands: ['export'] }),
  'add-to': value('FILE', 'add it to this config of the host', { commands: ['export'] }),
  modelled: toggle("go by the host's rule, even if there is a tap", { commands: ['why'] }),
  'real-secrets': toggle('give no decoys for the secrets that the config does not name', { commands: ['why'] }),
  yes: toggle('make the change without asking', { commands: ['why', 'export'] }),
};

export const HOST_COMMANDS: Command[] = [
  {
    name: 'import',
    usage: 'FILE | - | --machine [--dry-run]',
    purpose: "Save the servers of a host's config, a README or a server.json. Starts nothing.",
    details: 'In place of FILE, - reads standard input.',
    target: false,
    borrows: ['machine', 'server', 'config', 'json', 'reveal'],
    wording: {
      machine: 'read the config of every host on this machine',
      server: 'take only this server',
      config: 'the same as FILE',
      host: 'whose config FILE is, where its path does not tell',
      json: 'print the servers as the config gives them',
      reveal: 'with --json, print secrets unmasked',
    },
    operands: between(0, 1),
    load: async () => (await import('../import.ts')).importConfigs,
  },
  {
    name: 'export',
    usage: 'HOST [--add] [--least-from REPORT] TARGET',
    purpose: "Print a server in a host's format, with references in place of its secrets. Starts nothing.",
    details: `HOST is one of ${CONFIG_HOSTS.join(', ').replace(/(.{70,}?) /, '$1\n')}.`,
    target: true,
    borrows: ['json'],
    operands: exactly(1),
    load: async () => (await import('../export.ts')).exportServer,
  },
  {
    name: 'why',
    usage: '--server NAME [--config FILE] [CAPTURE]',
    purpose: 'Find why a server works in your terminal and fails in a host, and offer the change that mends it.',
    details: `Run it in the folder in which the server works. The host's launch is taken from CAPTURE, or else from the
server's last tap, or else from the host's rule. The server is started several times.`,
    target: false,
    borrows: ['server', 'config', 'call', 'cwd', 'input', 'json'],
    wording: {
      server: 'the entry, in any host on this machine',
      config: 'the config that has it',
      'dry-run': 'only put the two launches side by side; starts nothing',
      call: 'make this call in each launch, if a tool is what fails',
      cwd: "the terminal's folder",
    },
    operands: between(0, 1),
    load: async () => (await import('../why.ts')).why,
  },
];
