// The command line's grammar. The app's entry point reads `open` with it too.
import { parseArgs } from 'node:util';
import { Failure, messageOf } from '../../shared/failure.ts';
import type { Profile } from '../../shared/profile.ts';
import { currentMachine } from '../environment/machine.ts';
import { expandHome } from '../environment/paths.ts';
import { between, type Command, usageError } from './grammar/command.ts';
import { COMMON_FLAGS } from './grammar/common.ts';
import type { Flag } from './grammar/flag.ts';
import { AUDIT_COMMANDS, AUDIT_FLAGS } from './grammar/audit.ts';
import { AUTHORIZATION_COMMANDS, AUTHORIZATION_FLAGS } from './grammar/authorization.ts';
import { CHAT_COMMANDS, CHAT_FLAGS } from './grammar/chat.ts';
import { CHECK_COMMANDS, CHECK_FLAGS } from './grammar/checks.ts';
import { SCRIPT_COMMANDS, SCRIPT_FLAGS } from './grammar/scripts.ts';
import { HOST_COMMANDS, HOST_FLAGS } from './grammar/hosts.ts';
import { TAP_COMMANDS, TAP_FLAGS } from './grammar/tap.ts';
import { RELOAD_FLAGS } from './grammar/reload.ts';
import { REQUEST_COMMANDS, REQUEST_FLAGS } from './grammar/requests.ts';
import { TRAFFIC_COMMANDS, TRAFFIC_FLAGS } from './grammar/traffic.ts';
import { TARGET_FLAGS } from './grammar/target.ts';

const FLAGS = {
  ...TARGET_FLAGS,
  ...REQUEST_FLAGS,
  ...CHAT_FLAGS,
  ...AUDIT_FLAGS,
  ...CHECK_FLAGS,
  ...AUTHORIZATION_FLAGS,
  ...HOST_FLAGS,
  ...TRAFFIC_FLAGS,
  ...TAP_FLAGS,
  ...SCRIPT_FLAGS,
  ...RELOAD_FLAGS,
  ...COMMON_FLAGS,
};

const PATH_NAMES = new Set<string | undefined>(['FILE', 'DIR', 'REPORT']);

/** A file to open is a script by its name, and otherwise a capture. */
export const SCRIPT_NAME = /\.ya?ml$/i;

export const OPEN: Command = {
  name: 'open',
  usage: '[TARGET | CAPTURE | SCRIPT]',
  purpose: 'Open the app, connected to a server, or on a capture or a script.',
  target: true,
  borrows: ['capture'],
  operands: between(0, 1),
  load: async () => (await import('./open.ts')).open,
};

export const COMMANDS = new Map(
  [
    OPEN,
    ...REQUEST_COMMANDS,
    ...CHAT_COMMANDS,
    ...AUDIT_COMMANDS,
    ...CHECK_COMMANDS,
    ...AUTHORIZATION_COMMANDS,
    ...HOST_COMMANDS,
    ...TRAFFIC_COMMANDS,
    ...TAP_COMMANDS,
    ...SCRIPT_COMMANDS,
  ].map((command) => [command.name, command]),
);

/** The flags that a command takes, apart from those of its TARGET, each with its help for that command. */
export function flagsOf({ name, borrows, wording }: Command): Record<string, Flag> {
  const all: [string, Flag][] = Object.entries(FLAGS);
  const taken = [
    ...all.filter(([, { commands }]) => commands?.includes(name)),
    ...all.filter(([flag]) => borrows?.includes(flag)),
  ];
  return Object.fromEntries(
    taken.map(([flag, declared]) => [flag, { ...declared, help: wording?.[flag] ?? declared.help }]),
  );
}

export interface Invocation {
  /** Absent when none was named. */
  command: Command | undefined;
  /** The first of the operands. */
  operand: string | undefined;
  operands: string[];
  flags: ReturnType<typeof parseArgs<{ options: typeof FLAGS }>>['values'];
  /** The words after `--`. */
  program: string[] | undefined;
  /** What `--server` names, when a host's config has a say in it. */
  configured?: Profile;
}

function parseFlags(args: string[]): { values: Invocation['flags']; positionals: string[] } {
  try {
    return parseArgs({ args, options: FLAGS, allowPositionals: true });
  } catch (error) {
    throw usageError(
      messageOf(error).replace(/ To specify a positional.*/s, " A server's own command and flags go after --."),
    );
  }
}

const fromHome = (path: string): string => expandHome(path, currentMachine());

/** No shell expands the `~` in `--save=~/x`, on Windows, or in a host's config. A server's options keep theirs until launch. */
function withHomeInPaths(flags: Invocation['flags']): Invocation['flags'] {
  const declared: Record<string, Flag> = FLAGS;
  const expanded = Object.entries(flags).map(([name, given]) => {
    const { valueName, sets } = declared[name] ?? {};
    return [name, typeof given === 'string' && !sets && PATH_NAMES.has(valueName) ? fromHome(given) : given];
  });
  return Object.fromEntries(expanded) as Invocation['flags'];
}

export function parseInvocation(args: string[]): Invocation {
  const dashes = args.indexOf('--');
  const { values, positionals } = parseFlags(dashes === -1 ? args : args.slice(0, dashes));
  const flags = withHomeInPaths(values);
  const [name, ...words] = positionals;
  // The operands of a request are the server's names for things. All others are files.
  const operands = REQUEST_COMMANDS.some((request) => request.name === name) ? words : words.map(fromHome);
  const program = dashes === -1 ? undefined : args.slice(dashes + 1);
  const [operand] = operands;
  if (name === 'help')
    return { command: COMMANDS.get(operand ?? ''), operand, operands, flags: { help: true }, program };
  const command = COMMANDS.get(name ?? '');
  const names = [...COMMANDS.keys()].join(', ');
  if (name !== undefined && !command) throw usageError(`There is no command "${name}". The commands are ${names}.`);
  const invocation = { command, operand, operands, flags, program };
  if (flags.help || flags.version || args.length === 0) return invocation;
  if (!command) throw usageError(`Name a command: ${names}.`);
  const taken = { ...flagsOf(command), ...(command.target && TARGET_FLAGS) };
  const stranger = Object.keys(flags).find((flag) => !(flag in taken));
  if (stranger) throw usageError(`--${stranger} does not apply to ${name}.`);
  if (!flags.reload && (flags['reload-path'] ?? flags['reload-build']) !== undefined)
    throw usageError('--reload-path and --reload-build go with --reload.');
  const extra = operands.length > command.operands.most;
  if (extra && command.target && operands.slice(command.operands.least).some((word) => /^https?:\/\//i.test(word)))
    throw usageError(`Too many words for ${name}. A server's address goes after --url.`);
  if (extra) throw usageError(`Too many words for ${name}. A server's own command goes after --.`);
  if (operands.length < command.operands.least)
    throw new Failure('input', `${name} needs one more word.`, { hint: `See porthole ${name} --help.` });
  return invocation;
}
