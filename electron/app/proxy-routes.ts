// Connects to a place by the routes that the user's proxy settings give for it.
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectSecurely } from 'node:tls';

/** An HTTP proxy takes a plain request as it is, and everything else through a tunnel. */
type Purpose = 'request' | 'tunnel';

interface Connected {
  socket: Socket;
  /** Whether an HTTP proxy reads what is written, rather than the place itself. */
  toProxy: boolean;
}

const portOf = ({ port, protocol }: URL): number => Number(port || (['https:', 'wss:'].includes(protocol) ? 443 : 80));
const addressOf = (url: URL): { host: string; port: number } => ({
  host: url.hostname.replace(/^\[|\]$/g, ''),
  port: portOf(url),
});

/** Its host and port, as CONNECT names them. */
export function placeOf(url: URL): string {
  return `${url.hostname}:${portOf(url)}`;
}

async function open(url: URL, secure = false): Promise<Socket> {
  const address = addressOf(url);
  const servername = isIP(address.host) ? undefined : address.host;
  const socket = secure ? connectSecurely({ ...address, servername }) : connect(address);
  await once(socket, secure ? 'secureConnect' : 'connect');
  return socket.setNoDelay();
}

async function tunnelThrough(proxy: Socket, path: string): Promise<Socket> {
  const asking = request({ createConnection: () => proxy, method: 'CONNECT', path, headers: { host: path } }).end();
  const [{ statusCode }, socket, head] = (await once(asking, 'connect')) as [IncomingMessage, Socket, Buffer];
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`The proxy answered ${statusCode}`);
  }
  socket.unshift(head);
  return socket;
}

async function connectBy(route: string, url: URL, purpose: Purpose): Promise<Connected> {
  const [kind = '', place] = route.trim().split(' ');
  if (kind === 'DIRECT') return { socket: await open(url), toProxy: false };
  const proxy = new URL(`${kind === 'HTTPS' ? 'https' : 'http'}://${place}`);
  if (kind.startsWith('SOCKS')) {
    const { SocksClient } = await import('socks');
    const { socket } = await SocksClient.createConnection({
      command: 'connect',
      proxy: { ...addressOf(proxy), type: kind === 'SOCKS5' ? 5 : 4 },
      destination: addressOf(url),
    });
    return { socket, toProxy: false };
  }
  const socket = await open(proxy, kind === 'HTTPS');
  if (purpose === 'request') return { socket, toProxy: true };
  return { socket: await tunnelThrough(socket, placeOf(url)), toProxy: false };
}

/** `routes` is a list such as `PROXY proxy.example:3128; DIRECT`. The first that works is taken. */
export async function connectFor(url: URL, routes: string, purpose: Purpose): Promise<Connected> {
  for (const route of routes.split(';')) {
    const connected = await connectBy(route, url, purpose).catch(() => undefined);
    if (connected) return connected;
  }
  throw new Error(`${placeOf(url)} could not be reached`);
}
