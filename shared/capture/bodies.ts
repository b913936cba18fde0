// The content of entries, for the detail pane and for tool results.
import { asFailure, Failure } from '../failure.ts';
import { JsonNode, nestsDeeperThan, tryParseJson } from '../json.ts';
import { limits, tooDeep } from '../limits.ts';
import type { CallResult, Detail, DetailPart, Find, Outline, TextPage } from '../traffic.ts';
import type { StoredEntries } from './stored-entries.ts';
import { findInText, findInTree } from './find.ts';
import { outlineOf, pageOf } from './outline.ts';
import { base64In } from './result-content.ts';
import { damagedEntry, eventIdAt, exchangeAt, readRow } from './rows.ts';

const KEPT_DOCUMENTS = 4;
/** After a longer one, only it and the document around it are kept. */
const LONGEST_KEPT_WITH_OTHERS = 20e6;
const MEDIA_TYPE = /^(image|audio)\/[\w.+-]+$/;
const PART_LABELS = { request: 'Request', response: 'Response', notification: 'Message' };

/** A damaged entry says so in its own row, and does not keep its neighbours from being shown. */
function unlessDamaged<Value>(read: () => Value): Value[] {
  try {
    return [read()];
  } catch (error) {
    if (asFailure(error).code === 'storage') return [];
    throw error;
  }
}

export class Bodies {
  private readonly documents = new Map<string, JsonNode>();
  private lastText: { key: string; text: string } | undefined;

  constructor(
    private readonly capture: StoredEntries,
    private readonly captureId: string,
  ) {}

  /** A container's outline. For a string, the outline of the JSON inside it. */
  outline(entry: number, at: number[], from: number): Outline {
    const node = this.nodeAt(entry, at);
    return node.type === 'string'
      ? outlineOf(this.document(entry, at), at, from)
      : outlineOf(node, at.slice(0, -1), from);
  }

  /** A string's content, or any other value's JSON as sent. */
  text(entry: number, at: number[]): string {
    const key = [entry, ...at].join();
    if (this.lastText?.key !== key) {
      const node = this.nodeAt(entry, at);
      this.lastText = { key, text: node.string ?? node.raw };
    }
    return this.lastText.text;
  }

  page(entry: number, at: number[], page: number): TextPage {
    return pageOf(this.text(entry, at), page);
  }

  find(entry: number, at: number[], sought: string, turn: number, asText: boolean): Find {
    return asText ? findInText(this.text(entry, at), sought, turn) : findInTree(this.nodeAt(entry, at), sought, turn);
  }

  media(entry: number, at: number[]): { mimeType: string; base64: string } {
    const block = this.nodeAt(entry, at);
    const mimeType = block.get('mimeType')?.string?.split(';')[0]?.trim().toLowerCase() ?? '';
    if (!MEDIA_TYPE.test(mimeType)) throw new Failure('protocol', 'This is neither an image nor audio.');
    return { mimeType, base64: base64In(block) };
  }

  detail(entry: number): Detail {
    const { capture } = this;
    const { index } = capture;
    const row = readRow(capture, entry);
    const positions = [entry, index.outcome(entry)].filter((position) => position !== undefined);
    if (row.kind === 'http') return { row, parts: [], http: [this.exchange(entry)] };
    const carriers = new Map<number, string | undefined>();
    for (const position of positions) {
      const carrier = index.carriers.get(position);
      if (carrier !== undefined) carriers.set(carrier, unlessDamaged(() => eventIdAt(capture, position))[0]);
    }
    return {
      row,
      parts: [this.part(entry), ...positions.slice(1).flatMap((reply) => unlessDamaged(() => this.part(reply)))],
      http: [...carriers].flatMap(([carrier, eventId]) =>
        unlessDamaged(() => ({ ...this.exchange(carrier), eventId })),
      ),
    };
  }

  /** Takes the number that the timeline gave the response. */
  result(number: number): CallResult {
    const entry = this.capture.positionOf(number);
    const isError = this.line(entry).get('message', 'result', 'isError')?.raw === 'true';
    return { captureId: this.captureId, entry, isError };
  }

  /** Where the next entry will be. */
  get next(): { captureId: string; number: number } {
    return { captureId: this.captureId, number: this.capture.writer?.nextNumber ?? 0 };
  }

  /** An entry as it is stored. */
  line(entry: number): JsonNode {
    return this.document(entry, []);
  }

  private part(entry: number): DetailPart {
    const line = this.line(entry);
    const message = line.get('message');
    const at = [(line.get('raw') ?? message ?? line.get('text') ?? line).start];
    const { index } = this.capture;
    const endsRequest = index.partner(entry) !== undefined;
    const label = PART_LABELS[index.kind(entry) as keyof typeof PART_LABELS] ?? (endsRequest ? 'Outcome' : 'Text');
    return { label, entry, at, outline: message && outlineOf(message, []), raw: this.page(entry, at, 0) };
  }

  private exchange(entry: number): Detail['http'][number] {
    const { capture } = this;
    const reply = capture.index.reply(entry);
    const response = reply === undefined ? undefined : exchangeAt(capture, reply);
    return {
      request: exchangeAt(capture, entry),
      response: response && { ...response, body: response.body && pageOf(response.body, 0).text },
      took: capture.index.facts(entry).took,
    };
  }

  private nodeAt(entry: number, at: number[]): JsonNode {
    return this.document(entry, at.slice(0, -1)).at(at.at(-1) ?? 0);
  }

  /** The stored line or, with a path, the JSON inside the string there. */
  private document(entry: number, path: number[]): JsonNode {
    const known = this.documents.get([entry, ...path].join());
    if (known) return known;
    const text = path.length === 0 ? this.capture.line(entry) : this.text(entry, path);
    const writtenByUs = path.length === 0 && this.capture.writer !== undefined;
    // A stored line is one level deeper than its message.
    if (!writtenByUs && nestsDeeperThan(limits.nesting + 1, text)) throw tooDeep('This JSON');
    if (!writtenByUs && tryParseJson(text) === undefined)
      throw path.length === 0
        ? damagedEntry(this.capture, entry)
        : new Failure('protocol', 'This text is not valid JSON.');
    return this.remember(entry, path, text);
  }

  private remember(entry: number, path: number[], json: string): JsonNode {
    const document = JsonNode.of(json);
    this.documents.set([entry, ...path].join(), document);
    while (this.documents.size > (json.length > LONGEST_KEPT_WITH_OTHERS ? 2 : KEPT_DOCUMENTS))
      this.documents.delete(this.documents.keys().next().value ?? '');
    return document;
  }
}
