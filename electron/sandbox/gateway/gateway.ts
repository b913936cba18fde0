// All that a confined server can reach. It answers for every name, reads what it is sent, and lets through only what
// the policy allows. It listens on nothing itself: it is handed sockets.
import type { Socket as DatagramSocket } from 'node:dgram';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import type { NetworkPolicy, Observation } from '../../../shared/observations.ts';
import { isOwnMachine, parseHost } from '../../base/host-rules.ts';
import type { Machine } from '../../environment/machine.ts';
import { Authority } from './authority.ts';
import { dialogueFor } from './dialogues.ts';
import type { Services } from './exchange.ts';
import { serveHttp1, serveHttp2 } from './http-servers.ts';
import { LentStream } from './lent-stream.ts';
import { Names } from './names.ts';
import { LinkedFiles } from './linked-files.ts';
import type { Destination } from './passage.ts';
import { readRaw } from './raw.ts';
import { type Protocol, sniff } from './sniffing.ts';
import type { Upstream } from './upstream.ts';
import { LIMITS, now, Watch } from './watch.ts';

const DNS_PORT = 53;
const PROXY: Destination = { host: 'proxy', port: 80 };
/** Tunnels and TLS, one inside the other. */
const MOST_LAYERS = 4;
const REFUSED = "The client hung up during or after the TLS handshake. It may not trust the sandbox's certificate.";
const STOPPED = 'The server was being stopped, and had not got past the TLS handshake.';

/** Tells of one attempt to connect, once it is known whether it can be read. */
type TellContact = (unread?: string) => void;

export class Gateway {
  /** PEM. The key never leaves memory. */
  readonly authority: string;
  private readonly signer = new Authority();
  private readonly watch: Watch;
  private readonly names: Names;
  private readonly services: Services;
  private readonly sockets = new Set<Socket>();
  /** What the policy calls the user's own machine, so that it is reported as it was named. */
  private readonly ownName: string | undefined;
  private upstream: Promise<Upstream> | undefined;
  private isClosed = false;
  private whyNoRequest = REFUSED;

  private constructor(policy: NetworkPolicy, machine: Machine, observe: (seen: Observation) => void) {
    this.authority = this.signer.certificate;
    this.watch = new Watch(observe);
    this.names = new Names(this.watch);
    const named = [...policy.secretHosts.map(({ host }) => host), ...policy.allowHosts];
    this.ownName = named
      .flatMap((host) => parseHost(host)?.hostname ?? [])
      .find(isOwnMachine)
      ?.replace(/[[\]]/g, '');
    const upstream = (): Promise<Upstream> =>
      (this.upstream ??= import('./upstream.ts').then(({ Upstream }) => new Upstream(policy, machine)));
    this.services = { watch: this.watch, policy, linked: new LinkedFiles(policy), upstream };
  }

  static create(policy: NetworkPolicy, machine: Machine, observe: (seen: Observation) => void): Promise<Gateway> {
    return Promise.resolve(new Gateway(policy, machine, observe));
  }

  /** Gives each name an address of its own in 127.0.0.0/8. The socket stays the caller's to close. */
  serveDns(socket: DatagramSocket): void {
    socket.on('error', () => this.watch.gap('Lookups could not be read for a while.'));
    socket.on('message', (query, from) => {
      const answer = this.names.answer(query);
      if (answer && from.port > 0) socket.send(answer, from.port, from.address, () => {});
    });
  }

  nameOf(address: string): string | undefined {
    return /^((::ffff:)?127\.0\.0\.1|::1)$/.test(address) ? this.ownName : this.names.nameOf(address);
  }

  /** A connection that was meant for `to`. It is observed here, as a `connection`. */
  accept(socket: Socket, to: { address: string; port: number }): void {
    if (!this.admit(socket)) return;
    if (to.port === DNS_PORT) return this.serveDnsOverTcp(socket);
    this.contact(socket, { host: this.nameOf(to.address) ?? to.address.replace(/^::ffff:/, ''), port: to.port }, 0);
  }

  /** A connection from a client that was told to use a proxy: absolute-form requests and CONNECT. */
  acceptProxied(socket: Socket): void {
    if (this.admit(socket)) this.read(socket, PROXY, () => {}, 0);
  }

  /** Resolves once what has arrived has been observed. */
  settle(): Promise<void> {
    return this.watch.settle();
  }

