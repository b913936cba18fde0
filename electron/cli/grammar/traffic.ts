import { type Command, value } from './command.ts';

export const TRAFFIC_FLAGS = { filter: value };

export const TRAFFIC_COMMANDS: Record<string, Command> = {
  log: {
    usage: 'log CAPTURE [--filter QUERY] [--json]',
    purpose: 'Print a capture.',
    details: `  --filter QUERY   words, "phrases", /expressions/, method:, tool:, kind:, dir:, is:, took>;
                   a leading - negates a term (write --filter=-word)
  --json           the stored entries, one a line`,
    target: false,
    flags: ['filter', 'json'],
    operands: [1],
    load: async () => (await import('../log.ts')).log,
  },
};
