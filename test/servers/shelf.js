// For timing: as many resources as the argument says, in pages of 1,000, with a prompt and an eliciting tool.
import { kit, serve } from './raw-stdio.js';

const { reply, write, notify, greeting, text } = kit;
const PAGE = 1000;
const resources = Array.from({ length: Number(process.argv[2]) }, (_, n) => ({
  uri: `shelf://book/${n}`,
  name: `Book ${n}`,
  mimeType: 'text/plain',
}));
const tools = ['ask', 'rename'].map((name) => ({ name, inputSchema: { type: 'object' } }));
const question = { message: 'Which one?', requestedSchema: { type: 'object', properties: { n: { type: 'integer' } } } };
let asking;

serve({
  initialize: ({ id }) =>
    reply(id, { ...greeting, capabilities: { tools: {}, resources: {}, prompts: {}, completions: {} } }),
  'tools/list': ({ id }) => reply(id, { tools }),
  'resources/list'({ id, params }) {
    const end = Number(params?.cursor ?? 0) + PAGE;
    reply(id, {
      resources: resources.slice(end - PAGE, end),
      nextCursor: end < resources.length ? `${end}` : undefined,
    });
  },
  'resources/read': ({ id, params: { uri } }) => reply(id, { contents: [{ uri, text: `The text of ${uri}` }] }),
  'prompts/list': ({ id }) => reply(id, { prompts: [{ name: 'review', arguments: [{ name: 'title' }] }] }),
  'prompts/get': ({ id }) => reply(id, { messages: [{ role: 'user', content: text('Review it.').content[0] }] }),
  'completion/complete': ({ id, params }) => reply(id, { completion: { values: [`${params.argument.value} again`] } }),
  'tools/call'({ id, params }) {
    if (params.name === 'ask') {
      asking = id;
      return write(`${JSON.stringify({ jsonrpc: '2.0', id: 'q', method: 'elicitation/create', params: question })}\n`);
    }
    resources[0].name = 'Renamed';
    notify('notifications/resources/list_changed');
    return reply(id, text('Renamed'));
  },
  undefined: () => reply(asking, text('Answered')),
});
