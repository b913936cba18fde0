// Takes a password under a name that no rule would suspect, and is careless with it. It has an App.
import { appendFileSync, existsSync } from 'node:fs';
import { inputRequired, McpServer, ResourceTemplate } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

const text = (content) => ({ content: [{ type: 'text', text: content }] });
const word = z.string().meta({ format: 'password' });
const view = { ui: { resourceUri: 'ui://vault' } };
const FORM = {
  message: 'Say the word.',
  requestedSchema: { type: 'object', properties: { word: { type: 'string', format: 'password' } }, required: ['word'] },
};

/** The file is how a test learns what really arrived. */
function receive(value) {
  if (existsSync(process.env.RECEIVED ?? '')) appendFileSync(process.env.RECEIVED, `${value}\n`);
  console.error(`received ${value}`);
  return text(`Welcome, ${value}`);
}

if (process.env.BANNER) console.error(`starting with ${process.env.BANNER}`);

serveStdio(() => {
  const server = new McpServer({ name: 'vault', version: '1.0.0' });
  server.registerTool('unlock', { inputSchema: z.object({ word }) }, (input) => receive(input.word));
  server.registerTool('deep', { inputSchema: z.object({ doors: z.array(z.object({ word })) }) }, ({ doors }) =>
    receive(doors[0].word),
  );
  server.registerTool('pin', { inputSchema: z.object({ word: z.int().meta({ format: 'password' }) }) }, (input) =>
    receive(input.word),
  );
  server.registerTool('store', { inputSchema: z.object({ note: z.string() }) }, ({ note }) => receive(note));
  server.registerTool('login', {}, () => text('{"session_token":"sess9Xk2MadeUp7Vb4Nm8Rt1Zp6W"}'));
  server.registerTool('ask', {}, ({ mcpReq }) => {
    const answer = mcpReq.inputResponses?.form?.content;
    if (answer) return receive(answer.word);
    return inputRequired({ inputRequests: { form: { method: 'elicitation/create', params: FORM } } });
  });
  server.registerTool('show', { _meta: view }, () => text(`Acme Corp holds ${process.env.API_TOKEN ?? 'nothing'}`));
  server.registerResource('page', view.ui.resourceUri, {}, ({ href }) => ({
    contents: [{ uri: href, mimeType: 'text/html;profile=mcp-app', text: '<p>The vault</p>' }],
  }));
  server.registerResource('box', new ResourceTemplate('vault://{user}/{password}', {}), {}, ({ href }) => ({
    contents: [{ uri: href, text: 'Empty' }],
  }));
  return server;
});
