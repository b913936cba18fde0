// Large results and schemas of the shapes that load-server.mjs lacks.
// With --http it answers each POST as plain JSON, and with --events too as an event stream.
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text as readAll } from 'node:stream/consumers';

const object = (properties) => ({ type: 'object', properties });
const [number, string] = [{ type: 'number' }, { type: 'string' }];
const SIZE = object({
  megabytes: number,
  repeat: { ...string, description: 'A variable to put in every 1,000th row.' },
});
const CITIES = Array.from({ length: 20_000 }, (_, index) => `city-${index}`);

const TOOLS = [
  { name: 'structured', inputSchema: SIZE },
  { name: 'inside_text', inputSchema: SIZE },
  {
    name: 'checked',
    inputSchema: SIZE,
    outputSchema: object({ rows: { type: 'array', items: object({ id: number }) } }),
  },
  { name: 'count', inputSchema: object({ text: string }) },
  { name: 'choose', inputSchema: object({ city: { ...string, enum: CITIES } }) },
  {
    name: 'choose_many',
    inputSchema: object({ cities: { type: 'array', uniqueItems: true, items: { enum: CITIES } } }),
  },
];

function table({ megabytes, repeat }) {
  const rows = [];
  for (let id = 0, size = 0; size < megabytes * 1e6; size += rows[id++].length + 1) {
    const note = repeat && id % 1000 === 0 ? process.env[repeat] : `order ${id * 7} left the warehouse on time`;
    rows.push(
      `{"id":${id},"amount":${id % 9973}.25,"paid":${id % 3 === 0},"tags":["north","t${id % 50}"],"owner":{"name":"user ${id}","note":"${note}"}}`,
    );
  }
  return `{"first":"BIG-START","rows":[${rows.join(',')}],"last":"BIG-END"}`;
}

const textResult = (text) => JSON.stringify({ content: [{ type: 'text', text }] });

function call({ name, arguments: input }) {
  if (name === 'inside_text') return textResult(table(input));
  if (name === 'structured' || name === 'checked') return `{"content":[],"structuredContent":${table(input)}}`;
  return textResult(`Got ${JSON.stringify(input).length} characters`);
}

const RESULTS = {
  initialize: () =>
    JSON.stringify({
      protocolVersion: '2025-11-25',
      capabilities: { tools: {} },
      serverInfo: { name: 'large', version: '1' },
    }),
  ping: () => '{}',
  'tools/list': () => JSON.stringify({ tools: TOOLS }),
  'tools/call': call,
};

function replyTo(text) {
  const { id, method, params } = JSON.parse(text);
  if (id === undefined) return '';
  const outcome = RESULTS[method]
    ? `"result":${RESULTS[method](params)}`
    : '"error":{"code":-32601,"message":"No such method"}';
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}\n`;
}

if (process.argv.includes('--http')) {
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const reply = replyTo(await readAll(request)).trimEnd();
    if (!reply) return response.writeHead(202).end();
    const events = process.argv.includes('--events');
    response.writeHead(200, { 'content-type': events ? 'text/event-stream' : 'application/json' });
    response.end(events ? `data: ${reply}\n\n` : reply);
  });
  server.listen(0, '127.0.0.1', () => console.error(`http://127.0.0.1:${server.address().port}/mcp`));
} else {
  const log = (data) => `${JSON.stringify({ jsonrpc: '2.0', method: 'notifications/message', params: { data } })}\n`;
  createInterface({ input: process.stdin }).on('line', (line) => {
    process.stdout.write(replyTo(line));
    if (line.slice(0, 200).includes('"thenExit":true'))
      process.stdout.write(Array.from({ length: 2000 }, (_, turn) => log(turn)).join(''), () => process.exit());
  });
}
