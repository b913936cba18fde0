// A gateway with loopback sockets in front of it, as a sandbox would hand them over.
import { once } from 'node:events';
import net from 'node:net';
import { Agent, buildConnector } from 'undici';
import { onTestFinished } from 'vitest';
import { Gateway } from '../../electron/sandbox/gateway/gateway.ts';

export async function listen(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

export async function startGateway(policy = {}, variables = {}) {
  const seen = [];
  const machine = { platform: process.platform, variables, cwd: process.cwd() };
  const gateway = await Gateway.create({ allowHosts: [], secretHosts: [], ...policy }, machine, (one) =>
    seen.push(one),
  );
  onTestFinished(() => gateway.close());
  /** A port whose connections the gateway takes to be meant for `address` and `port`. */
  const doorTo = (address, port) => listen(net.createServer((socket) => gateway.accept(socket, { address, port })));
  const dial = async (address, port) => {
    const socket = net.connect(await doorTo(address, port), '127.0.0.1').on('error', () => {});
    await once(socket, 'connect');
    return socket;
  };
  const secure = buildConnector({ ca: gateway.authority });
  const agent = new Agent({
    async connect(options, done) {
      const isTls = options.protocol === 'https:';
      const socket = await dial(options.hostname, Number(options.port || (isTls ? 443 : 80)));
      if (isTls) secure({ ...options, httpSocket: socket }, done);
      else done(null, socket);
    },
  });
  onTestFinished(() => agent.destroy());
  const open = (url, options) => {
    const { origin, pathname, search } = new URL(url);
    return agent.request({ origin, path: pathname + search, method: options?.body ? 'POST' : 'GET', ...options });
  };
  return {
    gateway,
    seen,
    agent,
    dial,
    doorTo,
    open,
    async send(url, options) {
      const { statusCode, headers, body } = await open(url, options);
      return { status: statusCode, headers, text: await body.text() };
    },
    async settled(kind) {
      await gateway.settle();
      return seen.filter((one) => one.kind === kind);
    },
  };
}
