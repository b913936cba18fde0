import { between, type Command } from './command.ts';

export const CHECK_COMMANDS: Command[] = [
  {
    name: 'check',
    usage: '[--call TOOL[=JSON]]... [--format text|json|sarif|html] TARGET | CAPTURE',
    purpose: "Check a server's messages and tool definitions against the specification and what hosts accept.",
    details: `It connects and asks for every list. Given a capture, it checks that and starts nothing.
Errors and warnings give exit status 1; notes do not.`,
    target: true,
    borrows: ['call', 'baseline', 'format', 'json', 'capture'],
    wording: {
      call: 'also make this call and check its result; no other is made',
      baseline: 'fail only on what this saved report does not have, and on tools that differ from it',
    },
    operands: between(0, 1),
    load: async () => (await import('../check.ts')).check,
  },
];
