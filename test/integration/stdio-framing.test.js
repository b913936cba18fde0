import { expect, test } from 'vitest';
import { connectTo, failToConnect, failureOf } from '../support/engine.js';
import { scripted } from '../support/servers.js';

test('prose and structured logs on stdout are shown verbatim, and reading goes on', async () => {
  const client = await connectTo(
    scripted(({ write, reply, text }) => {
      write('\n> demo@1.0.0 start\n[env] loaded 2 values\n');
      return {
        'tools/call': ({ id }) =>
          write(
            `  working…\n{"level":30,"id":${id},"method":"GET"}\n{\n  "pretty": "log"\n}\nContent-Length: 5\n42\n`,
          ) && reply(id, text('done')),
      };
    }),
  );
  expect(await client.call()).toBe('done');
  expect(client.texts('stdout')).toEqual([
    '> demo@1.0.0 start',
    '[env] loaded 2 values',
    '  working…',
    '{"level":30,"id":3,"method":"GET"}',
    '{',
    '  "pretty": "log"',
    '}',
    'Content-Length: 5',
    '42',
  ]);
  expect(client.events('framing fault')).toEqual([]);
});

test('CRLF and a byte order mark are read, and what we send has neither', async () => {
  const client = await connectTo(
    scripted(({ write, response, greeting }) => {
      let bytes = '';
      process.stdin.on('data', (chunk) => (bytes += chunk.toString('latin1')));
      return {
        'server/discover': ({ id }) => write(`\ufeff${response(id, {})}\r\n`),
        initialize: ({ id }) => write(`${response(id, greeting)}\r\n`),
        bytes: ({ id }) => write(`${response(id, { bytes })}\r\n`),
      };
    }),
  );
  const { bytes } = await client.request('bytes', { spread: 'over\nlines' });
  expect(bytes).toMatch(/^(\{[ -~]+\}\n){4}$/);
  expect(client.events('byte order mark')).toHaveLength(1);
});

test('text that arrives a byte at a time is exact, and three messages in one write keep their order', async () => {
  const client = await connectTo(
    scripted(({ write, response, text, sleep }) => ({
      'tools/call': async ({ id }) => {
        for (const byte of Buffer.from(`${response(id, text('é读🎉'))}\n`)) await sleep(write(Buffer.of(byte)));
        write(
          [1, 2, 3]
            .map((data) => `${JSON.stringify({ jsonrpc: '2.0', method: 'notifications/message', params: { data } })}\n`)
            .join(''),
        );
      },
    })),
  );
  expect(await client.call()).toBe('é读🎉');
  await expect.poll(() => client.notifications).toEqual([1, 2, 3]);
});

test.each([
  ['indented', 'spread a message over several lines', '"jsonrpc": "2.0"'],
  ['header', 'Content-Length header', 'Content-Length: '],
  ['unterminated', 'without a line end', '"jsonrpc":"2.0"'],
])('a reply that is %s is named as that framing fault', async (fault, complaint, raw) => {
  const misframed = ({ write }, how) => ({
    'server/discover': ({ id }) => {
      const message = { jsonrpc: '2.0', id, error: { code: -32601, message: 'no' } };
      const body = JSON.stringify(message);
      write(
        {
          indented: `${JSON.stringify(message, null, 2)}\n`,
          header: `Content-Length: ${body.length}\r\n\r\n${body}`,
          unterminated: body,
        }[how],
      );
    },
    initialize: ({ id }) =>
      setTimeout(() => write(`\n${JSON.stringify({ jsonrpc: '2.0', id, result: {} }, null, 2)}\n`), 3000),
  });
  const { failure } = await failToConnect(scripted(misframed, fault));
  expect(failure).toMatchObject({ code: 'framing', message: expect.stringContaining(complaint) });
  expect(failure.details).toMatchObject({
    hint: expect.stringContaining('one message per line'),
    evidence: expect.stringContaining(raw),
  });
});

test.each([1, 10])('%i MB on stderr without a line end neither blocks the reply nor is lost', async (megabytes) => {
  const client = await connectTo(
    scripted(
      ({ reply, text }, size) => ({
        'tools/call': ({ id }) => process.stderr.write('x'.repeat(size), () => reply(id, text('done'))),
      }),
      megabytes * 1e6,
    ),
  );
  expect(await client.call()).toBe('done');
  await client.connection.disconnect();
  const lengths = client.texts('stderr').map(({ length }) => length);
  expect(lengths.reduce((sum, length) => sum + length)).toBe(megabytes * 1e6);
  expect(Math.max(...lengths)).toBeLessThan(5e6);
  expect(client.troubles()).toEqual([]);
});

test('maxMessageSize stops a message that never ends', async () => {
  const endless = ({ write }) => {
    process.stdout.on('error', () => process.exit(0));
    return { 'tools/call': () => setInterval(() => write('x'.repeat(50_000)), 1) };
  };
  const client = await connectTo({ ...scripted(endless), maxMessageSize: 200_000 });
  expect((await failureOf(client.call())).message).toBe('The server sent a message larger than the limit of 200 kB.');
  await expect.poll(() => client.connection.failure?.code).toBe('limit');
});
