import http from 'node:http';
import net from 'node:net';
import { expect, test } from 'vitest';
import { proxyFor } from '../../electron/transports/http/route.ts';
import { makeCertificates } from '../support/certificates.js';
import { connectTo, failToConnect, scratchMachine } from '../support/engine.js';
import { listenOnLoopback, mockHttp, textResult } from '../support/mock-http.js';

/** Whatever name it is asked for, it goes to that port on loopback. */
async function mockProxy() {
  const seen = [];
  const server = http.createServer((request, response) => {
    seen.push({ target: request.url, login: request.headers['proxy-authorization'] });
    const { port, pathname } = new URL(request.url);
    const onward = http.request({
      host: '127.0.0.1',
      port,
      path: pathname,
      method: request.method,
      headers: request.headers,
    });
    request
      .pipe(onward)
      .on('response', (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)))
      .on('error', () => response.destroy());
  });
  server.on('connect', (request, socket) => {
    seen.push({ target: `CONNECT ${request.url}` });
    const onward = net.connect(request.url.split(':')[1], '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    socket
      .pipe(onward)
      .on('error', () => socket.destroy())
      .pipe(socket);
  });
  return { seen, url: `http://127.0.0.1:${await listenOnLoopback(server)}` };
}

async function unusedPort() {
  const server = net.createServer();
  const port = await listenOnLoopback(server);
  await new Promise((resolve) => server.close(resolve));
  return port;
}

test('proxy variables route one server through the proxy, and NO_PROXY keeps localhost direct', async () => {
  const [proxy, server] = await Promise.all([mockProxy(), mockHttp()]);
  const machine = scratchMachine({ HTTP_PROXY: proxy.url.replace('//', '//me:made-up-pw@'), NO_PROXY: 'localhost' });
  await connectTo(server.settings({ endpoint: `http://localhost:${server.port}/mcp` }), machine);
  await connectTo(server.settings({ proxy: 'none' }), machine);
  expect(proxy.seen).toEqual([]);
  expect(await (await connectTo(server.settings(), machine)).call()).toBe('done');
  expect(proxy.seen[0]).toEqual({ target: server.endpoint, login: `Basic ${btoa('me:made-up-pw')}` });
});

test('a proxy failure is named as one', async () => {
  const proxy = `http://127.0.0.1:${await unusedPort()}`;
  const { failure } = await failToConnect((await mockHttp()).settings({ proxy }));
  expect(failure.message).toContain(`through the proxy ${proxy}`);
  const demanding = await mockHttp({ any: (exchange) => Boolean(exchange.status(407)) });
  expect((await failToConnect((await mockHttp()).settings({ proxy: demanding.endpoint }))).failure.message).toContain(
    'proxy',
  );
});

test.each([
  ['https://api.example.test', 'example.test', false],
  ['https://api.example.test', '.example.test', false],
  ['https://notexample.test', 'example.test', true],
  ['https://example.test', 'other.test, example.test:443', false],
  ['https://example.test:8443', 'example.test:443', true],
  ['http://[::1]:3000', '::1', false],
  ['http://example.test', '*', false],
  ['http://example.test', '', true],
])('%s with NO_PROXY %j is proxied: %s', (url, exemptions, proxied) => {
  const machine = { platform: 'linux', variables: { http_proxy: 'proxy.test:3128', no_proxy: exemptions } };
  expect(proxyFor(new URL(url), undefined, machine)?.href).toBe(proxied ? 'http://proxy.test:3128/' : undefined);
});

test('a private CA is named as the reason, and trusted only where it is configured, through a proxy too', async () => {
  const { path, tls } = makeCertificates();
  const [server, proxy] = await Promise.all([mockHttp({}, { tls }), mockProxy()]);
  expect(await (await connectTo(server.settings({ caFile: path('ca.pem') }))).call()).toBe('done');
  expect(await (await connectTo(server.settings({ caFile: path('ca.pem'), proxy: proxy.url }))).call()).toBe('done');
  expect(proxy.seen[0].target).toBe(`CONNECT 127.0.0.1:${server.port}`);
  const { failure } = await failToConnect(server.settings());
  expect([failure.message, failure.details.hint]).toEqual([
    expect.stringMatching(/certificate/),
    expect.stringContaining('caFile'),
  ]);
});

test('a client certificate is presented, and a wrong passphrase or file is refused by name', async () => {
  const { path, tls } = makeCertificates();
  const server = await mockHttp(
    { 'tools/call': ({ reply, socket }) => reply(textResult(socket.getPeerCertificate().subject.CN)) },
    { tls: { ...tls, requestCert: true } },
  );
  const identity = {
    caFile: path('ca.pem'),
    clientCertificateFile: path('client.pem'),
    clientKeyFile: path('client.key'),
    clientKeyPassphrase: 'made-up-phrase',
  };
  expect(await (await connectTo(server.settings(identity))).call()).toBe('client');
  const complaint = async (change) =>
    (await failToConnect(server.settings({ ...identity, ...change }))).failure.message;
  expect(await complaint({ clientKeyPassphrase: 'wrong-phrase' })).toMatch(/^clientKeyFile: /);
  expect(await complaint({ caFile: path('names') })).toMatch(/^caFile: .* is not a PEM file/);
  expect(await complaint({ clientCertificateFile: path('absent') })).toMatch(/^clientCertificateFile: cannot be read/);
});

test.each(['127.0.0.1', '::1'])('localhost reaches a server that listens only on %s', async (host) => {
  const server = await mockHttp({}, { host });
  expect(await (await connectTo(server.settings({ endpoint: `http://localhost:${server.port}/mcp` }))).call()).toBe(
    'done',
  );
});

test('when neither answers, the error lists the addresses tried', async () => {
  const port = await unusedPort();
  const { message } = (await failToConnect({ transport: 'http', endpoint: `http://localhost:${port}/mcp` })).failure;
  expect(message).toMatch(new RegExp(`127\\.0\\.0\\.1:${port}.*::1:${port}`));
});

test('connectionTimeout limits a TLS handshake, and SSE up to its endpoint event', async () => {
  const port = await listenOnLoopback(net.createServer());
  expect(
    (await failToConnect({ transport: 'http', endpoint: `https://127.0.0.1:${port}/`, connectionTimeout: 100 }))
      .failure,
  ).toMatchObject({ code: 'timeout', message: expect.stringContaining('connectionTimeout of 100 ms') });
  const mute = await mockHttp({ GET: (exchange) => exchange.stream() });
  expect(
    (await failToConnect(mute.settings({ transportMode: 'sse', connectionTimeout: 500 }))).failure.message,
  ).toMatch(/within the connectionTimeout of 500 ms/);
  await expect.poll(() => mute.seen.every(({ socket }) => socket.destroyed)).toBe(true);
});
