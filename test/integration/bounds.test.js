import { describe, expect, test } from 'vitest';
import { Masker } from '../../electron/secrets/masker.ts';
import { Listing } from '../../electron/workspace/listing.ts';
import { porthole } from '../support/cli.js';
import { connectTo, failureOf } from '../support/engine.js';
import { mockHttp } from '../support/mock-http.js';
import { commandOf, scripted } from '../support/servers.js';

describe('what a server cannot make endless', () => {
  test.each([
    ['roots/list', 'requestTimeout'],
    ['elicitation/create', 'maxRequestDuration'],
  ])('%s, which no person answers, does not hold up %s', async (method, limit) => {
    const asker = scripted(
      ({ write }, asked) => ({
        'tools/call': () => {
          let id = 0;
          setInterval(() => write(`{"jsonrpc":"2.0","id":"s${id++}","method":"${asked}"}\n`), 30).unref();
        },
      }),
      method,
    );
    const client = await connectTo({ ...asker, roots: ['.'], [limit]: 300 });
    expect((await failureOf(client.call())).details.hint).toContain(limit);
  });

  test('requests whose answers are not taken are no longer read, and then fail, on stdio and over HTTP', async () => {
    const pinger = scripted(({ load }) => ({
      'tools/call': () => {
        process.stdin.pause();
        const pings = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n'.repeat(500);
        const { Readable } = load('node:stream');
        new Readable({
          read() {
            this.push(pings);
          },
        }).pipe(process.stdout);
      },
    }));
    const server = await mockHttp({
      'tools/call': async (exchange) => {
        exchange.stream();
        for (let id = 0; !exchange.socket.destroyed; id++) {
          await exchange.event({ jsonrpc: '2.0', id, method: 'ping', params: { filler: 'x'.repeat(2000) } });
          await new Promise(setImmediate);
        }
      },
      POST: () => {},
    });
    const clients = await Promise.all([connectTo(pinger), connectTo(server.settings())]);
    for (const failure of await Promise.all(clients.map((client) => failureOf(client.call()))))
      expect(failure.message).toMatch(/keeps sending requests, but has taken none of/);
    expect(clients[0].entries.length).toBeLessThan(60_000);
    expect(server.all('POST').length).toBeLessThan(300);
  });

  test('a change that is announced after every listing is followed less and less often', async () => {
    const client = await connectTo(
      scripted(({ reply, notify }) => ({
        'tools/list': ({ id }) => {
          reply(id, { tools: [{ name: 'act' }] });
          notify('notifications/tools/list_changed');
        },
      })),
    );
    const listing = new Listing('tools', new Masker(), () => {});
    client.session.peer.watch(() => listing.announced(client.session));
    const startedAt = performance.now();
    await listing.refresh(client.session);
    await expect.poll(() => listing.version, { timeout: 10_000 }).toBeGreaterThanOrEqual(8);
    expect(performance.now() - startedAt).toBeGreaterThan(500);
    expect(client.events('endless list changes')).toHaveLength(1);
  });

  test.each([[[]], [['file:///a']]])(
    'watch %j ends, and says why, when its subscription is cancelled',
    async (uris) => {
      const server = scripted(({ reply, notify }) => ({
        'server/discover': ({ id }) =>
          reply(id, { supportedVersions: ['2026-07-28'], capabilities: { tools: { listChanged: true } } }),
        'subscriptions/listen': ({ id, params: { notifications } }) => {
          const _meta = { 'io.modelcontextprotocol/subscriptionId': id };
          notify('notifications/subscriptions/acknowledged', { notifications, _meta });
          notify('notifications/cancelled', { requestId: id, reason: 'shutting down' });
        },
      }));
      const { status, stderr } = await porthole(['watch', ...uris, ...commandOf(server)]);
      expect([status, stderr]).toEqual([1, expect.stringContaining('cancelled the subscription: shutting down')]);
    },
  );

  test('a stream that keeps ending at once is not reopened in a tight loop', async () => {
    const server = await mockHttp({ GET: (exchange, n) => exchange.stream().response.end(`retry: 0\nid: ${n}\n\n`) });
    const client = await connectTo(server.settings());
    await expect.poll(() => client.events('waiting to reconnect').at(-1), { timeout: 10_000 }).toContain('in 250 ms');
  });
});
