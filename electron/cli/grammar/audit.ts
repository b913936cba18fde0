import { type Command, toggle, value, values } from './command.ts';

export const AUDIT_FLAGS = {
  call: values,
  least: toggle,
  machine: toggle,
  sdk: value,
  baseline: value,
  decoy: values,
  'decoy-chosen': toggle,
  'common-decoys': toggle,
};

export const AUDIT_COMMANDS: Record<string, Command> = {
  env: {
    usage: 'env [--hosts] TARGET',
    purpose: 'Show the environment that a server would get. Starts nothing.',
    details: '  --hosts   show instead what would reach the server under each host',
    target: true,
    flags: ['json', 'reveal', 'hosts'],
    operands: [0],
    load: async () => (await import('../env.ts')).env,
  },
  audit: {
    usage: 'audit [--call TOOL[=JSON]]... [--least] [--format text|json|sarif|html] TARGET',
    purpose: 'Run a server with decoys for your secrets, and report which it sees, reads, leaks or sends on.',
    details: `It assumes the worst case, that the server inherits everything, unless --env-base or --server says otherwise.

  --call TOOL[=JSON]   make this call; no other is made
  --least              find the least environment that works; this repeats the calls
  --sdk csharp|typescript|python   print the least environment as options for that SDK
  --decoy NAME         give this variable a decoy, though it was chosen or is absent
  --decoy-chosen       give decoys for the secrets that you chose, too
  --common-decoys      add decoys for common credentials that this machine lacks
  --baseline REPORT    fail only on what this saved report does not have
  --machine            in place of TARGET, every server in every host's config; starts nothing
  --config FILE        without --server, likewise for one config; --env-base HOST says whose it is`,
    target: true,
    flags: [...Object.keys(AUDIT_FLAGS), 'format', 'json', 'capture'],
    operands: [0],
    load: async () => (await import('../audit.ts')).audit,
  },
};
