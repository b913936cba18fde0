// Small projects for a test to edit while their server runs.
import { readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './paths.js';
import { scratchFolder, writeFile } from './scratch.js';

export function project(files, folder = scratchFolder()) {
  for (const [name, text] of Object.entries(files)) writeFile(folder, name, text);
  const path = (name) => join(folder, name);
  return {
    folder,
    path,
    /** Saves as many editors do: by renaming a new file over the old one. */
    edit(name, from, to) {
      const text = readFileSync(path(name), 'utf8');
      if (!text.includes(from)) throw new Error(`${name} does not hold ${from}`);
      renameSync(writeFile(folder, `${name}.tmp`, text.replace(from, to)), path(name));
    },
  };
}

/** On the official SDK. Its build writes beside the sources, into a file that nothing ignores. */
export function typeScriptNotes() {
  const notes = project({
    'package.json': '{"type": "module"}',
    'src/store.ts': `const TITLES: Record<number, string> = { 7: 'Buy tea' };

export function titleOf(id: number): string {
  return TITLES[id].trim();
}

export const count = (): number => 12;
`,
    'src/server.ts': `import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { count, titleOf } from './store.ts';

const text = (said: string) => ({ content: [{ type: 'text' as const, text: said }] });
const annotations = { readOnlyHint: true };

serveStdio(() => {
  const server = new McpServer({ name: 'notes', version: '1' });
  server.registerTool('add_note', {}, () => text('added'));
  server.registerTool('get_note', { inputSchema: z.object({ id: z.int() }), annotations }, ({ id }) => text(titleOf(id)));
  server.registerTool('list_notes', { annotations }, () => text(JSON.stringify({ count: count(), pid: process.pid })));
  // More tools.
  return server;
});
`,
  });
  symlinkSync(join(root, 'node_modules'), notes.path('node_modules'), 'junction');
  const external = '@modelcontextprotocol/server,@modelcontextprotocol/server/stdio,zod';
  return {
    ...notes,
    build: `rolldown src/server.ts --file server.js --sourcemap --platform node --external ${external}`,
  };
}

/** Like the SDK, it answers an exception with its message alone. */
export function pythonNotes() {
  return project({
    'store.py': `TITLES = {7: "Buy tea"}


def title_of(id):
    return TITLES[id].strip()
`,
    'server.py': `import json, sys
from store import title_of

TOOLS = {"get_note": title_of}
SCHEMA = {"type": "object", "properties": {"id": {"type": "integer"}}}


def call(params):
    try:
        return {"content": [{"type": "text", "text": TOOLS[params["name"]](**params["arguments"])}]}
    except Exception as error:
        return {"content": [{"type": "text", "text": str(error)}], "isError": True}


RESULTS = {
    "initialize": lambda _: {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "notes", "version": "1"}},
    "tools/list": lambda _: {"tools": [{"name": name, "inputSchema": SCHEMA, "annotations": {"readOnlyHint": True}} for name in TOOLS]},
    "tools/call": call,
}

for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        handle = RESULTS.get(request["method"])
        answer = {"result": handle(request.get("params"))} if handle else {"error": {"code": -32601, "message": "Method not found"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
`,
  });
}
