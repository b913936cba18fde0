// Turns what an HTTP tap sees into capture entries.
import type { Transform } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { createParser } from 'eventsource-parser';
import {
  headerIn,
  type HeaderList,
  type Level,
  noteEvent,
  type Report,
  type Timeline,
  warn,
} from '../../shared/entries.ts';
import { atOnce } from '../../shared/steps.ts';
import { clip, formatSize } from '../../shared/format.ts';
import type { Masker } from '../secrets/masker.ts';
import { findByValue, findSecrets } from '../secrets/secret-rules.ts';
import { secretsOfProfile } from '../storage/profile-texts.ts';
import { newProfile } from '../storage/profile-store.ts';
import { recordMessages } from '../transports/http/event-reader.ts';
import { parseMessages } from '../transports/transport.ts';
import { utf8Check } from '../transports/utf8-check.ts';
import type { TapCapture } from './tap-capture.ts';
import { type Seat, TapSessions } from './tap-sessions.ts';

const MOST_REMEMBERED = 1000;
const LONGEST_ERROR = 65_536;
const DECODERS = new Map<string | undefined, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

interface BodyObserver {
  bytes: (chunk: Buffer) => void;
  end: () => void;
}

export interface ExchangeRecord {
  response(status: number, headers: HeaderList): BodyObserver;
  cut(why: string, level?: Level): void;
}

interface Carrier extends Seat {
  /** The entry of the HTTP request. */
  via: number;
  announced: (endpoint: string) => Timeline;
}

const UNOBSERVED: BodyObserver = { bytes() {}, end() {} };
const lowerCased = (headers: HeaderList): HeaderList => headers.map(([name, value]) => [name.toLowerCase(), value]);

export class HttpRecord {
  private sessions: TapSessions | undefined;
  private readonly judged = new Set<string>();

  /** Without a capture it records nothing. */
  constructor(
    private readonly capture: TapCapture | undefined,
    private readonly masker: Masker,
    private readonly limit: number,
  ) {}

  mask(text: string): string {
    return this.masker.mask(text);
  }

  /** For what a header command reports. Only its secrets are kept. */
  report(report: Report): number {
    if (report.kind === 'secrets') this.masker.learn(report.secrets);
    return 0;
  }

  refused(reason: string): void {
    const { capture } = this;
    capture?.record(() => warn(capture.timeline, 'request refused', reason));
  }

  request(method: string, url: string, given: HeaderList, body: Buffer): ExchangeRecord {
    const { capture } = this;
    const recorded = capture?.record((): ExchangeRecord => {
      const headers = lowerCased(given);
      this.learnFrom(url, headers);
      const messages = parseMessages(body.toString());
      const sessions = (this.sessions ??= new TapSessions(() => capture.newTimeline()));
      const seat = sessions.seat(
        url,
        headers,
        messages.map(({ value }) => value),
      );
      const { timeline } = seat;
      // Anything else may be a step of an OAuth flow, whose codes no rule recognizes.
      const other = messages.length === 0 && body.length > 0 ? `(${formatSize(body.length)}, not MCP)` : undefined;
      const via = timeline.report({ kind: 'http', method, url, headers, body: other });
      if (messages.length > 0) utf8Check(timeline, via, 'host')(body);
      for (const { text, value, batched } of messages)
        timeline.message({ dir: 'out', text, value, via, note: batched ? 'batched' : undefined });
      const carrier: Carrier = { ...seat, via, announced: (endpoint) => sessions.announced(endpoint, url) };
      return {
        response: (status, replied) =>
          capture.record(() => this.response(capture, carrier, status, lowerCased(replied))) ?? UNOBSERVED,
        cut(why, level) {
          seat.leave();
          capture.record(() => noteEvent(timeline, 'request ended', why, { level, via }));
        },
      };
    });
    return recorded ?? { response: () => UNOBSERVED, cut() {} };
  }

  /** The host's credentials are known only from what it sends. Most of that repeats, and is judged once. */
  private learnFrom(endpoint: string, headers: HeaderList): void {
    if (this.judged.size > MOST_REMEMBERED) this.judged.clear();
    const isNew = (text: string): boolean => this.judged.size < this.judged.add(text).size;
    const additionalHeaders = headers.flatMap(([name, value]) =>
      isNew(`${name}: ${value}`) && findSecrets(name, value).length > 0 ? [{ name, value }] : [],
    );
    if (isNew(endpoint) || additionalHeaders.length > 0)
      this.masker.learn(secretsOfProfile(newProfile({ transport: 'http', endpoint, additionalHeaders })));
  }

  private response(capture: TapCapture, carrier: Carrier, status: number, headers: HeaderList): BodyObserver {
    const { via } = carrier;
    let { timeline } = carrier;
    const head = (body?: string): number =>
      timeline.report({
        kind: 'http-response',
        re: via,
        status,
        headers,
        body,
        level: status >= 400 ? 'error' : undefined,
      });
    const learn = (text: string): void =>
      this.masker.learn(findByValue(text).map(({ value }) => ({ name: 'response', value, role: 'quiet' })));
    learn(headerIn(headers, 'location') ?? '');
    const failed = status >= 400;
    if (!failed) head();
    const events =
      !failed && headerIn(headers, 'content-type')?.startsWith('text/event-stream')
        ? createParser({
            maxBufferSize: this.limit,
            onEvent({ event, id, data }) {
              if (event !== 'endpoint') return void atOnce(recordMessages(timeline, data, { via, eventId: id }, event));
              learn(data);
              timeline = carrier.announced(data);
              noteEvent(timeline, 'endpoint', data, { via });
            },
          })
        : undefined;
    const decoder = new StringDecoder();
    // Other bodies, such as an icon or an error page, need not be UTF-8.
    const isJson = /^application\/json/i.test(headerIn(headers, 'content-type') ?? '');
    const check = events || isJson ? utf8Check(timeline, via) : undefined;
    let whole = '';
    const plain: BodyObserver = {
      bytes: (chunk) =>
        capture.record(() => {
          check?.(chunk);
          if (events) events.feed(decoder.write(chunk));
          else if (whole.length <= this.limit) whole += decoder.write(chunk);
        }),
      end: () =>
        capture.record(() => {
          carrier.leave();
          const isMcp = parseMessages(whole).length > 0;
          if (failed && !isMcp) learn(whole.slice(0, 2 * LONGEST_ERROR));
          if (failed) head(isMcp ? undefined : clip(this.mask(whole), LONGEST_ERROR));
          if (isMcp) atOnce(recordMessages(timeline, whole, { via }));
          else if (!failed && whole !== '')
            noteEvent(timeline, 'other body', `${formatSize(whole.length)}, not MCP`, { via });
        }),
    };
    const unpacker = DECODERS.get(headerIn(headers, 'content-encoding'))?.();
    unpacker
      ?.on('data', plain.bytes)
      .on('close', plain.end)
      .on('error', () => {});
    return unpacker ? { bytes: (chunk) => void unpacker.write(chunk), end: () => void unpacker.end() } : plain;
  }
}
