// A server on the official SDK with nothing wrong, though it is tolerant in every usual way.
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

const server = new McpServer({ name: 'sound', version: '1' });
const INPUTS = {
  strict: {
    name: z.string().min(2).max(8),
    count: z.int().min(1).max(50).default(5),
    kind: z.enum(['a', 'b']).optional(),
    rows: z.array(z.object({ id: z.uuid(), note: z.string().nullable() })).max(3),
  },
  coercing: { n: z.coerce.number().min(0), text: z.coerce.string().optional(), on: z.coerce.boolean().optional() },
  varied: {
    either: z.union([z.string(), z.number()]),
    shape: z.discriminatedUnion('is', [
      z.object({ is: z.literal('dot') }),
      z.object({ is: z.literal('box'), side: z.number().positive() }),
    ]),
    scores: z.record(z.string(), z.number()).optional(),
    mail: z.string().meta({ format: 'email' }),
  },
};
for (const [name, shape] of Object.entries(INPUTS)) {
  const definition = {
    inputSchema: z.object(shape),
    outputSchema: z.object({ size: z.int() }),
    annotations: { readOnlyHint: true },
  };
  server.registerTool(name, definition, (input) => {
    if (input.n > 100) throw new Error('Too many.');
    return { content: [], structuredContent: { size: JSON.stringify(input).length } };
  });
}
await server.connect(new StdioServerTransport());
