// Turns what happens on a connection into masked capture lines. Nothing is written that has not passed through here.
import {
  type EntryHead,
  type EntryKind,
  HOOKED,
  type HttpHalf,
  type GivenAway,
  type Leak,
  type Level,
  FOLD,
  MALFORMED,
  OBSERVED,
  type Report,
  type RpcMessage,
  type Sighting,
  type Timeline,
  TRACE,
  type WireMessage,
} from '../../shared/entries.ts';
import type { Failure } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import { embedded, stretchesOf } from '../../shared/json-survey.ts';
import { isRecord, JsonNode } from '../../shared/json.ts';
import { summarizeTrace } from '../../shared/stack-trace.ts';
import { atOnce, type Steps } from '../../shared/steps.ts';
import { summarizeMessage, toSummary } from '../../shared/summary.ts';
import { Masker } from '../secrets/masker.ts';
import type { Placeholders } from '../secrets/placeholders.ts';
import { secretsInReply } from '../secrets/reply-secrets.ts';
import { withCookiesMasked, withPlacesMasked } from '../secrets/secret-places.ts';
import { StreamMasker } from '../secrets/stream-masker.ts';
import { maskLongMessage } from './long-message.ts';
import { type OpenRequest, RequestTracker } from './request-tracker.ts';

/** A longer body has its summary stored in front of it, so that a row never has to read it. */
const LONGEST_UNSUMMARIZED = 8192;
const LONGEST_LABEL = 200;
/** The end of a piece of an over-long line waits for the next piece, in case a secret straddles the cut. */
const HELD_BACK = 16_384;
const METHOD_NOT_FOUND = -32601;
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
  /** A long line may come with its index, for whoever reads it next. */
  append(line: string, kind: EntryKind, indexed?: JsonNode): void;
  refusal?(): Failure | undefined;
}

type Head = Pick<EntryHead, 'kind' | 'dir' | 're' | 'under' | 'level' | 'leak'>;

interface LongMessage {
  original: string;
  masked: JsonNode;
  seen: Sighting[];
  /** What the line holds, if the message has line breaks. */
  onOneLine: string | undefined;
}

function kindOf({ method, id }: RpcMessage): keyof typeof PLACES {
  return typeof method !== 'string' ? 'response' : id === undefined ? 'notification' : 'request';
}

const hasLineBreak = (json: string): boolean => json.includes('\n') || json.includes('\r');

/** Line breaks in JSON are only white space, but the original is kept beside the one-line copy. */
function* putOnOneLine(message: JsonNode): Steps<string> {
  let [copy, original] = ['', ''];
  for (const [from, to] of stretchesOf(message, 0, message.text.length)) {
    const piece = message.text.slice(from.at, to.at);
    copy += piece.replace(/[\r\n]/g, ' ');
    original += JSON.stringify(piece).slice(1, -1);
    yield;
  }
  return `${copy},"raw":"${original}"`;
}

function levelOf({ method, params, result, error }: RpcMessage, request: OpenRequest | undefined): Level | undefined {
  if (method === 'notifications/message') return isRecord(params) ? LOG_LEVELS.get(params.level) : undefined;
  // Every older server refuses the probe; that is its answer, not a fault.
  if (request?.method === 'server/discover') return undefined;
  // An App that has nothing to save need not handle its teardown.
  if (request?.method === 'ui/resource-teardown' && isRecord(error) && error.code === METHOD_NOT_FOUND)
    return undefined;
  return (error ?? undefined) !== undefined || (isRecord(result) && result.isError === true) ? 'error' : undefined;
}

/** V8 keeps the text of each number that it converts, and a flood's would pile up in its old generation. */
function digitsOf(n: number): string {
  return n < 10_000 ? String(n) : `${Math.floor(n / 1000)}${String(1000 + (n % 1000)).slice(1)}`;
}

const PLACES = { request: 'a request from the server', notification: 'a notification', response: 'a result' };

