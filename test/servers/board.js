// Has an App on the extension's own SDK, with tools of its own. Its page keeps the SDK's App as `app`.
import { appendFileSync, readFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

const text = (content) => ({ content: [{ type: 'text', text: content }] });
const sdk = readFileSync(new URL(import.meta.resolve('@modelcontextprotocol/ext-apps/app-with-deps')), 'base64');

/** Runs in the page. */
async function startBoard({ App }, page) {
  const app = new App(
    { name: 'Board', version: '1.0.0' },
    { tools: { listChanged: true }, availableDisplayModes: ['inline', 'fullscreen', 'pip'] },
  );
  const field = (name, schema) => ({ type: 'object', properties: { [name]: schema }, required: [name] });
  const board = page.document.querySelector('p');
  const tools = [
    { name: 'write', description: 'Adds to the board.', inputSchema: field('words', { type: 'string' }) },
    { name: 'unlock', inputSchema: field('word', { type: 'string', format: 'password' }) },
    { name: 'hang', inputSchema: { type: 'object' } },
  ];
  const keep = (words) =>
    app.callServerTool({ name: 'keep', arguments: { words } }).then(({ content }) => content[0].text, String);
  app.onlisttools = async ({ cursor } = {}) =>
    cursor ? { tools: tools.slice(1) } : { tools: tools.slice(0, 1), nextCursor: 'rest' };
  app.oncalltool = async ({ name, arguments: input }) => {
    page.received.push(input);
    if (name === 'hang') await new Promise(() => {});
    if (name === 'write') board.textContent += ` ${input.words}`;
    if (input.isKept) board.textContent += ` (${await keep(input.words)})`;
    return { content: [{ type: 'text', text: name === 'write' ? board.textContent : `Welcome, ${input.word}` }] };
  };
  app.onteardown = async () => {
    await keep(board.textContent);
    return {};
  };
  app.ontoolresult = () => (board.textContent = 'Board:');
  Object.assign(page, { app, tools, received: [] });
  await app.connect();
}

const PAGE = `<body style="font-family: sans-serif; color-scheme: light dark"><p></p><input aria-label="Scribble">
<script type="module">(${startBoard})(await import('data:text/javascript;base64,${sdk}'), window)</script>`;

serveStdio(() => {
  const server = new McpServer({ name: 'board', version: '1.0.0' });
  // What a resource declares comes before what its page does.
  for (const [name, ui] of Object.entries({ show: {}, narrow: { availableDisplayModes: ['inline', 'pip', 'wall'] } })) {
    const resourceUri = `ui://${name}`;
    server.registerTool(name, { _meta: { ui: { resourceUri } } }, () => text(process.env.API_TOKEN ?? 'Shown'));
    server.registerResource(name, resourceUri, {}, ({ href }) => ({
      contents: [{ uri: href, mimeType: 'text/html;profile=mcp-app', text: PAGE, _meta: { ui } }],
    }));
  }
  server.registerTool('keep', { inputSchema: z.object({ words: z.string() }) }, ({ words }) => {
    if (process.env.KEPT) appendFileSync(process.env.KEPT, `${words}\n`);
    return text('Kept');
  });
  server.registerResource('report', 'board://files/report', {}, ({ href }) => ({
    contents: [{ uri: href, mimeType: 'text/csv', text: `key,${process.env.API_TOKEN}` }],
  }));
  return server;
});
