import { expect, test } from 'vitest';
import { LISTS } from '../../electron/protocol/session.ts';
import { cancelled } from '../../shared/failure.ts';
import { skippableClock } from '../support/clock.js';
import { connectTo, failureOf } from '../support/engine.js';
import { DISCOVERY, mockHttp } from '../support/mock-http.js';
import { reporter, scripted } from '../support/servers.js';

const receivedBy = async (client) => (await client.request('received')).lines.map((line) => JSON.parse(line));

const pages = ({ reply }, { method, member, identity, endless }) => ({
  [method]: ({ id, params }) => {
    const first = params?.cursor === undefined || endless;
    reply(id, {
      [member]: Array.from({ length: 24 }, (_, index) => ({ [identity]: `item-${first ? index : index + 24}` })),
      nextCursor: first ? '' : undefined,
    });
  },
});

test.each(Object.keys(LISTS))(
  '%s are listed across pages, and a cursor that repeats stops with a warning',
  async (kind) => {
    const paged = await connectTo(scripted(pages, LISTS[kind]));
    expect(await paged.session.list(kind)).toHaveLength(48);
    expect(paged.troubles()).toEqual([]);
    const endless = await connectTo(scripted(pages, { ...LISTS[kind], endless: true }));
    expect(await endless.session.list(kind)).toHaveLength(24);
    expect(endless.troubles()).toMatchObject([{ title: 'paging stopped' }]);
  },
);

test('a bad item costs a warning, not the list', async () => {
  const client = await connectTo(
    scripted(({ reply }) => ({
      'tools/list': ({ id }) => reply(id, { tools: [null, { name: 'good' }, { title: 'nameless' }, { name: 'good' }] }),
    })),
  );
  expect((await client.session.list('tools')).map(({ value }) => value.name)).toEqual(['good']);
  expect(client.events('item left out')).toHaveLength(3);
});

const slowTools = ({ reply, notify, text, sleep }) => {
  let cancelled = false;
  return {
    'notifications/cancelled': () => void (cancelled = true),
    'tools/call': async ({ id, params: { name, _meta } }) => {
      for (let progress = 1; ; progress++) {
        await sleep(20);
        if (cancelled) break;
        if (name === 'chatty') notify('notifications/progress', { progressToken: _meta.progressToken, progress });
      }
      reply(id, text('finished'));
    },
  };
};

test('progress keeps a call alive; silence times out, is cancelled, and its reply is logged as late', async () => {
  const skip = skippableClock();
  const client = await connectTo({ ...scripted(slowTools), requestTimeout: 30_000 });
  const progress = [];
  const onProgress = (params) => progress.push(params.progress);
  const outcomes = Promise.all([client.call('chatty', {}, { onProgress }), failureOf(client.call('silent'))]);
  for (const ms of [15_000, 15_000]) {
    const { length } = progress;
    await expect.poll(() => progress.length).toBeGreaterThan(length);
    skip(ms);
  }
  const [chatty, silent] = await outcomes;
  expect([chatty, progress]).toEqual(['finished', progress.map((_, index) => index + 1)]);
  expect(silent.message).toBe('tools/call timed out: there was no reply or progress within 30 s.');
  await expect.poll(() => client.events('late reply')).toHaveLength(1);
  const received = await receivedBy(client);
  const { id } = received.find(({ params }) => params?.name === 'silent');
  expect(received.filter(({ method }) => method === 'notifications/cancelled')).toMatchObject([
    { params: { requestId: id } },
  ]);
});

test('maxRequestDuration caps a call that keeps reporting progress', async () => {
  const client = await connectTo({ ...scripted(slowTools), maxRequestDuration: 400 });
  expect((await failureOf(client.call('chatty', {}, { onProgress: () => {} }))).message).toContain(
    'did not finish within 400 ms',
  );
});

