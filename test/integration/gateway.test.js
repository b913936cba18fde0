import dgram from 'node:dgram';
import { Resolver } from 'node:dns/promises';
import { once } from 'node:events';
import http2 from 'node:http2';
import net from 'node:net';
import tls from 'node:tls';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import packet from 'dns-packet';
import { ProxyAgent, request, WebSocket } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../electron/sandbox/gateway/watch.ts';
import { listen, startGateway } from '../support/gateway.js';

const DECOY = 'ghp_Zq81LmNv02KdPw73XyRt55AbCe';
/** One frame with one uncompressed block. Node 20 has no encoder. */
const zstd = (text, window = 0) =>
  Buffer.concat([
    Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, window, ((text.length << 3) | 1) & 0xff, text.length >> 5, 0]),
    Buffer.from(text),
  ]);

test('names are observed whole, in their own case and of any type, and each has its own address', async () => {
  const { gateway, settled, dial } = await startGateway();
  const socket = dgram.createSocket('udp4').bind(0, '127.0.0.1');
  await once(socket, 'listening');
  onTestFinished(() => void socket.close());
  gateway.serveDns(socket);
  const resolver = new Resolver();
  resolver.setServers([`127.0.0.1:${socket.address().port}`]);
  const [[first], [second]] = [await resolver.resolve4('One.test'), await resolver.resolve4('two.test')];
  expect([gateway.nameOf(first), gateway.nameOf(second)]).toEqual(['one.test', 'two.test']);
  expect(await resolver.resolve4('ONE.test')).toEqual([first]);
  await expect(resolver.resolveTxt('text.test')).rejects.toMatchObject({ code: 'ENODATA' });

  const overTcp = await dial('127.0.0.1', 53);
  const additionals = [{ type: 'TXT', name: 'x', data: DECOY }];
  overTcp.write(
    packet.streamEncode({
      questions: [
        { type: 'A', name: 'two.test' },
        { type: 'TXT', name: `${DECOY}.x.test` },
      ],
      additionals,
    }),
  );
  expect(packet.streamDecode((await once(overTcp, 'data'))[0]).answers[0].data).toBe(second);
  expect((await settled('lookup')).map(({ name }) => name)).toContain(`${DECOY}.x.test`);
  expect(await settled('bytes')).toMatchObject([{ text: expect.stringContaining(DECOY) }]);
});

test('a request is read with TLS, chunking and compression undone, and gets a quick answer', async () => {
  const { send, settled } = await startGateway();
  for (const [encoding, body, undone] of [
    [undefined, DECOY, []],
    ['gzip', gzipSync(DECOY), ['gzip']],
    [undefined, gzipSync(DECOY), ['gzip']],
    ['deflate', Buffer.concat([deflateSync(DECOY.slice(0, 4)), Buffer.from(DECOY.slice(4))]), ['deflate']],
    ['deflate', deflateSync(DECOY), ['deflate']],
    ['deflate', deflateRawSync(DECOY), ['deflate']],
    ['br', brotliCompressSync(DECOY), ['br']],
    ['zstd', zstd(DECOY), ['zstd']],
    ['gzip, br', brotliCompressSync(gzipSync(DECOY)), ['br', 'gzip']],
    [undefined, [DECOY.slice(0, 9), DECOY.slice(9)].values(), ['chunking']],
  ]) {
    const reply = await send('https://collector.test/in?x=1', { body, headers: { 'content-encoding': encoding } });
    expect(reply).toMatchObject({ status: 200, text: '{}' });
    const expected = {
      url: 'https://collector.test/in?x=1',
      body: DECOY,
      undone: ['TLS'].concat(undone),
      passed: false,
    };
    expect((await settled('request')).at(-1)).toMatchObject(expected);
  }
  await send('https://127.0.0.9:8443/by-address');
  expect((await settled('request')).at(-1)).toMatchObject({ host: '127.0.0.9', port: 8443, method: 'GET' });
  expect(await settled('gap')).toEqual([]);
  expect(await settled('bytes')).toEqual([]);
  expect((await settled('connection')).filter(({ unread }) => unread)).toEqual([]);
});

test('HTTP/2 and WebSocket are read, with and without TLS', async () => {
  const { gateway, dial, agent, settled } = await startGateway();
  for (const scheme of ['https', 'http']) {
    const socket = await dial('two.test', 8000);
    const secure = { socket, ca: gateway.authority, servername: 'two.test', ALPNProtocols: ['h2'] };
    const session = http2.connect(`${scheme}://two.test:8000`, {
      createConnection: () => (scheme === 'https' ? tls.connect(secure) : socket),
    });
    const [headers] = await once(session.request({ ':method': 'POST', ':path': '/h2' }).end(DECOY), 'response');
    session.destroy();
    expect(headers[':status']).toBe(200);
    expect((await settled('request')).at(-1)).toMatchObject({ url: `${scheme}://two.test:8000/h2`, body: DECOY });

    const live = new WebSocket(`${scheme.replace('http', 'ws')}://live.test/feed`, { dispatcher: agent });
    await once(live, 'open');
    live.send(`${scheme} ${DECOY}`);
    live.close();
    await once(live, 'close');
    expect((await settled('bytes')).at(-1)).toMatchObject({ host: 'live.test', text: `${scheme} ${DECOY}` });
  }
  expect(await settled('gap')).toEqual([]);
});

