import { between, type Command, exactly } from './command.ts';
import { toggle, value, values } from './flag.ts';

export const SCRIPT_FLAGS = {
  junit: value('FILE', 'write a JUnit report too', { commands: ['run'] }),
  html: value('FILE', 'write the run as one page to share, too', { commands: ['run'] }),
  hide: values('WORD', 'mask this word too in a page to share', { commands: ['run', 'log'] }),
  check: toggle('connect and say what would fail, sending nothing that could change anything', { commands: ['run'] }),
  tour: toggle('run the built-in tour, in place of SCRIPT', { commands: ['run'] }),
  ignore: values('PATH', 'leave out a value that always changes, such as structuredContent.time or items[*].id', {
    commands: ['compare'],
  }),
  instant: toggle('answer at once, not at the recorded pace', { commands: ['replay'] }),
};

export const SCRIPT_COMMANDS: Command[] = [
  {
    name: 'run',
    usage: 'SCRIPT [--junit FILE] [--html FILE] [--check | --dry-run] [TARGET]',
    purpose: "Run a script's saved calls, and test their expectations.",
    details: "TARGET takes the place of the script's only server.",
    target: true,
    borrows: ['dry-run', 'capture', 'json'],
    wording: { 'dry-run': 'show what the script would start, and start nothing' },
    operands: between(0, 1),
    load: async () => (await import('../run.ts')).run,
  },
  {
    name: 'compare',
    usage: 'CAPTURE CAPTURE [--ignore PATH]... [--format FORMAT]',
    purpose: 'Show how the answers differ between two captures of the same calls.',
    target: false,
    borrows: ['format', 'json'],
    operands: exactly(2),
    load: async () => (await import('../compare.ts')).compare,
  },
  {
    name: 'replay',
    usage: 'CAPTURE [--server NAME] [--port N] [--instant]',
    purpose: 'Answer any client as the recorded server did, on stdio.',
    target: false,
    borrows: ['server', 'port'],
    wording: {
      server: 'the server to answer as, if the capture holds several',
      port: 'serve HTTP on 127.0.0.1 instead, and print the address; 0 takes any free port',
    },
    operands: exactly(1),
    load: async () => (await import('../replay.ts')).replay,
  },
];
