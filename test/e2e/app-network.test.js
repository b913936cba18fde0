import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect, createServer as createTcpServer } from 'node:net';
import { createHash } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { commandOf, scripted } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** Answers a request with its body, and accepts WebSockets. */
function site() {
  return createServer((incoming, response) =>
    incoming.pipe(response.writeHead(200, { 'access-control-allow-origin': '*' })),
  ).on('upgrade', ({ headers }, socket) => {
    const key = `${headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
    const accept = createHash('sha1').update(key).digest('base64');
    const upgrade = 'HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: websocket';
    socket.on('error', () => {}).write(`${upgrade}\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`);
  });
}

/** The user's proxy. It notes what it is asked for, and leads all of it to one port. */
function proxyTo(port, asked) {
  return createServer((incoming, response) => {
    asked.push(`${incoming.method} ${incoming.url}`);
    const onward = request({ host: '127.0.0.1', port, method: incoming.method }, (answer) =>
      answer.pipe(response.writeHead(200, answer.headers)),
    );
    incoming.pipe(onward);
  }).on('connect', ({ url }, client) => {
    asked.push(`CONNECT ${url}`);
    client.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(client);
  });
}

const serverOfView = (connectDomains) =>
  scripted(
    ({ reply, text, greeting }, csp) => ({
      initialize: ({ id }) => reply(id, { ...greeting, capabilities: { tools: {}, resources: {} } }),
      'tools/list': ({ id }) =>
        reply(id, {
          tools: [{ name: 'show', inputSchema: { type: 'object' }, _meta: { ui: { resourceUri: 'ui://page' } } }],
        }),
      'tools/call': ({ id }) => reply(id, text('shown')),
      'resources/read': ({ id, params: { uri } }) =>
        reply(id, {
          contents: [{ uri, mimeType: 'text/html;profile=mcp-app', text: '<p>ready</p>', _meta: { ui: { csp } } }],
        }),
    }),
    { connectDomains },
  );

test("a view's WebRTC reaches no relay, while its declared sites work directly and through the user's proxy", async () => {
  const [reached, asked] = [new Set(), []];
  const udp = createSocket('udp4').on('message', () => reached.add('UDP'));
  await once(udp.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void udp.close());
  const tcpPort = await listening(createTcpServer((socket) => reached.add('TCP') && socket.destroy()));
  const [direct, proxied] = [await listening(site()), await listening(site())];
  const proxyPort = await listening(proxyTo(proxied, asked));
  const places = [`127.0.0.1:${direct}`, `proxied.localhost:${proxied}`];
  const declared = places.flatMap((place) => [`http://${place}`, `ws://${place}`]);
  const ui = await openApp(['open', ...commandOf(serverOfView(declared))], {
    switches: [`--proxy-server=127.0.0.1:${proxyPort}`, '--proxy-bypass-list=<-loopback>;127.0.0.1'],
  });
  await ui.run('show');
  const page = ui.page.frameLocator('iframe[title="MCP App"]').locator('p');
  await expectSoon(page).toHaveText('ready');

  const answers = await page.evaluate(
    (_, hosts) =>
      Promise.all(
        hosts.flatMap((host) => [
          fetch(`http://${host}/a?b`, { method: 'POST', body: 'echo' }).then((response) => response.text()),
          new Promise((resolve) => {
            for (const type of ['open', 'error'])
              new WebSocket(`ws://${host}`).addEventListener(type, () => resolve(type));
          }),
        ]),
      ),
    places,
  );
  expect(answers).toEqual(['echo', 'open', 'echo', 'open']);

  const relays = [
    `turn:127.0.0.1:${tcpPort}?transport=tcp`,
    `turns:127.0.0.1:${tcpPort}`,
    `turn:relay.localhost:${tcpPort}?transport=tcp`,
    `turn:127.0.0.1:${udp.address().port}`,
    `stun:127.0.0.1:${udp.address().port}`,
  ];
  await page.evaluate(async (_, urls) => {
    const nested = document.body.appendChild(document.createElement('iframe')).contentWindow;
    const peer = new nested.RTCPeerConnection({ iceServers: [{ urls, username: 'made', credential: 'up' }] });
    peer.createDataChannel('out');
    const gathered = new Promise((resolve) => {
      peer.addEventListener('icegatheringstatechange', () => peer.iceGatheringState === 'complete' && resolve());
    });
    await peer.setLocalDescription();
    await gathered;
  }, relays);
  expect([[...reached], [...new Set(asked)].toSorted()]).toEqual([
    [],
    [`CONNECT ${places[1]}`, `POST http://${places[1]}/a?b`],
  ]);
});
