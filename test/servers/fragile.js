// Each tool has one planted fault, apart from `trivial`.
import { kit, serve } from './raw-stdio.js';

const { reply, text } = kit;
const object = (properties, required = Object.keys(properties)) => ({ type: 'object', properties, required });
const [string, integer] = [{ type: 'string' }, { type: 'integer' }];
const REFUSED = { ...text('Invalid input.'), isError: true };
const DONE = text('done');

const TOOLS = {
  crashes: {
    inputSchema: object({ word: string, remark: string }, ['word']),
    call({ word, remark = '' }) {
      if (typeof word !== 'string' || typeof remark !== 'string') return REFUSED;
      if (word.includes('\n')) throw new TypeError('A word has one line.');
      return DONE;
    },
  },
  dies_later: {
    inputSchema: object({ on: { type: 'boolean' } }),
    call({ on }) {
      if (on === true) setImmediate(() => process.exit(3));
      return typeof on === 'boolean' ? DONE : REFUSED;
    },
  },
  hangs: {
    inputSchema: object({ step: integer }),
    call: ({ step }) => (step === 0 ? undefined : Number.isInteger(step) ? DONE : REFUSED),
  },
  miscounts: {
    inputSchema: object({ n: integer }),
    outputSchema: object({ n: integer }),
    call: ({ n }) => (Number.isInteger(n) ? { ...DONE, structuredContent: { n: n > 1234 ? 'many' : n } } : REFUSED),
  },
  careless: {
    inputSchema: object({ n: { ...integer, maximum: 10 } }),
    call: ({ n }) => (Number.isInteger(n) ? DONE : REFUSED),
  },
  trivial: {
    inputSchema: object({ word: string }),
    call: ({ word }) => (typeof word === 'string' ? DONE : REFUSED),
  },
  writes: { inputSchema: object({}), annotations: {}, call: () => process.exit(4) },
};

const tools = Object.entries(TOOLS).map(([name, tool]) => ({ name, annotations: { readOnlyHint: true }, ...tool }));
serve({
  'tools/list': ({ id }) => reply(id, { tools }),
  'tools/call'({ id, params }) {
    const result = TOOLS[params.name] ? TOOLS[params.name].call(params.arguments) : DONE;
    if (result) reply(id, result);
  },
});
