import { DEFAULT_LIMITS, sizeAsTyped } from '../../../shared/limits.ts';
import { type Command, exactly } from './command.ts';
import { toggle, value } from './flag.ts';

export const TRAFFIC_FLAGS = {
  filter: value(
    'QUERY',
    'words, "phrases", /expressions/, method:, tool:, kind:, dir:, id:, status:, level:, is:, took>, size>, time>; a leading - negates a term (write --filter=-word)',
    { commands: ['log'] },
  ),
  stats: toggle('count, errors, p50, p95 and bytes for each method and tool', { commands: ['log'] }),
  export: value('FORMAT', 'what passes the filter as a capture or as one page to share, or its HTTP exchanges as HAR', {
    commands: ['log'],
  }),
  nesting: value('N', `levels of arrays and objects in a message (${DEFAULT_LIMITS.nesting})`, {
    commands: ['limits'],
  }),
  'capture-size': value('SIZE', `of one capture (${sizeAsTyped(DEFAULT_LIMITS.captureSize)})`, {
    commands: ['limits'],
  }),
  'kept-size': value(
    'SIZE',
    `of all automatic captures; the oldest are pruned (${sizeAsTyped(DEFAULT_LIMITS.keptSize)})`,
    { commands: ['limits'] },
  ),
};

export const TRAFFIC_COMMANDS: Command[] = [
  {
    name: 'log',
    usage: 'CAPTURE [--filter QUERY] [--stats | --export capture|har|html] [--json]',
    purpose: 'Print, sum up or export a capture.',
    target: false,
    borrows: ['json'],
    wording: { json: 'the stored entries, one a line' },
    operands: exactly(1),
    load: async () => (await import('../log.ts')).log,
  },
  {
    name: 'limits',
    usage: '[--nesting N] [--capture-size SIZE] [--kept-size SIZE] [--json]',
    purpose: 'Show or change the limits on traffic.',
    target: false,
    borrows: ['json'],
    wording: { json: 'the limits as JSON, with sizes in bytes' },
    operands: exactly(0),
    load: async () => (await import('../limits.ts')).showLimits,
  },
];
