// A bare legacy server whose every step can be replaced, for misbehaviour that no SDK would allow.
import { createInterface } from 'node:readline';

const write = (text) => process.stdout.write(text);
const response = (id, result) => JSON.stringify({ jsonrpc: '2.0', id, result });

export const kit = {
  write,
  response,
  reply: (id, result) => write(`${response(id, result)}\n`),
  refuse: (id, code, data) =>
    write(`${JSON.stringify({ jsonrpc: '2.0', id, error: { code, message: `refused with ${code}`, data } })}\n`),
  notify: (method, params) => write(`${JSON.stringify({ jsonrpc: '2.0', method, params })}\n`),
  text: (text) => ({ content: [{ type: 'text', text }] }),
  greeting: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'raw', version: '1' } },
  sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
  /** Every line received so far. */
  received: [],
};

export function serve(overrides = {}) {
  const handlers = {
    initialize: ({ id }) => kit.reply(id, kit.greeting),
    'tools/list': ({ id }) => kit.reply(id, { tools: [{ name: 'act', inputSchema: { type: 'object' } }] }),
    'tools/call': ({ id }) => kit.reply(id, kit.text('done')),
    received: ({ id }) => kit.reply(id, { lines: kit.received }),
    ...overrides,
  };
  createInterface({ input: process.stdin }).on('line', (line) => {
    kit.received.push(line);
    const message = JSON.parse(line);
    if (handlers[message.method]) handlers[message.method](message, line);
    else if (!message.method) handlers.response?.(message);
    else if (message.method && message.id !== undefined) kit.refuse(message.id, -32601);
  });
}
