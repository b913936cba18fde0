import { type Command, toggle, value, values } from './command.ts';

export const SCRIPT_FLAGS = {
  port: value,
  instant: toggle,
  tour: toggle,
  check: toggle,
  'dry-run': toggle,
  junit: value,
  ignore: values,
};

export const SCRIPT_COMMANDS: Record<string, Command> = {
  run: {
    usage: 'run SCRIPT [--junit FILE] [--check | --dry-run] [TARGET]',
    purpose: "Run a script's saved calls, and test their expectations.",
    details: `  --junit FILE   write a JUnit report too
  --check        connect and say what would fail, sending nothing that could change anything
  --dry-run      show what the script would start, and start nothing
  --tour         run the built-in tour, in place of SCRIPT
  TARGET         takes the place of the script's only server`,
    target: true,
    flags: ['tour', 'check', 'dry-run', 'junit', 'capture', 'json'],
    operands: [0, 1],
    load: async () => (await import('../run.ts')).run,
  },
  compare: {
    usage: 'compare CAPTURE CAPTURE [--ignore PATH]... [--format FORMAT]',
    purpose: 'Show how the answers differ between two captures of the same calls.',
    details: `  --ignore PATH     leave out a value that always changes, such as structuredContent.time or items[*].id
  --format FORMAT   text, json, sarif or html; --json is short for --format json`,
    target: false,
    flags: ['ignore', 'format', 'json'],
    operands: [2],
    load: async () => (await import('../compare.ts')).compare,
  },
  replay: {
    usage: 'replay CAPTURE [--port N] [--instant]',
    purpose: 'Answer any client as the recorded server did, on stdio.',
    details: `  --port N    serve HTTP on 127.0.0.1 instead, and print the address; 0 takes any free port
  --instant   answer at once, not at the recorded pace`,
    target: false,
    flags: ['port', 'instant'],
    operands: [1],
    load: async () => (await import('../replay.ts')).replay,
  },
};
