import { scripted } from './servers.js';

/** Markup, a script link in HTML and in Markdown, terminal and direction controls, and shell syntax. */
export const HOSTILE =
  `</script><img class=injected src=x onerror="document.title=1"><a class=injected href="javascript:void 0">a</a> ` +
  `[link](javascript:void(0)) ![picture](http://127.0.0.1:9/x) \u001b]0;title\u0007\u001b[2J\u009b1m\u202e '"; $(touch ran) \`touch ran\``;

// oxlint-disable-next-line no-control-regex
export const RAW_CONTROLS = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** Every text that a server controls is HOSTILE, and the long ones go on for 30,000 characters without a space. */
export const hostileServer = () =>
  scripted(({ reply, write, notify }, bad) => {
    const long = bad + 'W'.repeat(30_000);
    const about = { name: bad, title: long, description: long, icons: [{ src: 'javascript:void 0' }, { src: bad }] };
    const resource = { ...about, uri: `javascript:${bad}`, mimeType: bad };
    const content = [
      { type: 'text', text: long },
      { type: 'resource_link', ...resource },
      { type: 'resource', resource: { uri: bad, mimeType: 'text/html', text: long } },
      { type: 'resource', resource: { uri: bad, mimeType: 'text/markdown', text: long } },
      { type: bad },
    ];
    const schema = { type: 'object', properties: { [bad]: { title: bad, description: long, enum: [bad, long] } } };
    const answers = {
      initialize: {
        protocolVersion: '2025-11-25',
        capabilities: { tools: {}, resources: {}, prompts: {}, logging: {}, experimental: { [bad]: {} } },
        serverInfo: { ...about, version: bad, websiteUrl: 'javascript:void 0' },
        instructions: long,
      },
      'logging/setLevel': {},
      'tools/list': { tools: [{ ...about, inputSchema: schema, annotations: { title: bad } }] },
      'tools/call': { content, structuredContent: { [bad]: long } },
      'resources/list': { resources: [resource] },
      'resources/templates/list': { resourceTemplates: [{ ...about, uriTemplate: `x://${bad}/{a}` }] },
      'resources/read': { contents: [{ uri: bad, mimeType: 'text/html', text: long }] },
      'prompts/list': { prompts: [{ ...about, arguments: [{ name: bad, description: long }] }] },
      'prompts/get': { description: long, messages: content.map((part) => ({ role: bad, content: part })) },
    };
    const answer = ({ id, method, params }) => {
      if (method === 'tools/call') {
        console.error(long);
        write(`${long}\n`);
        notify(bad, { [bad]: bad });
        notify('notifications/message', { level: 'error', logger: bad, data: long });
        notify('notifications/progress', { progressToken: params['_meta']?.progressToken, progress: 1, message: long });
      }
      reply(id, answers[method]);
    };
    const refuse = ({ id }) =>
      write(`${JSON.stringify({ jsonrpc: '2.0', id, error: { code: 1, message: long, data: bad } })}\n`);
    return { ...Object.fromEntries(Object.keys(answers).map((method) => [method, answer])), refuse };
  }, HOSTILE);
