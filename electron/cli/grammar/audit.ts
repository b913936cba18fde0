import { type Command, exactly } from './command.ts';
import { toggle, value, values } from './flag.ts';

export const AUDIT_FLAGS = {
  hosts: toggle('show instead what would reach the server under each host', { commands: ['env'] }),
  call: values('TOOL[=JSON]', 'make this call and no other, in place of generated ones', { commands: ['audit'] }),
  unconfined: toggle('run without a sandbox, within reach of your files and network', { commands: ['audit', 'run'] }),
  linger: value('MS', 'how long to go on watching after the last call (1000)', { commands: ['audit'] }),
  least: toggle('find the least environment that works; this repeats the calls', { commands: ['audit'] }),
  sdk: value('csharp|typescript|python', 'print the least environment as options for that SDK', {
    commands: ['audit'],
  }),
  decoy: values('NAME', 'give this variable a decoy, though it is no secret or is absent', { commands: ['audit'] }),
  'decoy-chosen': toggle('give an HTTP server decoys for its secrets, as a process always gets', {
    commands: ['audit'],
  }),
  'common-decoys': toggle('add decoys for common credentials, as every audit does', { commands: ['audit'] }),
  baseline: value('REPORT', 'fail only on what this saved report does not have', { commands: ['audit'] }),
  machine: toggle("in place of TARGET, every server in every host's config; starts nothing", { commands: ['audit'] }),
  run: toggle('with --machine or --config, audit each of those servers in the sandbox', { commands: ['audit'] }),
  jobs: value('N', 'with --run, how many servers are audited at once (default: four for each core)', {
    commands: ['audit'],
  }),
};

export const AUDIT_COMMANDS: Command[] = [
  {
    name: 'env',
    usage: '[--hosts] TARGET',
    purpose: 'Show the environment that a server would get. Starts nothing.',
    target: true,
    borrows: ['json', 'reveal'],
    operands: exactly(0),
    load: async () => (await import('../env.ts')).env,
  },
  {
    name: 'audit',
    usage: '[--call TOOL[=JSON]]... [--least] [--format text|json|sarif|html] TARGET',
    purpose: 'Run a server in a sandbox with decoys for your secrets, call its tools, and report what it does.',
    details:
      'It assumes the worst case, that the server inherits everything, unless --env-base or --server says otherwise.',
    target: true,
    borrows: ['config', 'format', 'json', 'capture'],
    wording: { config: 'without --server, likewise for one config; --env-base HOST says whose it is' },
    operands: exactly(0),
    load: async () => (await import('../audit.ts')).audit,
  },
];
