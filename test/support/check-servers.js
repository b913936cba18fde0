import { scripted } from './servers.js';

/** A legacy server with these tools. A call is answered with its `result` argument. */
export const serving = (tools) =>
  scripted(
    ({ reply }, listed) => ({
      'tools/list': ({ id }) => reply(id, { tools: listed }),
      'tools/call': ({ id, params }) => reply(id, params.arguments.result),
    }),
    tools,
  );

/** A legacy server whose tools are read from a file at each listing. */
export const servingFile = (path) =>
  scripted(
    ({ reply, load }, file) => ({
      'tools/list': ({ id }) => reply(id, { tools: JSON.parse(load('node:fs').readFileSync(file, 'utf8')) }),
    }),
    path,
  );

export const tool = (name, more) => ({ name, description: 'Does a thing.', inputSchema: { type: 'object' }, ...more });

export const invisibly = (text) =>
  Array.from(text, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join('');
