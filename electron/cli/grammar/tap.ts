import { type Command, toggle, value } from './command.ts';

export const TAP_FLAGS = { port: value, host: value, entry: value, 'data-folder': value, yes: toggle };

const EDIT_DETAILS = `  --server NAME   the entry, in any host on this machine
  --config FILE   the config that has it
  --host HOST     the host that has it
  --yes           make the change without asking; without a terminal, it is otherwise only shown`;

export const TAP_COMMANDS: Record<string, Command> = {
  tap: {
    usage: 'tap TARGET',
    purpose: 'Stand between a host and its server, and record what passes. The app shows it live.',
    details: `For a stdio server this command goes into the host's config; add-tap puts it there. The server gets the
host's environment and folder unchanged, and the host gets the server's output, signals and exit status.
For an HTTP server it prints a loopback address to give the host, and runs until Ctrl+C.

  --port N            the port for that address (any free one)
  --capture FILE      record here, in place of the app's own captures
  --data-folder DIR   the app's data folder, where the host does not pass PORTHOLE_HOME
  --host HOST  --entry ID   tell porthole why which config the launch came from`,
    target: true,
    flags: ['port', 'capture', 'data-folder', 'host', 'entry'],
    operands: [0],
    load: async () => (await import('../tap.ts')).tap,
  },
  'add-tap': {
    usage: 'add-tap --server NAME [--config FILE] [--yes]',
    purpose: "Put a tap into a host's config, after showing the diff and making a backup.",
    details: EDIT_DETAILS,
    target: false,
    flags: ['server', 'config', 'host', 'yes'],
    operands: [0],
    load: async () => (await import('../config-changes.ts')).addTap,
  },
  'remove-tap': {
    usage: 'remove-tap --server NAME [--config FILE] [--yes]',
    purpose: "Take the tap out of a host's config again.",
    details: EDIT_DETAILS,
    target: false,
    flags: ['server', 'config', 'host', 'yes'],
    operands: [0],
    load: async () => (await import('../config-changes.ts')).removeTap,
  },
};
