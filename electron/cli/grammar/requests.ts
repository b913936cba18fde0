import { type Command, toggle, value, values } from './command.ts';

export const REQUEST_FLAGS = {
  arg: values,
  args: value,
  params: value,
  task: toggle,
  detach: toggle,
  save: value,
  count: value,
};

const CONNECTING = ['capture', 'json', 'reveal'];
const SAVE_HELP = '  --save FILE        write the content to a new file, binary or not';

export const REQUEST_COMMANDS: Record<string, Command> = {
  list: {
    usage: 'list tools|resources|templates|prompts|skills|tasks TARGET',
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
  --args JSON        all arguments, as an object; --arg adds to it
  --task             ask for a task, where the tool leaves the choice to the client
  --detach           print a task's id instead of waiting for its result
  --save FILE        write the result's only file, or else its only text, to a new file`,
    target: true,
    flags: [...CONNECTING, 'arg', 'args', 'task', 'detach', 'save'],
    operands: [1],
    load: async () => (await import('../requests.ts')).call,
  },
  read: {
    usage: 'read URI|TEMPLATE [--arg NAME=VALUE]... [--save FILE] TARGET',
    purpose: 'Read a resource.',
    details: `  --arg NAME=VALUE   fills in the template's {NAME}\n${SAVE_HELP}`,
    target: true,
    flags: [...CONNECTING, 'arg', 'save'],
    operands: [1],
    load: async () => (await import('../reading.ts')).read,
  },
  prompt: {
    usage: 'prompt NAME [--arg NAME=VALUE]... [--args JSON] TARGET',
    purpose: "Get a prompt's messages.",
    target: true,
    flags: [...CONNECTING, 'arg', 'args'],
    operands: [1],
    load: async () => (await import('../reading.ts')).prompt,
  },
  complete: {
    usage: 'complete PROMPT|TEMPLATE ARGUMENT [--arg NAME=VALUE]... TARGET',
    purpose: "Print the server's suggestions for an argument.",
    details: '  --arg NAME=VALUE   what has been typed so far, for ARGUMENT and for the others',
    target: true,
    flags: [...CONNECTING, 'arg'],
    operands: [2],
    load: async () => (await import('../reading.ts')).complete,
  },
  skill: {
    usage: 'skill URI [FILE] [--save FILE] TARGET',
    purpose: "Read a skill's SKILL.md, or another of its files, and verify it.",
    details: `  URI                of the skill's SKILL.md, as list skills prints it\n${SAVE_HELP}`,
    target: true,
    flags: [...CONNECTING, 'save'],
    operands: [1, 2],
    load: async () => (await import('../reading.ts')).skill,
  },
  task: {
    usage: 'task get|result|cancel ID TARGET',
    purpose: "Print a task's state, wait for its result, or cancel it.",
    details: '  A task that belongs to a session needs --keep-session when it starts, and --session-id here.',
    target: true,
    flags: CONNECTING,
    operands: [2],
    load: async () => (await import('../requests.ts')).task,
  },
  watch: {
    usage: 'watch [URI]... [--count N] TARGET',
    purpose: "Print changes to the server's lists, and updates of these resources.",
    details: '  --count N          end after N lines',
    target: true,
    flags: [...CONNECTING, 'count'],
    operands: Array.from({ length: 101 }, (_, count) => count),
    load: async () => (await import('../watch.ts')).watch,
  },
  info: {
    usage: 'info TARGET',
    purpose: "Print a server's name, capabilities and instructions.",
    target: true,
    flags: CONNECTING,
    operands: [0],
    load: async () => (await import('../reading.ts')).info,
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
