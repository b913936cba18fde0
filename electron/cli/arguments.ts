// The command line's grammar. The app's entry point reads `open` with it too.
import { parseArgs } from 'node:util';
import { Failure, messageOf } from '../../shared/failure.ts';

const value = { type: 'string' } as const;
const values = { type: 'string', multiple: true } as const;
const toggle = { type: 'boolean' } as const;

export const STDIO_FLAGS = {
  env: values,
  'unset-env': values,
  'env-file': values,
  'env-base': value,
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
};
const TARGET_FLAGS = {
  url: value,
  server: value,
  demo: toggle,
  name: value,
  protocol: value,
  timeout: value,
  'startup-timeout': value,
  'max-duration': value,
  'max-message-size': value,
  'log-level': value,
  ...STDIO_FLAGS,
  ...HTTP_FLAGS,
};
const FLAGS = {
  ...TARGET_FLAGS,
  capture: value,
  json: toggle,
  reveal: toggle,
  arg: values,
  args: value,
  params: value,
  filter: value,
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

export type Flag = keyof typeof FLAGS;

const TARGET = Object.keys(TARGET_FLAGS) as Flag[];
const CONNECTING: Flag[] = [...TARGET, 'capture', 'json', 'reveal'];

const COMMANDS = {
  open: { flags: [...TARGET, 'capture'], operands: [0, 1] },
  list: { flags: CONNECTING, operands: [1] },
  call: { flags: [...CONNECTING, 'arg', 'args'], operands: [1] },
  request: { flags: [...CONNECTING, 'params'], operands: [1] },
  env: { flags: [...TARGET, 'json', 'reveal'], operands: [0] },
  log: { flags: ['filter', 'json'], operands: [1] },
} satisfies Record<string, { flags: Flag[]; operands: number[] }>;

export type CommandName = keyof typeof COMMANDS;

export interface Invocation {
  /** Absent when none was named. */
  command: CommandName | undefined;
  operand: string | undefined;
  flags: ReturnType<typeof parseArgs<{ options: typeof FLAGS }>>['values'];
  /** The words after `--`. */
  program: string[] | undefined;
}

export function usageError(message: string): Failure {
  return new Failure('options', message, { hint: 'See porthole --help.' });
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

export function parseInvocation(args: string[]): Invocation {
  const dashes = args.indexOf('--');
  const { values: flags, positionals } = parseFlags(dashes === -1 ? args : args.slice(0, dashes));
  const [name, ...operands] = positionals;
  if (name !== undefined && name !== 'help' && !Object.hasOwn(COMMANDS, name))
    throw usageError(`There is no command "${name}". The commands are ${Object.keys(COMMANDS).join(', ')}.`);
  if (name === 'help')
    return {
      command: operands.find((word): word is CommandName => Object.hasOwn(COMMANDS, word)),
      operand: undefined,
      flags: { help: true },
      program: undefined,
    };
  const command = name as CommandName | undefined;
  const invocation = {
    command,
    operand: operands[0],
    flags,
    program: dashes === -1 ? undefined : args.slice(dashes + 1),
  };
  if (flags.help || flags.version) return invocation;
  if (!command && args.length > 0) throw usageError(`Name a command: ${Object.keys(COMMANDS).join(', ')}.`);
  const rules: { flags: string[]; operands: number[] } = COMMANDS[command ?? 'open'];
  const stranger = Object.keys(flags).find((flag) => !rules.flags.includes(flag));
  if (stranger) throw usageError(`--${stranger} does not apply to ${command}.`);
  if (operands.length > Math.max(...rules.operands))
    throw usageError(`Too many words for ${command}. A server's own command goes after --.`);
  if (!rules.operands.includes(operands.length))
    throw new Failure('options', `${command} needs one more word.`, { hint: `See porthole ${command} --help.` });
  return invocation;
}
