import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { asDraft } from '../../electron/capture/as-command.ts';
import { Sender } from '../../electron/workspace/sender.ts';
import { Workspace } from '../../electron/workspace/workspace.ts';
import { GROUPS } from '../../shared/filter.ts';
import { scratchMachine } from '../support/engine.js';
import { root } from '../support/paths.js';
import { scripted, startSdkHttp } from '../support/servers.js';

const call = (name, input) => JSON.stringify({ id: 1, method: 'tools/call', params: { name, arguments: input } });

async function connected(settings) {
  const machine = scratchMachine();
  const workspace = new Workspace({
    dataFolder: join(machine.cwd, 'data'),
    programFolder: join(root, 'dist'),
    parent: Promise.resolve({ ...machine, source: 'a test' }),
    cipher: { protects: async () => false },
    onState() {},
    onTraffic() {},
    announce() {},
  });
  onTestFinished(() => workspace.close());
  const server = await workspace.add(settings);
  await server.connect();
  const { captures } = workspace.services;
  const captureId = server.connected().capture.id;
  return {
    capture: await captures.capture(captureId),
    async rows(query) {
      const view = { captureId, query, groups: GROUPS };
      await captures.settledView(view);
      return (await captures.rows({ ...view, count: 50 })).rows;
    },
    async send(text, order) {
      const sender = new Sender(server, { text, exact: false, times: 1, concurrency: 1, captureId, ...order });
      await sender.finished;
      return sender.state;
    },
  };
}

test('a repeated call keeps to its concurrency, and failures are counted', async () => {
  const { send, rows } = await connected(
    scripted(({ reply, text, sleep }) => {
      let [running, most, calls] = [0, 0, 0];
      return {
        async 'tools/call'({ id }) {
          const isError = ++calls % 10 === 0;
          most = Math.max(most, ++running);
          await sleep(50);
          running--;
          reply(id, { ...text(`most ${most}`), isError });
        },
      };
    }),
  );
  const { done, errors, plot } = await send(call('act', {}), { times: 20, concurrency: 4 });
  expect([done, errors, plot.length]).toEqual([20, 2, 20]);
  expect((await rows('tool:act')).at(-1).outcome).toBe('most 4');
});

test('resending puts back a secret that the request held, and no other', async () => {
  const [typed, held] = ['made-up-5d1e7a90c3b2', 'made-up-8c4f02d6e1a7'];
  const { send, rows, capture } = await connected({
    ...scripted(({ reply, text }) => ({
      'tools/call': ({ id, params }) => reply(id, text(`${params.arguments.password.length} long`)),
    })),
    environment: { variables: [{ name: 'API_TOKEN', value: held }] },
  });
  await send(call('act', { password: typed }));
  const draft = asDraft(capture, (await rows('tool:act'))[0].entry);
  expect(draft).toContain('"password": "[masked:password]"');
  await send(draft);
  expect((await rows('tool:act')).map(({ outcome }) => outcome)).toEqual(['20 long', '20 long']);
  await expect(send(call('act', { password: '[masked:API_TOKEN]' }))).rejects.toThrow(
    '[masked:API_TOKEN] is a placeholder',
  );
  expect(readFileSync(capture.path, 'utf8')).not.toContain(typed);
});

test.each(['2025-11-25', '2026-07-28'])(
  'over HTTP on %s, malformed text gets its answer and the connection goes on',
  async (protocolVersion) => {
    const { send, rows } = await connected({ transport: 'http', endpoint: await startSdkHttp(), protocolVersion });
    await send('{"method": oops', { exact: true });
    expect([(await rows('status:400')).length, (await rows('status:-32700')).length]).toEqual([1, 1]);
    await send('{"jsonrpc":"2.0","id":"mine","method":"no/such"}', { exact: true });
    expect(await rows('method:no/such')).toMatchObject([{ pending: false, level: 'error' }]);
    expect(await send(call('echo', { text: 'still here' }))).toMatchObject({ done: 1, errors: 0 });
    expect(await rows('is:warning')).toEqual([]);
  },
);
