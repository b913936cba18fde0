// A bare server with the schemas and results that trip up forms. Most tools answer with their arguments, as sent.
import { crc32, deflateSync } from 'node:zlib';
import { kit, serve } from './raw-stdio.js';

const [string, number, integer, boolean, nothing] = ['string', 'number', 'integer', 'boolean', 'null'].map((type) => ({
  type,
}));
const object = (properties, required, more) => ({ type: 'object', properties, required, ...more });
const list = (items) => ({ type: 'array', items });

const TOOLS = {
  nullable: object({ union: { anyOf: [string, nothing], default: null }, typed: { type: ['string', 'null'] } }),
  references: object(
    {
      role: { anyOf: [nothing, { $ref: '#/$defs/Role' }] },
      start: { ...string, minLength: 3 },
      end: { $ref: '#/properties/start' },
    },
    undefined,
    { $defs: { Role: { enum: [0, 1, 2] } } },
  ),
  anything: object({ x: true }),
  either: { oneOf: [object({ id: integer }, ['id']), object({ email: string }, ['email'])] },
  optional: object(
    { name: string, memo: string, count: integer, tags: list(string), place: object({ city: string }, ['city']) },
    ['name'],
  ),
  toggles: object({ limit: { ...integer, default: 30 }, sure: boolean, maybe: boolean }, ['sure']),
  numbers: object({ a: number, b: number, c: integer }),
  create_order: object(
    {
      customer: object({ email: { ...string, format: 'email', description: 'Where the receipt goes.' } }, ['email']),
      due: { ...string, format: 'date' },
      extras: list({ enum: ['gift wrap', 'express', 'insured'] }),
      payment: {
        oneOf: [
          object({ kind: { const: 'card' }, last4: string }, ['kind']),
          object({ kind: { const: 'invoice' }, days: { ...integer, minimum: 1, maximum: 90 } }, ['kind', 'days']),
        ],
      },
      position: { type: 'array', prefixItems: [number, number], items: false },
      labels: { type: 'object', additionalProperties: integer },
      box: { $ref: '#/$defs/Box' },
      remote: { $ref: 'http://127.0.0.1:9/schema.json' },
    },
    ['customer'],
    { $defs: { Box: { allOf: [object({ name: string }), object({ inside: list({ $ref: '#/$defs/Box' }) })] } } },
  ),
  wide: object(
    Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`field_${index}`, index < 1999 ? string : integer])),
    ['field_1999'],
  ),
  answer: object({ result: true }),
  measured: object({ result: true }),
  picture: object({ side: integer }),
};
const MORE = {
  create_order: { title: 'Create an order', annotations: { destructiveHint: true, openWorldHint: false } },
  measured: { outputSchema: object({ rows: list(object({ id: integer }, ['id'])) }) },
};

/** A square PNG, not compressed, so that its size is three bytes a pixel. */
function png(side) {
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    const whole = Buffer.concat([Buffer.alloc(4), body, Buffer.alloc(4)]);
    whole.writeUInt32BE(data.length);
    whole.writeUInt32BE(crc32(body), whole.length - 4);
    return whole;
  };
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
  for (const at of [0, 4]) header.writeUInt32BE(side, at);
  const row = Buffer.from(Array.from({ length: side * 3 + 1 }, (_, index) => index % 251));
  const pixels = deflateSync(Buffer.concat(Array(side).fill(row)), { level: 0 });
  const signature = Buffer.from('89504e470d0a1a0a', 'hex');
  return Buffer.concat([signature, chunk('IHDR', header), chunk('IDAT', pixels), chunk('IEND', Buffer.alloc(0))]);
}

serve({
  initialize: ({ id }) => kit.reply(id, { ...kit.greeting, capabilities: { tools: {}, resources: {} } }),
  'tools/list': ({ id }) =>
    kit.reply(id, {
      tools: Object.entries(TOOLS).map(([name, inputSchema]) => ({ name, inputSchema, ...MORE[name] })),
    }),
  'tools/call'({ id, params: { name, arguments: input } }, line) {
    if (name === 'picture')
      return kit.reply(id, {
        content: [{ type: 'image', mimeType: 'image/png', data: png(input.side).toString('base64') }],
      });
    kit.reply(id, input.result ?? kit.text(`sent ${/"arguments":(.*),"_meta"/.exec(line)[1]}.`));
  },
  'resources/list': ({ id }) => kit.reply(id, { resources: [] }),
  'resources/templates/list': ({ id }) => kit.reply(id, { resourceTemplates: [] }),
  'resources/read': ({ id, params: { uri } }) => kit.reply(id, { contents: [{ uri, text: 'read on request' }] }),
});
