// A server on the official SDK, in both eras, that tells how it was started.
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

const text = (value) => ({
  content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }],
});

serveStdio(() => {
  const server = new McpServer({ name: 'reporter', version: '1.0.0' }, { capabilities: { logging: {} } });
  server.registerTool('report', {}, () =>
    text({ args: process.argv.slice(2), env: process.env, cwd: process.cwd(), pid: process.pid }),
  );
  const typed = z.object({
    text: z.string().optional(),
    count: z.int().optional(),
    on: z.boolean().optional(),
    tags: z.array(z.string()).optional(),
  });
  server.registerTool('typed', { inputSchema: typed }, (input) => text(input));
  server.registerTool('complain', { inputSchema: z.object({ text: z.string() }) }, async (input, { mcpReq }) => {
    console.error(input.text);
    await mcpReq.log('info', `info: ${input.text}`);
    await mcpReq.log('error', `error: ${input.text}`);
    return text(input.text);
  });
  return server;
});
