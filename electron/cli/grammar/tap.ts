import { type Command, exactly } from './command.ts';
import { value } from './flag.ts';

const EDITING = {
  borrows: ['server', 'config', 'host', 'yes'],
  wording: {
    server: 'the entry, in any host on this machine',
    config: 'the config that has it',
    host: 'the host that has it',
    yes: 'make the change without asking; without a terminal, it is otherwise only shown',
  },
};

export const TAP_FLAGS = {
  port: value('N', 'the port for that address (any free one)', { commands: ['tap'] }),
  'data-folder': value('DIR', "the app's data folder, where the host does not pass PORTHOLE_HOME", {
    commands: ['tap'],
  }),
  entry: value('ID', 'tell porthole why which config the launch came from', { commands: ['tap'] }),
};

export const TAP_COMMANDS: Command[] = [
  {
    name: 'tap',
    usage: 'TARGET',
    purpose: 'Stand between a host and its server, and record what passes. The app shows it live.',
    details: `For a stdio server this command goes into the host's config; add-tap puts it there. The server gets the
host's environment and folder unchanged, and the host gets the server's output, signals and exit status.
For an HTTP server it prints a loopback address to give the host, and runs until Ctrl+C.`,
    target: true,
    borrows: ['host', 'capture'],
    wording: {
      host: 'tell porthole why which host the launch came from',
      capture: "record here, in place of the app's own captures",
    },
    operands: exactly(0),
    load: async () => (await import('../tap.ts')).tap,
  },
  {
    name: 'add-tap',
    usage: '--server NAME [--config FILE] [--yes]',
    purpose: "Put a tap into a host's config, after showing the diff and making a backup.",
    target: false,
    ...EDITING,
    operands: exactly(0),
    load: async () => (await import('../config-changes.ts')).addTap,
  },
  {
    name: 'remove-tap',
    usage: '--server NAME [--config FILE] [--yes]',
    purpose: "Take the tap out of a host's config again.",
    target: false,
    ...EDITING,
    operands: exactly(0),
    load: async () => (await import('../config-changes.ts')).removeTap,
  },
];