  /** From here on, a client that hangs up tells nothing of what it trusts. */
  expectEnd(): void {
    this.whyNoRequest = STOPPED;
  }

  async close(): Promise<void> {
    await this.settle();
    this.isClosed = true;
    for (const socket of this.sockets) socket.destroy();
    await this.settle();
    await (await this.upstream)?.close();
  }

  private admit(socket: Socket): boolean {
    this.watch.stir();
    socket.on('error', () => {});
    if (this.sockets.size === LIMITS.sockets)
      this.watch.gap(`The server had more than ${LIMITS.sockets} connections open. The rest were refused unread.`);
    if (this.isClosed || this.sockets.size === LIMITS.sockets) {
      socket.destroy();
      return false;
    }
    this.sockets.add(socket);
    socket.allowHalfOpen = true;
    socket.setNoDelay().on('close', () => this.sockets.delete(socket));
    return true;
  }

  private contact(stream: Duplex, to: Destination, layers: number): void {
    const seen = { kind: 'connection', at: now(), host: to.host, port: to.port, protocol: 'tcp' } as const;
    let isTold = false;
    const tell: TellContact = (unread) => {
      // A refusal that comes after the attempt was told is told as well.
      if (!isTold || (unread && !this.isClosed)) this.watch.observe(unread ? { ...seen, unread } : seen);
      isTold = true;
      withdraw();
    };
    const withdraw = this.watch.onSettle(() => tell());
    this.read(stream, to, tell, layers);
  }

  private read(stream: Duplex, to: Destination, tell: TellContact, layers: number): void {
    const dialogue = dialogueFor(to.port, to.isTls);
    const serve = (protocol: Protocol | undefined): void => {
      this.watch.stir();
      if (protocol === 'tls' && layers < MOST_LAYERS) return this.undoTls(stream, to, tell, layers + 1);
      if (layers >= MOST_LAYERS) tell('It has too many layers of tunnels and TLS.');
      else tell(!protocol && to.isTls ? this.whyNoRequest : undefined);
      if (!protocol) return;
      if (protocol === 'other' || layers >= MOST_LAYERS) readRaw(stream, to, dialogue, this.watch);
      else if (protocol === 'http2') serveHttp2(stream, to, this.services);
      else serveHttp1(stream, to, this.services, (inner, target) => this.contact(inner, target, layers + 1));
    };
    if (!dialogue.greeting) return sniff(stream, serve);
    stream.write(dialogue.greeting, 'latin1');
    serve('other');
  }

  private undoTls(stream: Duplex, to: Destination, tell: TellContact, layers: number): void {
    let serverName: string | undefined;
    const secure = new TLSSocket(new LentStream(stream, this.watch), {
      isServer: true,
      secureContext: this.signer.contextFor(to.host),
      SNICallback: (name, done) => {
        serverName = name;
        // A name in the handshake can carry a secret as well as one that is looked up.
        if (name.toLowerCase() !== to.host.toLowerCase()) this.watch.observe({ kind: 'lookup', at: now(), name });
        done(null, this.signer.contextFor(name));
      },
      ALPNCallback: ({ protocols }) => ['http/1.1', 'h2'].find((known) => protocols.includes(known)) ?? protocols[0],
    });
    const refused = (): void => {
      secure.off('end', refused).off('close', refused).destroy();
      tell(this.whyNoRequest);
    };
    secure
      .on('error', () => secure.destroy())
      .once('end', refused)
      .once('close', refused);
    secure.once('secure', () => {
      secure.off('end', refused).off('close', refused);
      this.read(secure, { ...to, isTls: true, serverName }, tell, layers);
    });
  }

  private serveDnsOverTcp(socket: Socket): void {
    let waiting = Buffer.alloc(0);
    socket.on('data', (chunk: Buffer) => {
      waiting = Buffer.concat([waiting, chunk]);
      for (let end; waiting.length >= 2 && waiting.length >= (end = 2 + waiting.readUInt16BE());) {
        const answer = this.names.answer(waiting.subarray(2, end), true);
        if (answer && !socket.writableNeedDrain) socket.write(answer);
        waiting = waiting.subarray(end);
      }
    });
    socket.on('end', () => socket.end()).resume();
    // What is left over is no query, and is observed as it is.
    socket.on('close', () => waiting.length > 0 && this.names.answer(waiting));
  }
}