export class Recorder implements Timeline {
  private readonly requests = new RequestTracker();
  private readonly appRequests = new RequestTracker();
  /** What masking met in the entry that is being written. */
  private readonly seen: Sighting[] = [];
  private readonly stderr: StreamMasker;
  private readonly stdout: StreamMasker;
  private readonly incoming: StreamMasker;
  /** The same in every entry. */
  private readonly sourceFields: string;
  private prepared: LongMessage | undefined;
  private heldStderr = '';
  private lastTime = { elapsed: -1, field: '' };
  private lastMethod = { name: '', field: '' };

  constructor(
    private readonly sink: LineSink,
    private readonly masker: Masker,
    private readonly onLeak?: (leak: Leak) => void,
    private readonly placeholders?: Placeholders,
    { by, server }: Pick<EntryHead, 'by' | 'server'> = {},
  ) {
    this.sourceFields = by ? `,"by":"${by}"` : '';
    if (server !== undefined) this.sourceFields += `,"server":${this.label(server)}`;
    this.stderr = new StreamMasker(masker);
    this.stdout = new StreamMasker(masker);
    this.incoming = new StreamMasker(masker);
  }

  refusal(): Failure | undefined {
    return this.sink.refusal?.();
  }

  *prepare(message: JsonNode, value: RpcMessage): Steps {
    const { masker, incoming: stream } = this;
    // A masker for an audience goes by members' names too, so it needs the message whole.
    if (masker.constructor !== Masker) return;
    const known = masker.known().length;
    const seen: Sighting[] = [];
    const placeholders = kindOf(value) === 'notification' ? undefined : this.placeholders;
    const masked = yield* maskLongMessage(message, { masker, stream, placeholders }, seen);
    const onOneLine = hasLineBreak(masked.text) ? yield* putOnOneLine(masked) : undefined;
    // A secret that was learned meanwhile has not been looked for, so `message` must then mask it all again.
    if (masker.known().length === known) this.prepared = { original: message.text, masked, seen, onOneLine };
  }

  message(message: WireMessage): number {
    const { dir, text, value, via, eventId, note } = message;
    if (value === MALFORMED)
      return this.writeText({ kind: 'event', dir }, this.masker.mask(text), 'sent as typed', via);
    const n = this.sink.nextNumber;
    const method = typeof value.method === 'string' ? value.method : undefined;
    const kind = kindOf(value);
    const requests = note === 'app' ? this.appRequests : this.requests;
    const request =
      kind === 'response' && note !== 'duplicate' ? requests.end(dir === 'in' ? 'out' : 'in', value, via) : undefined;
    const begun = kind === 'request' ? requests.begin(n, method ?? '', message) : undefined;
    const under = kind === 'notification' ? requests.subjectOf(dir, value) : begun?.under;
    const long = this.prepared?.original === text ? this.prepared : undefined;
    this.prepared = undefined;
    if (long) for (const sighting of long.seen) this.seen.push(sighting);
    const masked = long?.masked.text ?? this.maskMessage(message, kind);
    const leak = this.takeLeaks(value.error ? 'an error' : PLACES[kind], masked, method === 'notifications/message');
    const broken = hasLineBreak(masked);

    let line = this.begin({ kind, dir, re: request?.n, under, level: levelOf(value, request), leak });
    if (method !== undefined) line += this.methodField(note === 'app' ? `app: ${method}` : method);
    if (begun?.tool !== undefined) line += `,"tool":${this.label(begun.tool)}`;
    if (via !== undefined) line += `,"via":${via}`;
    if (broken || masked.length > LONGEST_UNSUMMARIZED) line += `,"size":${Buffer.byteLength(masked)}`;
    if (masked.length > LONGEST_UNSUMMARIZED)
      line += `,"summary":${JSON.stringify(summarizeMessage(JsonNode.of(masked)))}`;
    if (eventId) line += `,"eventId":${this.label(eventId)}`;
    if (note) line += `,"note":"${note}"`;
    const body = broken ? (long?.onOneLine ?? atOnce(putOnOneLine(JsonNode.of(masked)))) : masked;
    const indexed = long && !broken ? embedded(`${line},"message":`, long.masked, '}') : undefined;
    this.sink.append(indexed?.text ?? `${line},"message":${body}}`, kind, indexed);
    return n;
  }

