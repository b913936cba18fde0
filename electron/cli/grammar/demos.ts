import { type Command, toggle, value } from './command.ts';

export const DEMO_FLAGS = { port: value, instant: toggle };

export const DEMO_COMMANDS: Record<string, Command> = {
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
