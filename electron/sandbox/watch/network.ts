// Opens each port that a server tries, for the gateway to answer, and names the attempts that nothing answered.
import { Socket as UdpSocket } from 'node:dgram';
import type { Server, Socket } from 'node:net';
import type { NetworkPolicy, Observation } from '../../../shared/observations.ts';
import { pipesRead } from '../../base/waiting.ts';
import type { Port } from '../bubblewrap/messages.ts';
import type { Supervisor } from '../bubblewrap/supervisor.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { isRuntimeSocket } from './noise.ts';
import { bytesOf, type Call, stringsIn } from './strace.ts';

/** Open on every address from the start: the web, mail, SSH, FTP and databases. */
const USUAL_PORTS = [80, 443, 21, 22, 25, 465, 587, 1433, 3306, 5432, 6379, 27017];
const DNS_PORT = 53;
const MOST_PORTS = 500;
/** Where a server's own processes meet. */
const OWN_ADDRESSES = new Set(['127.0.0.1', '::1', '0.0.0.0', '::']);
/** The listeners that take a connection to those, as the kernel's tables write them. */
const OWN_IN_TABLE = { ipv4: '0+|(0+FFFF0000)?0100007F', ipv6: '0{32}|0{24}01000000' };
const LISTENING = '0A';

export type Actor = Pick<Observation, 'at' | 'pid' | 'program' | 'byLauncher'>;

interface Attempt extends Port {
  actor: Actor;
  /** Its `connect`, for as long as that may still get through. */
  call?: Call;
}

const keyOf = ({ protocol, address, port }: Port): string => `${protocol} ${address} ${port}`;
/** A port of the server's own loopback is given back after a mere probe, since it may want to listen there later. */
const isLent = ({ protocol, address }: Port): boolean => protocol === 'tcp' && address === '127.0.0.1';