  report(given: Report): number {
    const report = withPlacesMasked(given, this.masker);
    switch (report.kind) {
      case 'stderr':
        if (!report.trace) return this.writeStderr(report.text, report.continues);
        return this.writeTrace(report.text, report.trace);
      case 'stdout':
        return this.writeLines({ kind: 'stdout', level: 'warning' }, this.stdout, report.text, 'stray stdout');
      case 'event': {
        const { ends, during, level, leak, title, via } = report;
        const re = ends === undefined ? report.closesFold : this.requests.end('out', { id: ends })?.n;
        const isObserved = report.observedAt !== undefined;
        const under = this.callBehind(during, report.observedAt ?? report.hookedAt, isObserved);
        if (report.opensFold) return this.writeFold(title, report.text);
        const note = isObserved ? OBSERVED : report.hookedAt === undefined ? undefined : HOOKED;
        if (note) {
          const leaked = report.gaveAway && this.takeGivenAway(report.gaveAway);
          return this.writeObserved({ kind: 'event', under, level, leak: leaked }, note, title, report.text);
        }
        return this.writeText({ kind: 'event', re, under, level, leak }, this.masker.mask(report.text), title, via);
      }
      case 'http':
        return this.writeExchange(
          { kind: 'http', dir: 'out' },
          { method: report.method, url: report.url, headers: report.headers, body: report.body, oauth: report.oauth },
        );
      case 'http-response':
        this.masker.learn(secretsInReply(report.headers));
        return this.writeExchange(
          { kind: 'http-response', dir: 'in', re: report.re, level: report.level },
          { status: report.status, headers: report.headers, body: report.body || undefined, oauth: report.oauth },
        );
      case 'secrets':
        this.masker.learn(report.secrets);
        return 0;
    }
  }

  private maskMessage({ dir, text, value, note }: WireMessage, kind: EntryKind): string {
    const masked =
      dir === 'in'
        ? this.incoming.maskMessage(text, value.params ?? value.result, this.seen)
        : this.masker.maskJson(text);
    if (kind !== 'notification' && note !== 'app') this.placeholders?.note(dir, text, masked);
    return masked;
  }

  /** The names for the next entry's `leak`. */
  private takeLeaks(where: string, text?: string, isLogged = false): string[] | undefined {
    if (this.seen.length === 0) return undefined;
    const leaked = this.seen.splice(0).filter(({ isEcho }) => isLogged || !isEcho);
    if (leaked.length === 0) return undefined;
    const distinct = new Map(leaked.map((sighting) => [JSON.stringify(sighting), sighting]));
    for (const sighting of distinct.values())
      this.onLeak?.({ ...sighting, where, text, isLogged, entry: this.sink.nextNumber });
    return [...new Set(Array.from(distinct.values(), ({ variable }) => clip(variable, LONGEST_LABEL)))];
  }

  private takeGivenAway({ secrets, where }: GivenAway): string[] | undefined {
    this.seen.push(...secrets);
    return this.takeLeaks(this.masker.mask(where));
  }

  private label(text: string): string {
    return JSON.stringify(clip(this.masker.mask(text), LONGEST_LABEL));
  }

  private methodField(name: string): string {
    if (name !== this.lastMethod.name) this.lastMethod = { name, field: `,"method":${this.label(name)}` };
    return this.lastMethod.field;
  }

  private writeStderr(piece: string, continues: boolean | undefined): number {
    const text = this.heldStderr + piece;
    this.heldStderr = '';
    if (!continues) return this.writeLines({ kind: 'stderr' }, this.stderr, text, 'stderr');
    const masked = this.masker.maskText(text, this.seen);
    this.heldStderr = masked.slice(-HELD_BACK);
    return this.writeText(
      { kind: 'stderr', leak: this.takeLeaks('stderr', masked, true) },
      masked.slice(0, -HELD_BACK),
    );
  }

  /** Lines that were read together are masked together, so a secret's first letters are known by the line after. */
  private writeLines(head: Head, stream: StreamMasker, lines: string, where: string): number {
    let entry = 0;
    for (const { text, seen } of stream.maskLines(lines)) {
      for (const sighting of seen) this.seen.push(sighting);
      entry = this.writeText({ kind: head.kind, level: head.level, leak: this.takeLeaks(where, text, true) }, text);
    }
    return entry;
  }