test('cancelling over modern HTTP closes the response and sends nothing', async () => {
  const server = await mockHttp({
    'server/discover': (exchange) => exchange.reply(DISCOVERY),
    'tools/call': (exchange) => exchange.stream(),
  });
  const client = await connectTo(server.settings());
  const cancellation = new AbortController();
  const failure = failureOf(client.call('act', {}, { signal: cancellation.signal }));
  await expect.poll(() => server.all('tools/call')).toHaveLength(1);
  cancellation.abort(cancelled());
  expect((await failure).code).toBe('cancelled');
  await expect.poll(() => server.all('tools/call')[0].socket.destroyed).toBe(true);
  expect(server.steps()).toEqual(['server/discover', 'tools/call']);
});

test('the log level is sent only to a server that declares logging, and its refusal is a warning', async () => {
  expect((await receivedBy(await connectTo(scripted()))).map(({ method }) => method)).not.toContain('logging/setLevel');
  const client = await connectTo(
    scripted(({ reply, greeting }) => ({
      initialize: ({ id }) => reply(id, { ...greeting, capabilities: { logging: {} } }),
    })),
  );
  expect(await client.call()).toBe('done');
  expect(client.events('log level not set')[0]).toContain('-32601');
});

test.each(['2026-07-28', '2025-11-25'])('logLevel reaches an SDK server under %s', async (protocolVersion) => {
  const client = await connectTo({ ...reporter(), protocolVersion, logLevel: 'warning' });
  await client.call('report');
  await client.call('complain', { text: 'x' });
  expect(client.notifications).toEqual(['error: x']);
});

test("the server's requests are answered under their own ids, even ones that equal ours or overflow a float", async () => {
  const client = await connectTo(
    scripted(({ write, reply, text }) => ({
      'tools/call': ({ id }) =>
        write(
          `{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}\n{"jsonrpc":"2.0","id":${id},"method":"roots/list"}\n`,
        ) && reply(id, text('done')),
    })),
  );
  expect(await client.call()).toBe('done');
  expect((await client.request('received')).lines).toEqual(
    expect.arrayContaining([
      '{"jsonrpc":"2.0","id":9007199254740993,"result":{}}',
      expect.stringContaining('"id":3,"error":{"code":-32601'),
    ]),
  );
  const asked = (method) => client.entries.find((entry) => entry.method === method).n;
  expect(client.entries.find(({ re }) => re === asked('tools/call')).dir).toBe('in');
  expect(client.entries.find(({ re }) => re === asked('roots/list')).dir).toBe('out');
});

test.each([
  ['2025-03-26', 0],
  ['2025-11-25', 1],
])('under %s a batch is read, with %i warnings', async (protocolVersion, warnings) => {
  const batching = ({ reply, write, response, greeting, text }, version) => ({
    initialize: ({ id }) => reply(id, { ...greeting, protocolVersion: version }),
    'tools/call': ({ id }) =>
      write(`[{"jsonrpc":"2.0","method":"notifications/message","params":{"data":1}},${response(id, text('done'))}]\n`),
  });
  const client = await connectTo(scripted(batching, protocolVersion));
  expect([await client.call(), client.notifications]).toEqual(['done', [1]]);
  expect(client.events('unexpected batch')).toHaveLength(warnings);
});

test('odd replies are shown for what they are', async () => {
  const client = await connectTo(
    scripted(({ reply }) => ({
      quoted: ({ id }) => reply(99, {}) && reply(String(id), { ok: true }),
      hollow: ({ id }) => reply(id, null),
    })),
  );
  expect(await client.request('quoted')).toEqual({ ok: true });
  expect(client.troubles().map(({ title }) => title)).toEqual(['unexpected reply', 'id changed type']);
  expect((await failureOf(client.request('hollow'))).message).toContain('neither a result object nor an error');
});

test('a modern request that comes back with state alone is sent again under a new id', async () => {
  const server = await mockHttp({
    'server/discover': (exchange) => exchange.reply(DISCOVERY),
    'tools/call': (exchange, count) =>
      exchange.reply(
        count === 1 ? { resultType: 'input_required', requestState: 'opaque' } : { content: [{ text: 'done' }] },
      ),
  });
  expect(await (await connectTo(server.settings())).call()).toBe('done');
  expect(server.all('tools/call').map(({ message }) => [message.id, message.params.requestState])).toEqual([
    [2, undefined],
    [3, 'opaque'],
  ]);
});
