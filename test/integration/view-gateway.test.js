import { once } from 'node:events';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { ViewGateway } from '../../electron/app/view-gateway.ts';

async function serve(onSocket) {
  const server = createServer((socket) => onSocket(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

const echo = (name) => (socket) => socket.once('data', (bytes) => socket.end(`${name} ${bytes}`));

async function socks5(socket) {
  await once(socket, 'data');
  socket.write(Buffer.from([5, 0]));
  await once(socket, 'data');
  socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
  echo('socks')(socket);
}

/** What comes back through a tunnel to `place`. */
async function through(gateway, place) {
  const asking = request(`http://${gateway}`, { method: 'CONNECT', path: place, agent: false }).end();
  const [, socket] = await once(asking, 'connect').catch(() => []);
  if (!socket) return 'refused';
  socket.write('hello');
  return (await socket.toArray()).join('');
}

test('the gateway takes the first route that works, and only to a place that a page has asked for', async () => {
  const [site, socks] = [await serve(echo('site')), await serve(socks5)];
  const refusing = await serve((socket) => socket.once('data', () => socket.end('HTTP/1.1 403 No\r\n\r\n')));
  let routes = 'DIRECT';
  const gateway = new ViewGateway(async () => routes);
  const address = await gateway.listen();
  const outcomes = [await through(address, site)];
  gateway.admit(`https://${site}/page`);
  for (routes of [`SOCKS5 ${socks}`, `PROXY ${refusing}`, `PROXY ${refusing};DIRECT`, 'DIRECT'])
    outcomes.push(await through(address, site));
  gateway.forgetAll();
  outcomes.push(await through(address, site));
  expect(outcomes).toEqual(['refused', 'socks hello', 'refused', 'site hello', 'site hello', 'refused']);
});