  private writeText(head: Head, text: string, title?: string, via?: number): number {
    const json = JSON.stringify(text);
    let line = this.begin(head);
    if (via !== undefined) line += `,"via":${via}`;
    // Without escapes, the size can be read off the line.
    if (json.length > text.length + 2 || text.length > LONGEST_UNSUMMARIZED)
      line += `,"size":${Buffer.byteLength(text)}`;
    if (text.length > LONGEST_UNSUMMARIZED) line += `,"summary":${JSON.stringify(toSummary(text))}`;
    if (title !== undefined) line += `,"title":${JSON.stringify(title)}`;
    return this.write(head.kind, `${line},"text":${json}}`);
  }

  private writeFold(title: string, text: string): number {
    const fields = `"method":"${FOLD}","title":${this.label(title)},"text":${JSON.stringify(this.masker.mask(text))}`;
    return this.write('event', `${this.begin({ kind: 'event' })},${fields}}`);
  }

  private callBehind(id: unknown, time: number | undefined, isExact?: boolean): number | undefined {
    if (id !== undefined) return this.requests.ours(id);
    return time === undefined ? undefined : this.requests.runningAt(time, isExact);
  }

  private writeTrace(unmasked: string, { during, began }: { during?: unknown; began: number }): number {
    const under = this.callBehind(during, began);
    const lines = this.stderr.maskLines(unmasked);
    // A stack that was recovered for a call is Porthole's doing: the server never printed it.
    if (during === undefined) for (const { seen } of lines) for (const sighting of seen) this.seen.push(sighting);
    const text = lines.map((line) => line.text).join('\n');
    const head: Head = { kind: 'stderr', under, leak: this.takeLeaks('stderr', text, true) };
    return this.writeNoted(head, { note: TRACE, title: 'exception', summary: summarizeTrace(text), text });
  }

  private writeObserved(head: Head, note: string, title: string, unmasked: string): number {
    const text = this.masker.mask(unmasked);
    return this.writeNoted(head, { note, title, summary: text.split('\n', 1).join(), text });
  }

  private writeNoted(
    head: Head,
    { note, title, summary, text }: Record<'note' | 'title' | 'summary' | 'text', string>,
  ): number {
    const fields = `"size":${Buffer.byteLength(text)},"summary":${JSON.stringify(toSummary(summary))},"note":"${note}","title":${this.label(title)}`;
    return this.write(head.kind, `${this.begin(head)},${fields},"text":${JSON.stringify(text)}}`);
  }

  private writeExchange(head: Head, exchange: HttpHalf): number {
    // Handing tokens over is what an OAuth response is for.
    const headers = withCookiesMasked(exchange.headers, this.masker);
    const mayLeak = head.dir === 'in' && !exchange.oauth;
    const masked = this.masker.maskJson(JSON.stringify({ ...exchange, headers }), mayLeak ? this.seen : undefined);
    const line = this.begin({ ...head, leak: this.takeLeaks('an HTTP response', masked) });
    return this.write(head.kind, `${line},"exchange":${masked}}`);
  }

  // A flood passes through here, so the line is put together by hand rather than by JSON.stringify.
  private begin({ kind, dir, re, under, level, leak }: Head): string {
    const elapsed = this.sink.elapsed();
    if (elapsed !== this.lastTime.elapsed) this.lastTime = { elapsed, field: `,"t":${elapsed},"kind":"` };
    let line = `{"n":${digitsOf(this.sink.nextNumber)}${this.lastTime.field}${kind}`;
    line += dir === 'in' ? '","dir":"in"' : dir === 'out' ? '","dir":"out"' : '"';
    if (re !== undefined) line += `,"re":${re}`;
    if (under !== undefined) line += `,"under":${under}`;
    if (level) line += `,"level":"${level}"`;
    if (leak) line += `,"leak":${JSON.stringify(leak)}`;
    return line + this.sourceFields;
  }

  private write(kind: EntryKind, line: string): number {
    const n = this.sink.nextNumber;
    this.sink.append(line, kind);
    return n;
  }
}
