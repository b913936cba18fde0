// A server on the official SDK whose tool throws, as an author's does. Its argument is an address to fetch first.
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

function withTags(note) {
  try {
    JSON.parse('{');
  } catch {
    console.error('cache miss for 7');
  }
  return note.tags.map(String);
}

serveStdio(() => {
  const server = new McpServer({ name: 'notes', version: '1.0.0' });
  server.registerTool('get_note', { annotations: { readOnlyHint: true } }, async () => {
    if (process.argv[2]) await fetch(`${process.argv[2]}/v1/notes/7`);
    const tags = withTags({ id: 7 });
    return { content: [{ type: 'text', text: tags.join() }] };
  });
  return server;
});
