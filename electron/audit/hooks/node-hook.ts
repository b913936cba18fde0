// Preloaded into Node processes through NODE_OPTIONS. It only records; trace.ts draws the conclusions.
import { pbkdf2Sync, randomBytes } from 'node:crypto';
import { subscribe } from 'node:diagnostics_channel';
import dgram from 'node:dgram';
import dns from 'node:dns';
import { appendFileSync, existsSync, openSync, truncateSync } from 'node:fs';
import http2 from 'node:http2';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  INTACT_FILE,
  MOST_OUTBOUND_BYTES,
  OUTBOUND_FILE,
  MOST_READS_AT_ONCE,
  READ_WINDOW,
  TRACE_FILE,
  TRACE_KEY,
  type TraceRecord,
} from './records.ts';

type AnyFunction = (this: never, ...args: never[]) => unknown;

const environment = process.env;
const key = environment[TRACE_KEY] ?? '';
const fd = openSync(join(__dirname, TRACE_FILE), 'a');
const recent = new Map<string, number>();
let windowStart = 0;
let outboundBytes = 0;

function write(record: TraceRecord): void {
  try {
    appendFileSync(fd, `${JSON.stringify(record)}\n`);
  } catch {
    quietly(() => truncateSync(join(__dirname, INTACT_FILE)));
  }
}

/** Watching must never be what breaks the server. */
function quietly(work: () => void): void {
  try {
    work();
  } catch {
    // The record is lost, which "no read seen" allows for.
  }
}

function callSites(): NodeJS.CallSite[] {
  const settings = Object.getOwnPropertyDescriptors(Error);
  Object.assign(Error, { prepareStackTrace: (_: Error, sites: NodeJS.CallSite[]) => sites, stackTraceLimit: 24 });
  const sites = new Error('trace').stack as unknown as NodeJS.CallSite[];
  Object.assign(Error, {
    prepareStackTrace: settings.prepareStackTrace?.value,
    stackTraceLimit: settings.stackTraceLimit?.value,
  });
  return sites.filter((site) => site.getFileName() && site.getFileName() !== __filename);
}

function noteRead(name: string | symbol, kind: 'get' | 'probe'): void {
  // Promises and serializers ask every object for these.
  if (typeof name !== 'string' || name in Object.prototype || name === 'then' || name === 'toJSON') return;
  if (performance.now() - windowStart > READ_WINDOW) {
    recent.clear();
    windowStart = performance.now();
  }
  const count = (recent.get(kind + name) ?? 0) + 1;
  recent.set(kind + name, count);
  if (count > MOST_READS_AT_ONCE) return;
  quietly(() => {
    const sites = callSites();
    const site = sites.find((candidate) => !candidate.getFileName()?.startsWith('node:'));
    const file = site?.getFileName() ?? '';
    const place = {
      file: file.startsWith('file:') ? fileURLToPath(file) : file,
      line: site?.getLineNumber() ?? 0,
      column: site?.getColumnNumber() ?? 0,
    };
    write({ kind, pid: process.pid, name, present: name in environment, runtime: site !== sites[0], ...place });
  });
}

function noteOutbound(to: string | undefined, data: unknown, encoding?: unknown): void {
  if (to === undefined || outboundBytes > MOST_OUTBOUND_BYTES) return;
  const bytes =
    typeof data === 'string'
      ? Buffer.from(data, Buffer.isEncoding(String(encoding)) ? (encoding as BufferEncoding) : 'utf8')
      : data;
  if (!(bytes instanceof Uint8Array) || bytes.length === 0) return;
  if ((outboundBytes += bytes.length) > MOST_OUTBOUND_BYTES) return write({ kind: 'overflow', pid: process.pid });
  const salt = randomBytes(8).toString('hex');
  const sealed = pbkdf2Sync(key, salt, 1, bytes.length, 'sha256').map((pad, index) => pad ^ (bytes[index] ?? 0));
  write({ kind: 'send', pid: process.pid, to, salt, data: Buffer.from(sealed).toString('base64') });
}

