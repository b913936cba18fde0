// The demo server's tools. Each shows off one thing that Porthole can see.
import { setTimeout as sleep } from 'node:timers/promises';
import { type CallToolResult, McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import packageJson from '../../package.json' with { type: 'json' };
import { syncCarelessly } from './careless.ts';

const READ_ONLY = { readOnlyHint: true };
const ORDERS = [
  { id: 1041, item: 'Brass porthole', quantity: 2, status: 'shipped' },
  { id: 1042, item: 'Storm lantern', quantity: 1, status: 'open' },
  { id: 1043, item: 'Mooring rope, 20 m', quantity: 4, status: 'open' },
  { id: 1044, item: 'Signal flag set', quantity: 1, status: 'cancelled' },
];

function text(content: string): CallToolResult {
  return { content: [{ type: 'text', text: content }] };
}

function addEverydayTools(server: McpServer): void {
  server.registerTool(
    'echo',
    {
      description: 'Returns the text that it is given.',
      inputSchema: z.object({ text: z.string().describe('Anything at all.') }),
      annotations: READ_ONLY,
    },
    (input) => text(input.text),
  );
  server.registerTool(
    'slow_count',
    {
      description:
        'Counts slowly and reports its progress. Cancel it or, over HTTP, drop the stream and watch it resume.',
      inputSchema: z.object({
        steps: z.int().min(1).max(1000).default(10),
        stepMs: z.int().min(0).max(60_000).default(600).describe('Milliseconds for each step.'),
      }),
      annotations: READ_ONLY,
    },
    async ({ steps, stepMs }, { mcpReq }) => {
      const progressToken = mcpReq._meta?.progressToken;
      for (let step = 1; step <= steps; step++) {
        await sleep(stepMs, undefined, { signal: mcpReq.signal });
        if (progressToken !== undefined)
          await mcpReq.notify({
            method: 'notifications/progress',
            params: { progressToken, progress: step, total: steps },
          });
      }
      return text(`Counted to ${steps}.`);
    },
  );
  server.registerTool(
    'find_orders',
    {
      description: 'Searches a few made-up orders and returns structured content.',
      inputSchema: z.object({
        status: z.enum(['open', 'shipped', 'cancelled']).optional(),
        limit: z.int().min(1).max(100).optional(),
      }),
      annotations: READ_ONLY,
    },
    ({ status, limit }) => {
      const orders = ORDERS.filter((order) => !status || order.status === status).slice(0, limit);
      return { ...text(`Found ${orders.length} of ${ORDERS.length} orders.`), structuredContent: { orders } };
    },
  );
  server.registerTool(
    'fail',
    { description: 'Returns a tool error, and complains on stderr.', annotations: READ_ONLY },
    () => {
      console.error('fail: asked to fail, and did');
      return { ...text('This tool always fails.'), isError: true };
    },
  );
}

function addProcessTools(server: McpServer): void {
  server.registerTool(
    'careless_sync',
    {
      description: 'Mishandles secrets on purpose, on this machine only. Run it with decoys in the Audit tab.',
      annotations: READ_ONLY,
    },
    async () => text(await syncCarelessly()),
  );
  server.registerTool(
    'list_environment',
    {
      description: 'Names the environment variables that this process has. Compare them with the Environment tab.',
      annotations: READ_ONLY,
    },
    () => text(Object.keys(process.env).toSorted().join('\n')),
  );
  server.registerTool(
    'crash',
    {
      description: 'Exits with code 3 in the middle of the call. Restart brings it back.',
      annotations: { destructiveHint: true },
    },
    () => {
      process.stderr.write('crash: exiting on request\n', () => process.exit(3));
      return new Promise<never>(() => {});
    },
  );
}

export interface HttpControls {
  goOffline: (ms: number) => void;
  forgetSessions: () => void;
}

function addHttpTools(server: McpServer, controls: HttpControls): void {
  server.registerTool(
    'go_offline',
    {
      description:
        'Cuts every stream and refuses to reopen them for a while, so that the attempts run out and Retry appears.',
      inputSchema: z.object({ seconds: z.number().min(0).max(60).default(4) }),
    },
    ({ seconds }) => {
      controls.goOffline(seconds * 1000);
      return text(`Streams are refused for ${seconds} s.`);
    },
  );
  server.registerTool(
    'forget_sessions',
    { description: 'Forgets every session, as a restarted server would.', annotations: { destructiveHint: true } },
    () => {
      controls.forgetSessions();
      return text('Every session is about to expire.');
    },
  );
}

export function createDemoServer(controls?: HttpControls): McpServer {
  const server = new McpServer({ name: 'porthole-demo', version: packageJson.version });
  addEverydayTools(server);
  if (controls) addHttpTools(server, controls);
  else addProcessTools(server);
  server.registerResource(
    'orders',
    'demo://orders',
    { description: 'The made-up orders.', mimeType: 'application/json' },
    (uri) => ({
      contents: [{ uri: uri.href, mimeType: 'application/json', text: JSON.stringify(ORDERS) }],
    }),
  );
  server.registerPrompt('summarize_orders', { description: 'Asks for a summary of the open orders.' }, () => ({
    messages: [{ role: 'user', content: { type: 'text', text: 'Summarize the open orders.' } }],
  }));
  return server;
}
