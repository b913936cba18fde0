// Turns what happens on a connection into masked capture lines. Nothing is written that has not passed through here.
import type {
  EntryHead,
  EntryKind,
  HeaderList,
  HttpHalf,
  Leak,
  Level,
  Report,
  RpcMessage,
  Sighting,
  Timeline,
  WireMessage,
} from '../../shared/entries.ts';
import { clip } from '../../shared/format.ts';
import { isRecord, JsonNode } from '../../shared/json.ts';
import { summarizeMessage, toSummary } from '../../shared/summary.ts';
import type { Masker } from './masker.ts';

/** A longer body has its summary stored in front of it, so that a row never has to read it. */
const LONGEST_UNSUMMARIZED = 8192;
const LONGEST_LABEL = 200;
/** The end of a piece of an over-long line waits for the next piece, in case a secret straddles the cut. */
const HELD_BACK = 16_384;
const LOG_LEVELS = new Map<unknown, Level>([
  ['warning', 'warning'],
  ['error', 'error'],
  ['critical', 'error'],
  ['alert', 'error'],
  ['emergency', 'error'],
]);

export interface LineSink {
  /** The number for the next entry. */
  readonly nextNumber: number;
  /** Milliseconds since the capture began. */
  elapsed(): number;
  append(line: string, kind: EntryKind): void;
}

interface OpenRequest {
  n: number;
  method: unknown;
  via: number | undefined;
}

function levelOf({ method, params, result, error }: RpcMessage, request: OpenRequest | undefined): Level | undefined {
  if (method === 'notifications/message') return isRecord(params) ? LOG_LEVELS.get(params.level) : undefined;
  // Every older server refuses the probe; that is its answer, not a fault.
  if (request?.method === 'server/discover') return undefined;
  return (error ?? undefined) !== undefined || (isRecord(result) && result.isError === true) ? 'error' : undefined;
}

const PLACES = { request: 'a request from the server', notification: 'a notification', response: 'a result' };

export class Recorder implements Timeline {
  private readonly open = { in: new Map<string, OpenRequest>(), out: new Map<string, OpenRequest>() };
  /** What masking met in the entry that is being written. */
  private readonly seen: Sighting[] = [];
  private heldStderr = '';
  private lastMethod = { name: '', field: '' };

  constructor(
    private readonly sink: LineSink,
    private readonly masker: Masker,
    private readonly onLeak?: (leak: Leak) => void,
  ) {}

  // A flood passes through here, so the line is put together by hand rather than by JSON.stringify.
  message({ dir, text, value, via, eventId, note }: WireMessage): number {
    const n = this.sink.nextNumber;
    const { id, method } = value;
    const kind = typeof method !== 'string' ? 'response' : id === undefined ? 'notification' : 'request';
    const request =
      kind === 'response' && note !== 'duplicate' ? this.takeRequest(dir === 'in' ? 'out' : 'in', id, via) : undefined;
    if (kind === 'request') this.open[dir].set(String(id), { n, method, via });
    const level = levelOf(value, request);
    const masked = this.masker.maskJson(text, dir === 'in' ? this.seen : undefined);

    let line = `{"n":${n},"t":${this.sink.elapsed()},"kind":"${kind}","dir":"${dir}"`;
    if (request) line += `,"re":${request.n}`;
    if (level) line += `,"level":"${level}"`;
    if (this.seen.length > 0)
      line += `,"leak":${JSON.stringify(this.takeLeaks(value.error ? 'an error' : PLACES[kind]))}`;
    if (typeof method === 'string') line += this.methodField(method);
    if (method === 'tools/call') line += `,"tool":${this.label(JsonNode.of(text).get('params', 'name')?.string ?? '')}`;
    if (via !== undefined) line += `,"via":${via}`;
    if (masked.length > LONGEST_UNSUMMARIZED)
      line += `,"size":${Buffer.byteLength(text)},"summary":${JSON.stringify(summarizeMessage(JsonNode.of(masked)))}`;
    if (eventId) line += `,"eventId":${this.label(eventId)}`;
    if (note) line += `,"note":"${note}"`;
    // Line breaks in JSON are only white space, but the original is kept beside the one-line copy.
    const broken = masked.includes('\n') || masked.includes('\r');
    this.sink.append(
      broken
        ? `${line},"message":${masked.replace(/[\r\n]/g, ' ')},"raw":${JSON.stringify(masked)}}`
        : `${line},"message":${masked}}`,
      kind,
    );
    return n;
  }

