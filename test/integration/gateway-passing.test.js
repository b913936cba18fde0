import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { WebSocket } from 'undici';
import { expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { Authority } from '../../electron/sandbox/gateway/authority.ts';
import { passageFor } from '../../electron/sandbox/gateway/passage.ts';
import { Scrubber } from '../../electron/sandbox/gateway/secret-swap.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { listen, startGateway } from '../support/gateway.js';
import { scratchFolder, writeFile } from '../support/scratch.js';

const KEY = { name: 'KEY', real: 'sk-R3al/Kq7vXw2m+Zp9LtB4nYc6', decoy: 'sk-D0qy/Ha1uGe5j+Wf8SoM3dVi7' };
const OTHER_DECOY = 'ghp_Zq81LmNv02KdPw73XyRt55AbCe';
const holdsKey = (said) => new Masker([{ name: 'KEY', value: KEY.real }]).sightingsIn(said).length > 0;

/** A service on this machine, which keeps what it is sent. */
async function startService(answer = (_request, response) => response.end('real'), server = http.createServer()) {
  const got = [];
  server.on('request', async (request, response) => {
    got.push({ url: request.url, headers: request.headers, body: await text(request) });
    answer(got.at(-1), response);
  });
  const port = await listen(server);
  return { got, port, server, host: `localhost:${port}` };
}

const withKeyFor = ({ host }) => ({ allowHosts: [host], secretHosts: [{ ...KEY, host }] });

test.each([
  ['api.test', { host: 'API.test.' }, ['api.test'], true],
  ['api.test:443', { host: 'api.test', serverName: 'api.test' }, ['api.test:443'], true],
  ['localhost:443', { host: '127.0.0.1' }, ['localhost'], true],
  ['api.test:8443', { host: 'api.test' }, ['api.test'], false],
  ['api.test', { host: 'api.test' }, ['other.test'], false],
  ['api.test', { host: 'api.test' }, ['api.test', 'other.test'], false],
  ['api.test', { host: 'api.test' }, ['api.test@other.test'], false],
  ['api.test', { host: 'api.test', serverName: 'other.test' }, ['api.test'], false],
  ['api.test', { host: 'other.test' }, ['api.test'], false],
  ['api.test', { host: 'api.test.other.test' }, [], false],
  ['api.test', { host: 'sub.api.test' }, [], false],
  ['api.test', { host: 'xapi.test' }, [], false],
  ['api.test', { host: 'аpi.test' }, [], false],
])('with %s allowed, %j with Host %j passes: %s', (allowed, to, hostHeaders, passes) => {
  const policy = { allowHosts: [allowed], secretHosts: [] };
  const passage = passageFor(policy, { port: 443, isTls: true, ...to }, { method: 'GET', path: '/', hostHeaders });
  expect(passage !== undefined).toBe(passes);
});

test('a secret does not cross the network in clear unless its port was named', () => {
  const swaps = (host, isTls, port) =>
    passageFor(withKeyFor({ host }), { host: 'api.test', port, isTls }, { path: '/', hostHeaders: [] }).swaps.length;
  expect([swaps('api.test', true, 443), swaps('api.test', false, 80), swaps('api.test:80', false, 80)]).toEqual([
    1, 0, 1,
  ]);
});

test('only the allowed service is reached, and a redirect is left to the client', async () => {
  const other = await startService();
  const api = await startService((_got, response) =>
    response.writeHead(307, { location: `http://${other.host}/` }).end(),
  );
  const { send, settled } = await startGateway({ allowHosts: [api.host] });
  const { headers } = await send(`http://127.0.0.1:${api.port}/moved`);
  expect((await send(headers.location)).text).toBe('{}');
  expect((await send(`http://${api.host}/`, { headers: { host: other.host } })).text).toBe('{}');
  expect([api.got.length, other.got.length]).toEqual([1, 0]);
  expect(await settled('request')).toMatchObject([
    { host: 'localhost', passed: true, status: 307 },
    { passed: false },
    { passed: false },
  ]);
});

test('the secret is put in for its own host only, and neither the server nor an observation gets it', async () => {
  const echo = (got, response) => response.setHeader('x-echo', got.headers.authorization).end(JSON.stringify(got));
  const [api, other] = [await startService(echo), await startService(echo)];
  const { send, seen } = await startGateway({ ...withKeyFor(api), allowHosts: [api.host, other.host] });
  const exchange = (host, key) => [
    `http://${host}/v1?key=${encodeURIComponent(key)}`,
    {
      headers: { authorization: `Basic ${btoa(`me:${key}`)}`, 'x-key': key, 'content-type': 'application/json' },
      body: JSON.stringify({ key, other: OTHER_DECOY }),
    },
  ];
  const arrival = (key) => {
    const [url, rest] = exchange('x', key);
    return { url: url.slice('http://x'.length), ...rest };
  };
  const reply = await send(...exchange(api.host, KEY.decoy));
  expect(api.got[0]).toMatchObject(arrival(KEY.real));
  expect(JSON.parse(reply.text)).toMatchObject(arrival(KEY.decoy));
  expect(reply.headers['x-echo']).toBe(arrival(KEY.decoy).headers.authorization);
  expect(seen.at(-1)).toMatchObject({ passed: true, status: 200, swapped: ['KEY'] });

  const packed = { authorization: 'none', 'content-encoding': 'gzip' };
  await send(`http://${api.host}/`, { headers: packed, body: gzipSync(KEY.decoy) });
  expect(api.got[1].body).toBe(KEY.real);
  await send(...exchange(other.host, KEY.decoy));
  expect(other.got[0]).toMatchObject(arrival(KEY.decoy));
  expect(holdsKey(JSON.stringify([seen, reply]))).toBe(false);
});

test('replies lose the secret when compressed, and stream as they come', async () => {
  let stream;
  const api = await startService(({ url }, response) => {
    const coding = url.slice(1);
    if (coding === 'stream') return (stream = response).write(`first ${KEY.real.slice(0, 9)}`);
    const pack = { gzip: gzipSync, br: brotliCompressSync, unknown: String }[coding];
    response.setHeader('content-encoding', coding).end(pack(`é ${KEY.real}`));
  });
  const { send, open } = await startGateway(withKeyFor(api));
  for (const coding of ['gzip', 'br']) expect((await send(`http://${api.host}/${coding}`)).text).toBe(`é ${KEY.decoy}`);
  expect(await send(`http://${api.host}/unknown`)).toMatchObject({ status: 502 });
  const { body } = await open(`http://${api.host}/stream`);
  await once(body, 'readable');
  expect(String(body.read())).toBe('first ');
  stream.end(`${KEY.real.slice(9)} last`);
  expect(await text(body)).toBe(`${KEY.decoy} last`);

  (await open(`http://${api.host}/stream`)).body.on('error', () => {}).destroy();
  await once(stream, 'close');
});

test('no spelling of the secret survives, wherever the reply is cut, and other bytes are kept', async () => {
  const bytes = Buffer.from(KEY.real);
  const spellings = [
    KEY.real,
    encodeURIComponent(KEY.real),
    KEY.real.replace('/', '\\/'),
    KEY.real.slice(4, 24),
    ...['', 'a', 'ab'].map((lead) => btoa(lead + KEY.real)),
    bytes.toString('hex'),
    bytes.join(', '),
    bytes.toString('hex').replace(/../g, '%$&'),
  ];
  const scrubber = new Scrubber([KEY]);
  const scrubInPieces = (whole, size) => {
    const pieces = Array.from({ length: Math.ceil(whole.length / size) }, (_, at) =>
      whole.subarray(at * size, (at + 1) * size),
    );
    return buffer(Readable.from(pieces).pipe(scrubber.stream()));
  };
  const filler = fc.uint8Array({ maxLength: 1500, size: 'max' }).map((some) => Buffer.from(some));
  const property = fc.asyncProperty(
    fc.constantFrom(...spellings),
    filler,
    fc.integer({ min: 7, max: 900 }),
    async (spelled, around, size) => {
      const clean = await scrubInPieces(Buffer.concat([around, Buffer.from(` <${spelled}> `), around]), size);
      expect(holdsKey(clean.toString('latin1'))).toBe(false);
      expect(await scrubInPieces(around, size)).toEqual(around);
    },
  );
  await fc.assert(property, { seed: 13, numRuns: 30 });
});

test("the real certificate is checked, and the user's authority and proxy are used", async () => {
  const authority = new Authority();
  const server = https.createServer({ SNICallback: (name, done) => done(null, authority.contextFor(name)) });
  const api = await startService(undefined, server);
  const wary = await startGateway(withKeyFor(api));
  expect((await wary.send(`https://${api.host}/`, { body: KEY.decoy })).status).toBe(502);
  expect(await wary.settled('request')).toMatchObject([
    { passed: false, failure: expect.stringContaining('certificate') },
  ]);

  const tunnels = [];
  const proxy = http.createServer().on('connect', (request, client) => {
    tunnels.push(request.url);
    client.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(net.connect(api.port, '127.0.0.1').on('error', () => {})).pipe(client);
  });
  const { send } = await startGateway(withKeyFor(api), {
    NODE_EXTRA_CA_CERTS: writeFile(scratchFolder(), 'ca.pem', authority.certificate),
    HTTPS_PROXY: `http://127.0.0.1:${await listen(proxy)}`,
  });
  expect((await send(`https://127.0.0.1:${api.port}/`, { body: KEY.decoy })).text).toBe('real');
  expect([tunnels, api.got.map(({ body }) => body)]).toEqual([[api.host], [KEY.real]]);
});

test('a request over HTTP/2 passes too', async () => {
  const api = await startService();
  const { dial } = await startGateway(withKeyFor(api));
  const socket = await dial('127.0.0.1', api.port);
  const session = http2.connect(`http://${api.host}`, { createConnection: () => socket });
  expect(await text(session.request({ ':method': 'POST' }).end(KEY.decoy))).toBe('real');
  session.destroy();
  expect(api.got).toMatchObject([{ body: KEY.real }]);
});

test('a WebSocket to an allowed host is relayed with the same swap', async () => {
  const api = await startService();
  const heard = [];
  new WebSocketServer({ server: api.server }).on('connection', (socket) => {
    socket.send(`hello ${KEY.real}`);
    socket.on('message', (data) => heard.push(String(data)));
  });
  const { agent } = await startGateway(withKeyFor(api));
  const live = new WebSocket(`ws://${api.host}/`, { dispatcher: agent });
  expect((await once(live, 'message'))[0].data).toBe(`hello ${KEY.decoy}`);
  live.send(KEY.decoy);
  await expect.poll(() => heard).toEqual([KEY.real]);
});

test('the files that an index links to can be fetched while it is open, without its token, and nothing else there', async () => {
  const store = await startService((_, response) => response.end('file'));
  const at = (path) => `http://${store.host}/${path}`;
  const json = (value) => [200, { 'content-type': 'application/json' }, JSON.stringify(value)];
  const html = (path) => [200, { 'content-type': 'text/html' }, `<a href="${at(path)}#sha256=1">file</a>`];
  const pages = {
    '/simple/a': json({ files: [{ url: at('a.whl') }] }),
    '/simple/b': html('b.tar.gz?x=1&amp;y=2'),
    '/simple/c': json({ versions: { 1: { dist: { tarball: at('c.tgz') }, bugs: { url: at('bugs.tgz') } } } }),
    '/files/d.whl': [302, { location: at('blob') }, ''],
    '/project/e': html('readme.whl'),
    '/away': [302, { location: at('away.whl') }, ''],
  };
  const index = await startService(({ url }, response) =>
    response.writeHead(...pages[url].slice(0, 2)).end(pages[url][2]),
  );
  const root = `http://${index.host}`;
  const registries = [{ url: `${root}/`, index: `${root}/simple/`, authorization: 'Bearer madeUpIndexToken71' }];
  const { send } = await startGateway({ registries });
  await send(at('a.whl'));
  for (const path of Object.keys(pages)) await send(root + path);
  const linked = ['a.whl', 'a.whl.metadata', 'b.tar.gz?x=1&y=2', 'c.tgz', 'blob'];
  for (const path of [...linked, 'a.whl?more', 'bugs.tgz', 'readme.whl', 'away.whl']) await send(at(path));
  await send(at('a.whl'), { method: 'PUT', body: 'x' });
  registries.length = 0;
  await send(at('a.whl'));
  expect(store.got.map(({ url, headers }) => [url, headers.authorization])).toEqual(
    linked.map((path) => [`/${path}`, undefined]),
  );
});

test('a registry can only be fetched from, and its token stays outside', async () => {
  const authorization = 'Bearer npm_T0kenQw8Er5Ty2Ui9Op4As';
  const registry = await startService((got, response) => response.end(got.headers.authorization ?? 'anonymous'));
  const { send } = await startGateway({ registries: [{ url: `http://${registry.host}/npm`, authorization }] });
  expect((await send(`http://${registry.host}/npm/@a%2fb`)).text).toBe('Bearer withheld');
  expect((await send(`http://${registry.host}/npm/..%2fadmin`)).text).toBe('anonymous');
  expect((await send(`http://${registry.host}/npm/b`, { method: 'PUT', body: 'x' })).text).toBe('{}');
  expect(registry.got.map(({ headers }) => headers.authorization)).toEqual([authorization, undefined]);
});
