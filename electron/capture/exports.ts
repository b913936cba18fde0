// A capture, or the part that passes a filter, as a capture of its own or as HAR.
import { randomUUID } from 'node:crypto';
import { realpath, rm, writeFile } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import packageJson from '../../package.json' with { type: 'json' };
import { BODY_KEY, type HeaderList } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import { isRecord, JsonNode, tryParseJson } from '../../shared/json.ts';
import { summarizeMessage, toSummary } from '../../shared/summary.ts';
import type { ExportFormat } from '../../shared/traffic.ts';
import { moveFile } from '../base/whole-files.ts';
import { mayHoldCredential } from '../secrets/likely-credentials.ts';
import type { Masker } from '../secrets/masker.ts';
import type { OutboundMasker } from '../secrets/outbound-masker.ts';
import { PrintedLines } from '../secrets/printed-lines.ts';
import type { Capture } from './capture.ts';
import type { FilteredView } from './filtered-view.ts';
import { contentAt, damagedEntry, eventIdAt, exchangeAt } from '../../shared/capture/rows.ts';
import { cannotWrite } from '../base/write-failure.ts';

/** The members before an entry's body that hold a server's or a user's text. */
const HEAD_TEXT = /(?<="(?:server|method|tool|title|eventId)": ?)"[^"\\]*(?:\\.[^"\\]*){0,2000}"/g;
const LEAKS = /(?<="leak": ?)\[(?:"[^"\\]*(?:\\.[^"\\]*){0,2000}",? ?)*\]/;
const FIRST_KEY = /^\{ ?"[^"]*"/;
const SUMMARY = /(?<="summary": ?)"[^"\\]*(?:\\.[^"\\]*){0,2000}"/;
const BATCH = 2 ** 18;

export type ExportedRows = Pick<FilteredView, 'capture' | 'entries'>;

/** The view's entries with what makes them whole: the ending of a request, and the HTTP exchanges that carried them. */
export function wholeEntries(view: ExportedRows): number[] {
  const { index } = view.capture;
  const wanted = new Uint8Array(index.count);
  const want = (position: number | undefined): void => {
    if (position === undefined) return;
    wanted[position] = 1;
    wanted[Math.max(position, index.partner(position) ?? 0)] = 1;
  };
  for (const position of view.entries()) {
    want(position);
    want(index.carriers.get(position));
  }
  const positions: number[] = [];
  for (let position = 0; position < wanted.length; position++) if (wanted[position]) positions.push(position);
  return positions;
}

/** The members from the body on, as an object. The numbers before it are never searched for secrets. */
function split(line: string): { head: string; body: string } | undefined {
  const at = line.search(BODY_KEY);
  const body = `{${line.slice(at + 1)}`;
  return at === -1 || tryParseJson(body) === undefined ? undefined : { head: line.slice(0, at), body };
}

/** The stored one may end in the middle of a credential, where no rule would see it. */
function summaryOf(body: string): string {
  const entry = JsonNode.of(body);
  const message = entry.get('message');
  return JSON.stringify(message ? summarizeMessage(message) : toSummary(entry.get('text')?.string ?? ''));
}

/** `isCleared` if `study` has found nothing in this very line. */
export function maskEntry(line: string, masker: Masker | OutboundMasker, isCleared = false): string {
  const parts = split(line);
  if (!parts) return masker.mask(line);
  const masked = isCleared && 'maskCleared' in masker ? masker.maskCleared(parts.body) : masker.maskJson(parts.body);
  // Its first key says what the body is, even where that is a word to hide.
  const body = masked.replace(FIRST_KEY, FIRST_KEY.exec(parts.body)?.[0] ?? '');
  const maskValue = (json: string): string => (tryParseJson(json) === undefined ? json : masker.maskJson(json));
  const head = parts.head.replace(HEAD_TEXT, maskValue).replace(LEAKS, maskValue);
  return `${body === parts.body ? head : head.replace(SUMMARY, () => summaryOf(body))},${body.slice(1)}`;
}

function* captureText(view: ExportedRows, masker: OutboundMasker, cleared: boolean[]): Generator<string> {
  const { capture } = view;
  yield `${JSON.stringify({ ...capture.header, name: masker.mask(capture.header.name), pid: undefined })}\n`;
  for (const position of wholeEntries(view)) yield `${maskEntry(capture.line(position), masker, cleared[position])}\n`;
}

async function studyPrinted(capture: Capture, kind: 'stderr' | 'stdout', masker: OutboundMasker): Promise<void> {
  const stream = new PrintedLines();
  let lines: string[] = [];
  let read = 0;
  for (let position = 0, { count } = capture.index; position < count; position++) {
    if (capture.index.kind(position) !== kind) continue;
    const line = capture.line(position);
    const entry = tryParseJson(line);
    if (isRecord(entry) && typeof entry.text === 'string') lines.push(entry.text);
    if ((read += line.length) < BATCH) continue;
    masker.studyLines(lines, stream);
    [lines, read] = [[], 0];
    await nextTurn();
  }
  masker.studyLines(lines, stream);
}

/**
 * An entry that is left out, or comes later, may be the one that shows a value to be a credential.
 * Tells for each entry whether it is clear of them.
 */
export async function study(capture: Capture, masker: OutboundMasker): Promise<boolean[]> {
  await studyPrinted(capture, 'stderr', masker);
  await studyPrinted(capture, 'stdout', masker);
  const cleared: boolean[] = [];
  let read = 0;
  for (let position = 0, { count } = capture.index; position < count; position++) {
    const line = capture.line(position);
    const body = mayHoldCredential(line) && split(line)?.body;
    cleared.push(body === false || (body !== undefined && !masker.study(body)));
    if ((read += line.length) < BATCH) continue;
    read = 0;
    await nextTurn();
  }
  return cleared;
}

const pairs = (list: Iterable<[string, string]>): object[] => Array.from(list, ([name, value]) => ({ name, value }));
const headerOf = (headers: HeaderList, wanted: string): string =>
  headers.find(([name]) => name.toLowerCase() === wanted)?.[1] ?? '';

/** In pieces, because one stream can have carried a million messages. */
function* harEntry(capture: Capture, position: number, carried: number[], masker: OutboundMasker): Generator<string> {
  const { index, header } = capture;
  const { time, took = 0 } = index.facts(position);
  const { method, url = '', headers, body } = exchangeAt(capture, position);
  const answer = index.reply(position);
  const response = answer === undefined ? { headers: [] } : exchangeAt(capture, answer);
  const sent = carried.find((entry) => index.facts(entry).dir === 'out');
  const text = sent === undefined ? body : contentAt(capture, sent);
  const receive = Math.max(0, index.times.get(carried.at(-1) ?? position) - time - took);
  const common = { httpVersion: 'HTTP/1.1', cookies: [], headersSize: -1, bodySize: -1 };
  const mimeType = headerOf(response.headers, 'content-type');
  const started = new Date((Date.parse(header.startedAt) || 0) + time);
  if (Number.isNaN(started.getTime())) throw damagedEntry(capture, position);
  const fields = {
    startedDateTime: started.toISOString(),
    time: took + receive,
    timings: { send: 0, wait: took, receive },
    cache: {},
    request: {
      ...common,
      method,
      url,
      headers: pairs(headers),
      queryString: pairs(URL.parse(url)?.searchParams ?? []),
      postData: text === undefined ? undefined : { mimeType: headerOf(headers, 'content-type'), text },
    },
    response: {
      ...common,
      status: response.status ?? 0,
      statusText: '',
      headers: pairs(response.headers),
      redirectURL: headerOf(response.headers, 'location'),
      content: { mimeType, text: response.body ?? '' },
    },
  };
  yield masker.maskJson(JSON.stringify(fields)).slice(0, -'"}}}'.length);
  let size = Buffer.byteLength(response.body ?? '');
  for (const entry of response.body ? [] : carried.filter((other) => other !== sent)) {
    const eventId = eventIdAt(capture, entry);
    const sentText = contentAt(capture, entry);
    const content = tryParseJson(sentText) === undefined ? masker.mask(sentText) : masker.maskJson(sentText);
    const piece = mimeType.includes('event-stream')
      ? `${eventId ? `id: ${masker.mask(eventId)}\n` : ''}data: ${content.replaceAll('\n', '\ndata: ')}\n\n`
      : content;
    size += Buffer.byteLength(piece);
    yield JSON.stringify(piece).slice(1, -1);
  }
  yield `","size":${size}}}}`;
}

function exchangesIn(view: ExportedRows): number[] {
  return wholeEntries(view).filter((position) => view.capture.index.kind(position) === 'http');
}

function* harText(view: ExportedRows, masker: OutboundMasker): Generator<string> {
  const { capture } = view;
  const { index } = capture;
  const exchanges = exchangesIn(view);
  const carried = new Map(exchanges.map((position): [number, number[]] => [position, []]));
  for (let position = 0; position < index.count; position++)
    carried.get(index.carriers.get(position) ?? -1)?.push(position);
  yield `{"log":{"version":"1.2","creator":{"name":"Porthole","version":"${packageJson.version}"},"entries":[`;
  for (const [position, messages] of carried) {
    if (position !== exchanges[0]) yield ',';
    yield* harEntry(capture, position, messages, masker);
  }
  yield ']}}\n';
}

/** Joins small pieces of text into ones that are worth a write. */
export function* inBatches(pieces: Iterable<string>): Generator<string> {
  let batch = '';
  for (const piece of pieces) {
    if ((batch += piece).length < BATCH) continue;
    yield batch;
    batch = '';
  }
  if (batch) yield batch;
}

/** Refuses an export that would be empty. */
export function requireContent(view: ExportedRows, format: ExportFormat): void {
  if (format === 'har' && exchangesIn(view).length === 0)
    throw new Failure('state', 'There is nothing to export: HAR holds HTTP exchanges, and these entries have none.', {
      hint: 'For a stdio server, export the capture itself.',
    });
}

export function exportText(view: ExportedRows, format: ExportFormat, masker: OutboundMasker): AsyncGenerator<string> {
  requireContent(view, format);
  return piecesOfExport(view, format, masker);
}

async function* piecesOfExport(
  view: ExportedRows,
  format: ExportFormat,
  masker: OutboundMasker,
): AsyncGenerator<string> {
  const cleared = await study(view.capture, masker);
  yield* inBatches(format === 'har' ? harText(view, masker) : captureText(view, masker, cleared));
}

/** A file that is already there is replaced only by a whole export, and never if it is the capture itself. */
export async function saveExport(text: AsyncIterable<string>, path: string, source: string): Promise<void> {
  const [to, from] = await Promise.all([path, source].map((file) => realpath(file).catch(() => file)));
  if (to === from) throw new Failure('storage', `${path} is the capture itself.`, { hint: 'Choose another name.' });
  const partial = `${path}.${randomUUID().slice(0, 8)}`;
  try {
    await writeFile(partial, text, { mode: 0o600, flag: 'wx' });
    moveFile(partial, path);
  } catch (error) {
    await rm(partial, { force: true });
    throw cannotWrite(path, error);
  }
}