function observe<Owner extends object>(
  owner: Owner,
  method: string,
  look: (self: Owner, args: unknown[], result: unknown) => void,
): void {
  const original = Reflect.get(owner, method) as AnyFunction;
  // A proxy keeps what util.promisify and other libraries hang on the function.
  const watched = new Proxy(original, {
    apply(target, self: Owner, args: unknown[]) {
      // Node empties some arguments as it uses them.
      const given = args.map((arg) =>
        Array.isArray(arg) ? arg.map((item: unknown) => (item?.constructor === Object ? { ...item } : item)) : arg,
      );
      const result: unknown = Reflect.apply(target, self, args);
      quietly(() => look(self, given, result));
      return result;
    },
  });
  Reflect.set(owner, method, watched);
}

function watchEnvironment(): void {
  const watched = new Proxy(environment, {
    get(target, name) {
      noteRead(name, 'get');
      return Reflect.get(target, name);
    },
    has(target, name) {
      noteRead(name, 'probe');
      return name in target;
    },
    getOwnPropertyDescriptor(target, name) {
      noteRead(name, 'probe');
      return Reflect.getOwnPropertyDescriptor(target, name);
    },
    set: (target, name, value) => Reflect.set(target, name, value),
  });
  process.env = watched;
  // A proxy cannot be cloned, though the real environment can.
  const clone = globalThis.structuredClone;
  globalThis.structuredClone = (value, options) => clone(value === watched ? { ...value } : value, options);
}

// A TLS socket is a Socket too, and what is written to it is not yet encrypted.
function watchSockets(): void {
  const dialled = new WeakMap<Socket, string>();
  const destination = (socket: Socket & { servername?: string }): string | undefined =>
    dialled.get(socket) ??
    (socket.remoteAddress && `${socket.servername || socket.remoteAddress}:${socket.remotePort}`);
  observe(Socket.prototype, 'connect', (socket, args) => {
    const [first, second] = args.flat();
    const options = (
      typeof first === 'object'
        ? first
        : Number(first)
          ? { port: first, host: typeof second === 'string' && second }
          : { path: first }
    ) as { host?: string; port?: number; path?: string };
    dialled.set(socket, options.path || `${options.host || 'localhost'}:${options.port}`);
  });
  observe(Socket.prototype, '_write', (socket, [chunk, encoding]) =>
    noteOutbound(destination(socket), chunk, encoding),
  );
  observe(Socket.prototype, '_writev', (socket, [chunks]) => {
    for (const { chunk, encoding } of chunks as { chunk: unknown; encoding: string }[])
      noteOutbound(destination(socket), chunk, encoding);
  });
  observe(dgram.Socket.prototype, 'send', (_, [data, ...rest]) => {
    const to = `${rest.find((arg) => typeof arg === 'string') ?? 'localhost'}:${rest.findLast((arg) => typeof arg === 'number') ?? ''}`;
    for (const piece of [data].flat()) noteOutbound(to, piece);
  });
}

function hostAndPort(address: unknown): string {
  const { hostname, port, protocol } = new URL(String(address));
  return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
}

function watchProtocols(): void {
  // HTTP/2 writes from native code, past the socket's own methods.
  observe(http2, 'connect', (_, [authority], session) =>
    observe(session as object, 'request', (_session, [headers], stream) => {
      noteOutbound(hostAndPort(authority), JSON.stringify(headers));
      for (const method of ['write', 'end'])
        observe(stream as object, method, (_stream, [chunk, encoding]) =>
          noteOutbound(hostAndPort(authority), chunk, encoding),
        );
    }),
  );
  // fetch writes nothing until it has connected, but its address and headers are known before.
  subscribe('undici:request:create', (message) => {
    const { origin, path, headers } = (message as { request: Record<string, unknown> }).request;
    quietly(() => noteOutbound(hostAndPort(origin), JSON.stringify([path, headers])));
  });
  for (const resolver of [dns, dns.promises]) {
    for (const method of Object.keys(resolver).filter((name) => /^(lookup$|resolve)/.test(name)))
      observe(resolver, method, (_, [name]) => noteOutbound('a DNS lookup', name));
  }
}

write({
  kind: 'start',
  pid: process.pid,
  parent: process.ppid,
  runtime: `Node ${process.versions.node}`,
  script: process.argv[1] ?? '',
});
if (existsSync(join(__dirname, OUTBOUND_FILE))) {
  quietly(watchSockets);
  quietly(watchProtocols);
}
watchEnvironment();
