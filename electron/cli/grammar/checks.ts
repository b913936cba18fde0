import { FUZZ_DEFAULTS } from '../../../shared/fuzz.ts';
import { between, type Command, exactly } from './command.ts';
import { toggle, value, values } from './flag.ts';

export const CHECK_FLAGS = {
  probe: toggle('also send requests that the server must refuse or survive; no real tool is called', {
    commands: ['check'],
  }),
  tool: values('NAME', 'try this tool, read-only or not, and none that is not named', { commands: ['fuzz'] }),
  seed: value('N', `the same seed gives the same inputs (${FUZZ_DEFAULTS.seed})`, { commands: ['fuzz'] }),
  runs: value('N', `the most inputs for each tool (${FUZZ_DEFAULTS.runs})`, { commands: ['fuzz'] }),
};

export const CHECK_COMMANDS: Command[] = [
  {
    name: 'check',
    usage: '[--probe] [--call TOOL[=JSON]]... [--format text|json|sarif|html] TARGET | CAPTURE',
    purpose: "Check a server's messages and tool definitions against the specification and what hosts accept.",
    details: `It connects and asks for every list. Given a capture, it checks that and starts nothing.
If the capture holds several servers, choose one with --server NAME.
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
  {
    name: 'fuzz',
    usage: '[--tool NAME]... [--seed N] [--runs N] TARGET',
    purpose: 'Try many inputs on tools, and shrink each that crashes, hangs or breaks a schema.',
    details: `It calls the read-only tools, or those that you name. With --confine it calls all, in the sandbox.
--timeout sets what counts as a hang, which is ${FUZZ_DEFAULTS.timeout} ms here. A finding gives exit status 1.`,
    target: true,
    borrows: ['format', 'json', 'capture'],
    operands: exactly(0),
    load: async () => (await import('../fuzz.ts')).fuzzTools,
  },
];