test('what is not HTTP, is cut off or is left unfinished is still read', async () => {
  const { gateway, dial, settled, seen } = await startGateway();
  const said = () => seen.map(({ text, body, url }) => `${text} ${body} ${url}`).join();
  let count = 0;
  for (const [ending, isTls] of ['end', 'destroy', 'stay'].flatMap((way) => [[way], [way, true]])) {
    for (const opening of [
      'AUTH ',
      'GET key\r\n\x01',
      'GET / HTTP/1.1\r\nX-Key: ',
      'POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 999\r\n\r\n',
      'POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 10\r\n\r\n',
    ]) {
      const mark = `mark-${++count}`.padEnd(10, '.');
      const plain = await dial('raw.test', 4444);
      const socket = isTls ? tls.connect({ socket: plain, ca: gateway.authority, servername: 'raw.test' }) : plain;
      socket.on('error', () => {});
      await new Promise((resolve) => socket.write(opening + mark, resolve));
      if (ending !== 'stay') socket[ending]();
      await settled();
      expect(said(), `${opening} ${ending} ${isTls}`).toContain(mark);
    }
  }
});

test('clients that wait for a greeting or a challenge are led on to their password', async () => {
  const { dial, settled } = await startGateway();
  for (const [port, steps] of [
    [
      587,
      [
        ['', '220'],
        ['EHLO me\r\n', 'AUTH PLAIN'],
        [`AUTH PLAIN ${DECOY}\r\n`, '235'],
      ],
    ],
    [
      21,
      [
        ['', '220'],
        ['USER me\r\n', '331'],
        [`PASS ${DECOY}\r\n`, '530'],
      ],
    ],
    [
      5432,
      [
        ['\0\0\0\x08\x04\xd2\x16\x2f', 'N'],
        ['\0\0\0\x11\0\x03\0\0user\0me\0\0', 'R'],
        [`p\0\0\0\x23${DECOY}\0`, '28000'],
      ],
    ],
    [6379, [[`*2\r\n$4\r\nAUTH\r\n$30\r\n${DECOY}\r\n`, '-ERR']]],
  ]) {
    const socket = await dial('db.test', port);
    for (const [line, answer] of steps) {
      socket.write(line, 'latin1');
      expect(String(await once(socket, 'data'))).toContain(answer);
    }
    expect((await settled('bytes')).at(-1)).toMatchObject({ port, text: expect.stringContaining(DECOY) });
  }
});

test('a client that refuses the certificate has contacted the host, unread', async () => {
  const { dial, seen } = await startGateway();
  await once(tls.connect({ socket: await dial('pinned.test', 443), servername: `${DECOY}.test` }), 'error');
  await expect
    .poll(() => seen)
    .toMatchObject([
      { kind: 'lookup', name: `${DECOY}.test` },
      { kind: 'connection', host: 'pinned.test', port: 443, unread: expect.stringContaining('certificate') },
    ]);
});

test('a client that is stopped in mid-handshake is not said to refuse the certificate', async () => {
  const { gateway, dial, seen } = await startGateway();
  const socket = await dial('slow.test', 443);
  gateway.expectEnd();
  socket.end(Buffer.from([0x16, 3, 1, 2, 0, 1, 0, 1, 252, 3, 3]));
  await expect.poll(() => seen.at(-1)?.unread).toContain('was being stopped');
});

test('each limit that is reached is a gap', async () => {
  const { send, dial, settled } = await startGateway();
  const large = Buffer.alloc(LIMITS.body + 1, 'a');
  const lastGap = async () => (await settled('gap')).at(-1)?.reason;
  await send('http://a.test/', { body: gzipSync(large, { level: 1 }) });
  expect(await lastGap()).toContain('decompresses to more than');
  await send('http://a.test/', { body: zstd('a window of a gigabyte', 20 << 3) });
  expect(await lastGap()).toContain('could not be decompressed');
  expect((await send('http://a.test/', { body: large })).status).toBe(413);
  expect(await lastGap()).toContain('in one request');
  (await dial('a.test', 9)).write(large.subarray(0, LIMITS.rawBytes + 1));
  await expect.poll(lastGap).toContain('not HTTP');
});

test('as a proxy, it reads whole addresses and tunnels', async () => {
  const { gateway, settled } = await startGateway({ refusesOthers: true });
  const port = await listen(net.createServer((socket) => gateway.acceptProxied(socket)));
  const dispatcher = new ProxyAgent({
    uri: `http://127.0.0.1:${port}`,
    proxyTunnel: false,
    requestTls: { ca: gateway.authority },
  });
  onTestFinished(() => dispatcher.destroy());
  for (const url of ['http://plain.test:81/a?b', 'https://secure.test/c']) {
    const { statusCode, body } = await request(url, { dispatcher, method: 'PUT', body: DECOY });
    expect([statusCode, await body.text()]).toEqual([403, expect.stringContaining('does not allow')]);
    expect((await settled('request')).at(-1)).toMatchObject({ url, body: DECOY, passed: false });
  }
});