function destinationIn(text: string, protocol: Port['protocol']): Port | undefined {
  const [, port, hex] = /sin6?_port=htons\((\d+)\)[^"]*"([\\x\da-f]*)"/.exec(text) ?? [];
  if (hex === undefined) return undefined;
  return { protocol, address: String(bytesOf(hex)).replace(/^::ffff:(?=\d+\.)/, ''), port: Number(port) };
}

const protocolOf = (call: Call): Port['protocol'] => (/^\d+<(MP)?TCP/.test(call.arguments) ? 'tcp' : 'udp');

/** With those of the allowed hosts and the registries, since some may be on the machine's own loopback. */
export function firstPorts({ allowHosts, registries = [] }: NetworkPolicy): number[] {
  const hosts = [...allowHosts, ...registries.map(({ url }) => new URL(url).host)];
  return [...new Set([...USUAL_PORTS, ...hosts.flatMap((host) => Number(/:(\d+)$/.exec(host)?.[1]) || [])])];
}

export class NetworkWatch {
  private readonly ports = new Map<string, Promise<void>>();
  private readonly sockets: (Server | UdpSocket)[] = [];
  private unanswered: Attempt[] = [];
  /** The last UDP port that was connected to before it was open. strace does not show what is then written to it. */
  private unopened: Attempt | undefined;
  /** The dropped datagrams that strace showed, or that have been reported. */
  private knownDrops = 0;
  /** Ports of 127.0.0.1 at which one of the server's processes may be about to listen. */
  private readonly awaited = new Set<number>();
  /** Each process and port of 127.0.0.1 that it tried. */
  private readonly triedOverIpv4 = new Set<string>();
  /** Who last tried each host and port. */
  private readonly actors = new Map<string, Actor>();

  constructor(
    private readonly supervisor: Supervisor,
    private readonly gateway: Gateway,
    private readonly observe: (seen: Observation) => void,
  ) {}

  async openFirst(ports: number[]): Promise<void> {
    this.open({ protocol: 'udp', address: '127.0.0.1', port: DNS_PORT });
    for (const port of ports) this.open({ protocol: 'tcp', address: '0.0.0.0', port });
    await Promise.all(this.ports.values());
  }

  /** The gateway sees what was sent, and strace who sent it. */
  withActor(seen: Observation): Observation {
    const key = seen.kind === 'lookup' ? 'lookup' : 'port' in seen ? `${seen.host.toLowerCase()} ${seen.port}` : '';
    return { ...this.actors.get(key), ...seen };
  }

  connecting(call: Call, actor: Actor, mayAwaitChild: boolean): void {
    const to = destinationIn(call.arguments, protocolOf(call));
    // The C library connects to port 0 to sort addresses, which sends nothing.
    if (!to || to.port === 0) return;
    if (isLent(to)) this.triedOverIpv4.add(`${actor.pid} ${to.port}`);
    if (mayAwaitChild && isLent(to)) this.awaited.add(to.port);
    this.attempt(to, actor, call);
    if (to.protocol === 'tcp' && OWN_ADDRESSES.has(to.address) && !this.isOpen(to))
      this.supervisor.send({ kind: 'release', port: to.port });
  }

  connected(call: Call, result: string, actor: Actor): void {
    const attempt = this.unanswered.find((candidate) => candidate.call === call);
    const isRefused = attempt && OWN_ADDRESSES.has(attempt.address) && !this.isOpen(attempt);
    if (attempt && (isRefused || !result.includes('EINPROGRESS'))) attempt.call = undefined;
    if (call.arguments.includes('sun_path=') && result.startsWith('-1')) this.noteUnixSocket(call.arguments, actor);
  }

  /** Only what is sent with an address matters here. The rest went through `connect`. */
  sent(call: Call, result: string, actor: Actor): void {
    for (const message of call.arguments.split('msg_hdr=')) {
      if (message.includes('sun_path=') && result.startsWith('-1')) this.noteUnixSocket(message, actor);
      const to = destinationIn(message, protocolOf(call));
      if (!to || this.isGatewayDns(to, actor) || this.isOwn(to) || this.ports.has(keyOf(to))) continue;
      const payload = Array.from(message.matchAll(/(?:>, |iov_base=)"([\\x\da-f]*)"/g), ([, hex = '']) => bytesOf(hex));
      this.knownDrops++;
      this.noteContact(to, actor);
      this.noteBytes(to, Buffer.concat(payload), actor);
    }
  }

  /** Also names each attempt that never reached the gateway. One that is still being made waits, unless `isLast`. */
  async settle(isLast: boolean): Promise<void> {
    const over = new Set(this.unanswered.filter(({ call }) => isLast || !call));
    const drops = this.unopened ? this.supervisor.droppedDatagrams() : 0;
    await Promise.all(this.ports.values());
    await pipesRead();
    await this.gateway.settle();
    if (this.unopened && drops > this.knownDrops) {
      this.knownDrops = drops;
      this.noteContact(this.unopened, this.unopened.actor, 'nothing listened for its datagram');
    }
    for (const attempt of this.unanswered)
      if (over.has(attempt) && !this.isFallback(attempt)) this.noteContact(attempt, attempt.actor, 'nothing answered');
    this.unanswered = this.unanswered.filter((attempt) => !over.has(attempt));
  }

  close(): void {
    for (const socket of this.sockets.splice(0)) socket.close();
  }

  private attempt(to: Port, actor: Actor, call: Call): void {
    if (this.isGatewayDns(to, actor)) return;
    const isOpen = this.isOpen(to);
    if (!isOpen && this.isOwn(to)) return;
    this.actors.set(to.port === DNS_PORT ? 'lookup' : `${this.hostOf(to).toLowerCase()} ${to.port}`, actor);
    if (to.protocol === 'udp' && !isOpen) this.unopened = { ...to, actor };
    if (to.protocol === 'udp') this.noteContact(to, actor);
    else this.unanswered.push({ ...to, actor, call });
    if (!isOpen && (!OWN_ADDRESSES.has(to.address) || (isLent(to) && !this.awaited.has(to.port)))) this.open(to);
  }

  /** A client tries both of localhost's addresses if one refuses or is slow. The other attempt speaks for both. */
  private isFallback({ address, port, actor }: Attempt): boolean {
    return address === '::1' && this.triedOverIpv4.has(`${actor.pid} ${port}`);
  }

  private isOpen(to: Port): boolean {
    return (
      this.ports.has(keyOf(to)) || (!to.address.includes(':') && this.ports.has(keyOf({ ...to, address: '0.0.0.0' })))
    );
  }

  private isGatewayDns({ protocol, address, port }: Port, actor: Actor): boolean {
    const isDns = protocol === 'udp' && address === '127.0.0.1' && port === DNS_PORT;
    if (isDns) this.actors.set('lookup', actor);
    return isDns;
  }

  private isOwn({ protocol, address, port }: Port): boolean {
    if (!OWN_ADDRESSES.has(address)) return false;
    const hex = port.toString(16).toUpperCase().padStart(4, '0');
    const state = protocol === 'tcp' ? LISTENING : '';
    const listener = OWN_IN_TABLE[address.includes(':') ? 'ipv6' : 'ipv4'];
    return new RegExp(`^ *\\d+: (${listener}):${hex} \\S+ ${state}`, 'm').test(this.supervisor.socketTable(protocol));
  }

  private open(port: Port): void {
    if (this.ports.size >= MOST_PORTS) {
      const reason = `More than ${MOST_PORTS} ports were tried. The rest are named, but were not read.`;
      return this.observe({ kind: 'gap', watcher: 'network', reason, at: Date.now() });
    }
    const opening = this.supervisor.open(port).then((socket) => socket && this.serve(socket, port));
    this.ports.set(keyOf(port), opening);
  }

  private serve(socket: Server | UdpSocket, port: Port): void {
    this.sockets.push(socket);
    socket.on('error', ({ message }: Error) =>
      this.observe({ kind: 'gap', watcher: 'network', reason: `Port ${port.port} failed: ${message}`, at: Date.now() }),
    );
    if (isLent(port))
      socket.once('connection', (client: Socket) =>
        client.once('close', () => {
          if (client.bytesRead > 0) return;
          socket.close();
          this.ports.delete(keyOf(port));
        }),
      );
    if (!(socket instanceof UdpSocket)) socket.on('connection', (client: Socket) => this.accept(client, port.port));
    else if (port.port === DNS_PORT) this.gateway.serveDns(socket);
    else socket.on('message', (bytes) => this.noteBytes(port, bytes, { at: Date.now() }));
  }

  private accept(client: Socket, port: number): void {
    const address = client.localAddress ?? '';
    const index = this.unanswered.findIndex((attempt) => attempt.address === address && attempt.port === port);
    if (index !== -1) this.unanswered.splice(index, 1);
    this.gateway.accept(client, { address, port });
  }

  private hostOf({ address }: Port): string {
    return this.gateway.nameOf(address) ?? address;
  }

  private noteContact(to: Port, actor: Actor, unread?: string): void {
    this.observe({ ...actor, kind: 'connection', host: this.hostOf(to), port: to.port, protocol: to.protocol, unread });
  }

  private noteBytes(to: Port, bytes: Buffer, actor: Actor): void {
    const host = this.hostOf(to);
    this.observe(this.withActor({ ...actor, kind: 'bytes', host, port: to.port, text: String(bytes), passed: false }));
  }

  /** One that it could reach is its own. */
  private noteUnixSocket(text: string, actor: Actor): void {
    const address = text.slice(text.indexOf('sun_path=') + 'sun_path='.length);
    const host = (address.startsWith('@') ? '@' : '') + (stringsIn(address)[0] ?? '');
    if (isRuntimeSocket(host)) return;
    this.observe({ ...actor, kind: 'connection', host, port: 0, protocol: 'unix', unread: 'nothing answered' });
  }
}
