// Reads entries as the rows of Traffic.
import * as z from 'zod';
import { BODY_KEY, type EntryHead, type HttpHalf } from '../entries.ts';
import { Failure } from '../failure.ts';
import { JsonNode } from '../json.ts';
import { summarizeMessage, toSummary } from '../summary.ts';
import type { Row } from '../traffic.ts';
import type { StoredEntries } from './stored-entries.ts';

/** More than the longest line that has no stored summary, whatever its characters. */
const ROW_BYTES = 65_536;
/** The event that ends a request begins with its method and address, which would push the reason out of the row. */
const REQUEST_RESTATED = /^\S+: (?:POST \S+ was |Could not reach \S+: )?/;
const TEXT_LABELS = { stderr: 'stderr', stdout: 'stray stdout' };

const asText = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

interface Glance {
  head: Partial<EntryHead>;
  label: string;
  summary: string;
}

const DAMAGED: Glance = { head: {}, label: 'damaged entry', summary: 'This line of the capture cannot be read.' };

const exchangeSchema = z.object({
  method: z.string().optional(),
  url: z.string().optional(),
  status: z.number().optional(),
  headers: z.array(z.tuple([z.string(), z.string()])),
  body: z.string().optional(),
  oauth: z.literal(true).optional(),
});

export function damagedEntry({ index }: StoredEntries, position: number): Failure {
  return new Failure('storage', `Entry ${index.numbers.get(position)} of the capture is damaged.`, {
    hint: 'The other entries can be read. A filter can leave it out of an export.',
  });
}

/** The index vouches only for the start of a line; a file may have anything after it. */
function readEntry<Value>(
  capture: StoredEntries,
  position: number,
  read: (line: string) => Value,
  most?: number,
): Value {
  const line = capture.line(position, most);
  try {
    return read(line);
  } catch {
    throw damagedEntry(capture, position);
  }
}

function headOf(line: string, bodyAt = line.search(BODY_KEY)): Partial<EntryHead> {
  return JSON.parse(`${line.slice(0, bodyAt)}}`) as Partial<EntryHead>;
}

/** Empty for a damaged line. */
export function readableHead(line: string): Partial<EntryHead> {
  try {
    return headOf(line);
  } catch {
    return {};
  }
}

export function eventIdAt(capture: StoredEntries, position: number): string | undefined {
  return asText(readEntry(capture, position, headOf, ROW_BYTES).eventId);
}

export function exchangeAt(capture: StoredEntries, position: number): HttpHalf {
  return readEntry(capture, position, (line) =>
    exchangeSchema.parse((JSON.parse(line) as { exchange: unknown }).exchange),
  );
}

/** A message exactly as it was sent, or an entry's text. */
export function contentAt(capture: StoredEntries, position: number): string {
  return readEntry(capture, position, (line) => {
    if (!capture.writer) JSON.parse(line);
    const entry = JsonNode.of(line);
    return (
      (entry.get('raw') ?? entry.get('text'))?.string ?? (entry.get('message') ?? entry.get('exchange'))?.raw ?? ''
    );
  });
}

function glanceAtExchange({ method, url, status, headers, body }: HttpHalf): Pick<Glance, 'label' | 'summary'> {
  const header = (name: string): string | undefined => headers.find(([candidate]) => candidate === name)?.[1];
  const resumesAfter = header('last-event-id');
  if (method)
    return {
      label: `HTTP ${method}`,
      summary: toSummary(`${url}${resumesAfter ? ` Last-Event-ID: ${resumesAfter}` : ''}`),
    };
  return {
    label: 'HTTP response',
    summary: toSummary(status ? `${status} ${header('content-type') ?? ''}` : (body ?? '')),
  };
}

function glance(capture: StoredEntries, position: number): Glance {
  try {
    const kind = capture.index.kind(position);
    const line = capture.line(position, ROW_BYTES);
    const bodyKey = BODY_KEY.exec(line);
    if (!bodyKey) return DAMAGED;
    const head = headOf(line, bodyKey.index);
    if (kind === 'http' || kind === 'http-response')
      return { head, ...glanceAtExchange(exchangeAt(capture, position)) };
    const label = String(
      head.title ?? (kind === 'stderr' || kind === 'stdout' ? TEXT_LABELS[kind] : (head.method ?? 'response')),
    );
    if (typeof head.summary === 'string') return { head, label, summary: head.summary };
    const body = JsonNode.of(line.slice(bodyKey.index + bodyKey[0].length));
    return { head, label, summary: bodyKey[1] === 'message' ? summarizeMessage(body) : toSummary(body.string ?? '') };
  } catch {
    return DAMAGED;
  }
}

function leakedNames(...glances: (Glance | undefined)[]): string[] | undefined {
  const names = glances.flatMap((each) => each?.head.leak ?? []).flatMap((name) => asText(name) ?? []);
  return names.length > 0 ? [...new Set(names)] : undefined;
}

export function readRow(capture: StoredEntries, position: number): Row {
  const { index } = capture;
  const own = glance(capture, position);
  const replyAt = index.outcome(position);
  const reply = replyAt === undefined ? undefined : glance(capture, replyAt);
  return {
    entry: position,
    nested: index.root(position) !== position || index.isInReload(position),
    overHttp: index.kind(position) === 'http' || index.carriers.get(position) !== undefined,
    ...index.facts(position),
    byAudit: index.isByAudit(position) || undefined,
    label: own.label,
    summary: own.summary,
    outcome: reply?.head.kind === 'event' ? reply.summary.replace(REQUEST_RESTATED, '') : reply?.summary,
    leak: (own.head.leak ?? reply?.head.leak) && leakedNames(own, reply),
    note: asText(own.head.note ?? reply?.head.note),
    eventId: asText(own.head.eventId ?? reply?.head.eventId),
  };
}
