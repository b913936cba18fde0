import { type Command, value, values } from './command.ts';

export const REQUEST_FLAGS = { arg: values, args: value, params: value };

const CONNECTING = ['capture', 'json', 'reveal'];

export const REQUEST_COMMANDS: Record<string, Command> = {
  list: {
    usage: 'list tools|resources|templates|prompts TARGET',
    purpose: 'List what a server offers, all pages merged.',
    target: true,
    flags: CONNECTING,
    operands: [1],
    load: async () => (await import('../requests.ts')).list,
  },
  call: {
    usage: 'call TOOL [--arg NAME=VALUE]... [--args JSON] TARGET',
    purpose: 'Call a tool.',
    details: `  --arg NAME=VALUE   one argument, typed by the tool's schema
  --args JSON        all arguments, as an object; --arg adds to it`,
    target: true,
    flags: [...CONNECTING, 'arg', 'args'],
    operands: [1],
    load: async () => (await import('../requests.ts')).call,
  },
  request: {
    usage: 'request METHOD [--params JSON] TARGET',
    purpose: 'Send any request and print its result.',
    target: true,
    flags: [...CONNECTING, 'params'],
    operands: [1],
    load: async () => (await import('../requests.ts')).request,
  },
};
