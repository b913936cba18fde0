// One HTTP request: read whole and observed, then answered by the stand-in or by the real host.
import type { ServerResponse } from 'node:http';
import type { Http2ServerResponse } from 'node:http2';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../../shared/failure.ts';
import { formatSize } from '../../../shared/format.ts';
import { withPort } from '../../base/host-rules.ts';
import type { NetworkPolicy, ObservationOf } from '../../../shared/observations.ts';
import { codingsIn } from '../../base/content-codings.ts';
import { unpack, type Unpacked } from './decoding.ts';
import type { LinkedFiles } from './linked-files.ts';
import { type Destination, linkedPassage, type Passage, passageFor } from './passage.ts';
import { asObservation, headerOf, type Incoming, pairsOf, readHead, type RequestHead } from './request-head.ts';
import { Swapper } from './secret-swap.ts';
import type { Upstream } from './upstream.ts';
import { LIMITS, type Watch } from './watch.ts';

export interface Services {
  watch: Watch;
  policy: NetworkPolicy;
  linked: LinkedFiles;
  /** Loaded when something first may leave. */
  upstream: () => Promise<Upstream>;
}

type Outgoing = ServerResponse | Http2ServerResponse;
type Fate = Partial<Pick<ObservationOf<'request'>, 'passed' | 'status' | 'failure' | 'swapped'>>;

/** The codes of errors that come before a request is written. */
const NOTHING_LEFT = /^(ECONNREFUSED|ENOTFOUND|EAI_|E\w+UNREACH|options)|CERT|SIGNATURE|CONNECT_TIMEOUT|INVALID_ARG/;

export class Exchange {
  private readonly head: RequestHead;
  private readonly chunks: Buffer[] = [];
  private size = 0;
  private held = 0;

  constructor(
    private readonly request: Incoming,
    private readonly response: Outgoing,
    to: Destination,
    private readonly services: Services,
  ) {
    this.head = readHead(request, to);
  }

  async run(): Promise<void> {
    const { watch, policy, linked } = this.services;
    try {
      const ending = await this.receive();
      const sent = Buffer.concat(this.chunks.splice(0));
      const unpacked = await watch.during(this.unpack(sent));
      if (ending === 'cut off') return this.observe(unpacked, {});
      if (ending === 'too large') return this.standIn(unpacked, 413, 'The request is too large for the sandbox.');
      const asked = { ...this.head, isPlainFetch: sent.length === 0 };
      const passage =
        passageFor(policy, asked.to, asked) ?? (await watch.during(linkedPassage(linked, asked.to, asked)));
      if (passage) return await this.pass(sent, unpacked, passage);
      if (!policy.refusesOthers) return this.standIn(unpacked, 200);
      const { host, port } = this.head.to;
      this.standIn(unpacked, 403, `Porthole's sandbox does not allow requests to ${withPort(host, port)}.`);
    } finally {
      watch.held -= this.held;
    }
  }

  private hold(bytes: number): void {
    this.held += bytes;
    this.services.watch.held += bytes;
  }

  private receive(): Promise<'whole' | 'cut off' | 'too large'> {
    const { watch } = this.services;
    let told = -1;
    const withdraw = watch.onSettle(() => {
      if (told === this.size) return;
      told = this.size;
      void watch.during(this.unpack(Buffer.concat(this.chunks)).then((soFar) => this.observe(soFar, {})));
    });
    return new Promise<'whole' | 'cut off' | 'too large'>((resolve) => {
      const take = (chunk: Buffer): void => {
        this.chunks.push(chunk);
        this.hold(chunk.length);
        if ((this.size += chunk.length) <= LIMITS.body && watch.held <= LIMITS.bodiesAtOnce) return;
        watch.gap(
          `The server sent more than ${formatSize(LIMITS.body)} in one request, or ${formatSize(LIMITS.bodiesAtOnce)} at one time. The rest was not read.`,
        );
        this.request.off('data', take);
        resolve('too large');
      };
      this.request.on('data', take);
      this.request.on('aborted', () => resolve('cut off')).on('error', () => resolve('cut off'));
      this.request.on('end', () => resolve('whole'));
    }).finally(withdraw);
  }

  private unpack(sent: Buffer): Promise<Unpacked> {
    const declared = ['transfer-encoding', 'content-encoding'].map((name) => headerOf(this.head.headers, name));
    return unpack(sent, declared.flatMap(codingsIn), this.services.watch);
  }

  private observe({ bytes, undone }: Unpacked, fate: Fate): void {
    const seen = asObservation(this.head);
    const chunking = /chunked/i.test(headerOf(seen.headers, 'transfer-encoding')) ? ['chunking'] : [];
    this.services.watch.observe({
      ...seen,
      headers: [...seen.headers, ...pairsOf(this.request.rawTrailers)],
      body: bytes.toString(),
      undone: [...seen.undone, ...chunking, ...undone],
      ...fate,
    });
  }

  /** Clients retry neither 200 nor 403, and most expect JSON. */
  private standIn(body: Unpacked, status: number, message?: string): void {
    this.observe(body, { status });
    this.answer(status, message);
  }

  private answer(status: number, message?: string): void {
    const isGrpc = headerOf(this.head.headers, 'content-type').startsWith('application/grpc');
    // gRPC's 7 is "permission denied", which its clients do not retry.
    const headers = isGrpc
      ? { 'content-type': 'application/grpc', 'grpc-status': 7 }
      : { 'content-type': 'application/json' };
    const response = this.response as ServerResponse;
    response.statusCode = isGrpc ? 200 : status;
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    response.end(isGrpc ? '' : JSON.stringify({ error: message, message }));
  }

  private async pass(sent: Buffer, unpacked: Unpacked, passage: Passage): Promise<void> {
    const { watch } = this.services;
    const response = this.response as ServerResponse;
    const swapper = new Swapper(passage.swaps);
    const abandoned = new AbortController();
    response.on('close', () => abandoned.abort());
    const upstream = await watch.during(this.services.upstream());
    // It is told with its status, unless someone asks before there is one.
    let isTold = false;
    const tell = (fate: Fate): void => {
      const swapped = fate.passed && swapper.used.size > 0 ? [...swapper.used] : undefined;
      if (!isTold) this.observe(unpacked, { ...fate, swapped });
      isTold = true;
      withdraw();
    };
    const withdraw = watch.onSettle(() => tell({ passed: true }));
    try {
      const reply = await upstream.send(this.head, { sent, unpacked }, passage, swapper, abandoned.signal);
      tell({ passed: true, status: reply.status });
      this.hold(-this.held);
      reply.body.push(...this.services.linked.note(passage.origin + this.head.path, reply));
      for (const [name, value] of reply.headers) response.appendHeader(name, value);
      response.writeHead(reply.status);
      if (this.request.httpVersionMajor !== 1) return await pipeline([...reply.body, response]);
      response.flushHeaders();
      // A client that stops writing in mid-reply has hung up, which a silent stream would never find out.
      const { socket } = this.request;
      const hangUp = (): void => abandoned.abort();
      socket.once('end', hangUp);
      await pipeline([...reply.body, response]).finally(() => socket.off('end', hangUp));
    } catch (error) {
      const { code } = error as { code?: unknown };
      const failure = upstream.scrub(messageOf(error) || String(code));
      tell({ passed: !NOTHING_LEFT.test(String(code)), failure });
      if (response.headersSent || abandoned.signal.aborted) response.destroy();
      else this.answer(502, `Porthole's sandbox got no reply from ${passage.origin}: ${failure}`);
    }
  }
}