  report(report: Report): number {
    switch (report.kind) {
      case 'stderr': {
        const text = this.joinPieces(report.text, report.continues);
        return this.writeText({ kind: 'stderr', leak: this.takeLeaks('stderr') }, text);
      }
      case 'stdout': {
        const text = this.masker.maskText(report.text, this.seen);
        return this.writeText({ kind: 'stdout', level: 'warning', leak: this.takeLeaks('stray stdout') }, text);
      }
      case 'event': {
        const re = report.ends === undefined ? undefined : this.takeRequest('out', report.ends, undefined)?.n;
        return this.writeText(
          { kind: 'event', re, level: report.level, leak: report.leak, via: report.via },
          this.masker.mask(report.text),
          report.title,
        );
      }
      case 'http':
        return this.writeExchange(
          { kind: 'http', dir: 'out' },
          { method: report.method, url: report.url, headers: report.headers, body: report.body, oauth: report.oauth },
        );
      case 'http-response':
        this.learnCookies(report.headers);
        return this.writeExchange(
          { kind: 'http-response', dir: 'in', re: report.re, level: report.level },
          { status: report.status, headers: report.headers, body: report.body || undefined, oauth: report.oauth },
        );
      case 'secrets':
        this.masker.learn(report.secrets);
        return 0;
    }
  }

  /** The names for the next entry's `leak`. */
  private takeLeaks(where: string): string[] | undefined {
    if (this.seen.length === 0) return undefined;
    const distinct = new Map(this.seen.splice(0).map((sighting) => [JSON.stringify(sighting), sighting]));
    for (const sighting of distinct.values()) this.onLeak?.({ ...sighting, where, entry: this.sink.nextNumber });
    return [...new Set(Array.from(distinct.values(), ({ variable }) => clip(variable, LONGEST_LABEL)))];
  }

  private takeRequest(dir: 'in' | 'out', id: unknown, via: number | undefined): OpenRequest | undefined {
    const requests = this.open[dir];
    // An error without an id belongs to the request that the same POST carried.
    const key =
      (id ?? null) === null
        ? [...requests].find(([, request]) => via !== undefined && request.via === via)?.[0]
        : String(id);
    const request = key === undefined ? undefined : requests.get(key);
    if (key !== undefined) requests.delete(key);
    return request;
  }

  private label(text: string): string {
    return JSON.stringify(clip(this.masker.mask(text), LONGEST_LABEL));
  }

  private methodField(name: string): string {
    if (name !== this.lastMethod.name) this.lastMethod = { name, field: `,"method":${this.label(name)}` };
    return this.lastMethod.field;
  }

  private joinPieces(piece: string, continues: boolean | undefined): string {
    const masked = this.masker.maskText(this.heldStderr + piece, this.seen);
    this.heldStderr = continues ? masked.slice(-HELD_BACK) : '';
    return masked.slice(0, masked.length - this.heldStderr.length);
  }

  private learnCookies(headers: HeaderList): void {
    for (const [name, value] of headers) {
      const [, cookie, secret] = (name === 'set-cookie' && /^([^=]+)="?([^;"]{8,})/.exec(value)) || [];
      if (cookie && secret) this.masker.learn([{ name: `cookie.${cookie}`, value: secret, role: 'quiet' }]);
    }
  }

  private writeText(head: Omit<EntryHead, 'n' | 't'>, text: string, title?: string): number {
    const long =
      text.length > LONGEST_UNSUMMARIZED ? { size: Buffer.byteLength(text), summary: toSummary(text) } : undefined;
    return this.write(head.kind, JSON.stringify({ ...head, ...long, title, text }));
  }

  private writeExchange(head: Omit<EntryHead, 'n' | 't'>, exchange: HttpHalf): number {
    // Handing tokens over is what an OAuth response is for.
    const mayLeak = head.dir === 'in' && !exchange.oauth;
    const masked = this.masker.maskJson(JSON.stringify(exchange), mayLeak ? this.seen : undefined);
    const fields = JSON.stringify({ ...head, leak: this.takeLeaks('an HTTP response') });
    return this.write(head.kind, `${fields.slice(0, -1)},"exchange":${masked}}`);
  }

  private write(kind: EntryKind, fields: string): number {
    const n = this.sink.nextNumber;
    this.sink.append(`{"n":${n},"t":${this.sink.elapsed()},${fields.slice(1)}`, kind);
    return n;
  }
}
