// Floods of other shapes than the load server's, for the benchmark. Each tool's last message holds FLOOD-END.
import { once } from 'node:events';
import { kit, serve } from './raw-stdio.js';

const log = (data) => `{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":${data}}}\n`;
const NESTED = `${'{"a":['.repeat(200)}1${']}'.repeat(200)}`;
const SHAPES = {
  unicode: (n) => log(`"#${n} ${'请求已完成 запрос выполнен 🎉 '.repeat(4)}"`),
  mixed: (n) => log(`"#${n} ${'word '.repeat(n % 1000 === 0 ? 100_000 : n % 50 === 0 ? 4000 : n % 40)}"`),
  nested: () => log(NESTED),
  requests: (n) => `{"jsonrpc":"2.0","id":"s${n}","method":"ping"}\n`,
  progress: (n, token) =>
    `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":${token},"progress":${n}}}\n`,
};

serve({
  'tools/list': ({ id }) =>
    kit.reply(id, {
      tools: Object.keys(SHAPES).map((name) => ({
        name,
        inputSchema: { type: 'object', properties: { count: { type: 'integer' } }, required: ['count'] },
      })),
    }),
  async 'tools/call'({ id, params: { name, arguments: input, _meta } }) {
    let batch = '';
    for (let n = 1; n <= input.count; n++) {
      if ((batch += SHAPES[name](n, _meta?.progressToken ?? 0)).length < 65_536) continue;
      if (!kit.write(batch)) await once(process.stdout, 'drain');
      batch = '';
    }
    kit.write(batch + log('"FLOOD-END"'));
    kit.reply(id, kit.text('done'));
  },
});
