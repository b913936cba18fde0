import { DEFAULT_LIMITS, sizeAsTyped } from '../../../shared/limits.ts';
import { type Command, toggle, value } from './command.ts';

export const TRAFFIC_FLAGS = {
  filter: value,
  stats: toggle,
  export: value,
  nesting: value,
  'capture-size': value,
  'kept-size': value,
};

export const TRAFFIC_COMMANDS: Record<string, Command> = {
  log: {
    usage: 'log CAPTURE [--filter QUERY] [--stats | --export capture|har] [--json]',
    purpose: 'Print, sum up or export a capture.',
    details: `  --filter QUERY   words, "phrases", /expressions/, method:, tool:, kind:, dir:, id:, status:,
                   level:, is:, took>, size>, time>; a leading - negates a term (write --filter=-word)
  --stats          count, errors, p50, p95 and bytes for each method and tool
  --export FORMAT  what passes the filter as a capture, or its HTTP exchanges as HAR
  --json           the stored entries, one a line`,
    target: false,
    flags: ['filter', 'stats', 'export', 'json'],
    operands: [1],
    load: async () => (await import('../log.ts')).log,
  },
  limits: {
    usage: 'limits [--nesting N] [--capture-size SIZE] [--kept-size SIZE] [--json]',
    purpose: 'Show or change the limits on traffic.',
    details: `  --nesting N           levels of arrays and objects in a message (${DEFAULT_LIMITS.nesting})
  --capture-size SIZE   of one capture (${sizeAsTyped(DEFAULT_LIMITS.captureSize)})
  --kept-size SIZE      of all automatic captures; the oldest are pruned (${sizeAsTyped(DEFAULT_LIMITS.keptSize)})
  --json                the limits as JSON, with sizes in bytes`,
    target: false,
    flags: ['nesting', 'capture-size', 'kept-size', 'json'],
    operands: [0],
    load: async () => (await import('../limits.ts')).showLimits,
  },
};
