// The content of entries, for the detail pane and for tool results.
import { asFailure, Failure } from '../failure.ts';
import { contentOf, surveyJson } from '../json-survey.ts';
import { JsonNode, LONG_JSON, nestsDeeperThan } from '../json.ts';
import { limits, tooDeep } from '../limits.ts';
import { atOnce, type Steps } from '../steps.ts';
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
function ignoreDamage(error: unknown): [] {
  if (asFailure(error).code === 'storage') return [];
  throw error;
}

function unlessDamaged<Value>(read: () => Value): Value[] {
  try {
    return [read()];
  } catch (error) {
    return ignoreDamage(error);
  }
}

/** An entry may be huge, so most readings come in steps. */
export class Bodies {
  private readonly documents = new Map<string, JsonNode>();
  private lastText: { key: string; text: string } | undefined;

  constructor(
    private readonly capture: StoredEntries,
    private readonly captureId: string,
  ) {}

  /** A container's outline. For a string, the outline of the JSON inside it. */
  *outline(entry: number, at: number[], from: number): Steps<Outline> {
    const node = yield* this.nodeAt(entry, at);
    return node.type === 'string'
      ? outlineOf(yield* this.document(entry, at), at, from)
      : outlineOf(node, at.slice(0, -1), from);
  }

  /** A string's content, or any other value's JSON as sent. */
  *text(entry: number, at: number[]): Steps<string> {
    const key = [entry, ...at].join();
    if (this.lastText?.key !== key) this.lastText = { key, text: yield* contentOf(yield* this.nodeAt(entry, at)) };
    return this.lastText.text;
  }

  *page(entry: number, at: number[], page: number): Steps<TextPage> {
    return pageOf(yield* this.text(entry, at), page);
  }

  *find(entry: number, at: number[], sought: string, turn: number, asText: boolean): Steps<Find> {
    return yield* asText
      ? findInText(yield* this.text(entry, at), sought, turn)
      : findInTree(yield* this.nodeAt(entry, at), sought, turn);
  }

  *media(entry: number, at: number[]): Steps<{ mimeType: string; base64: string }> {
    const block = yield* this.nodeAt(entry, at);
    const mimeType = block.get('mimeType')?.string?.split(';')[0]?.trim().toLowerCase() ?? '';
    if (!MEDIA_TYPE.test(mimeType)) throw new Failure('protocol', 'This is neither an image nor audio.');
    return { mimeType, base64: yield* base64In(block) };
  }

  *detail(entry: number): Steps<Detail> {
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
    const parts = [yield* this.part(entry)];
    try {
      for (const reply of positions.slice(1)) parts.push(yield* this.part(reply));
    } catch (error) {
      ignoreDamage(error);
    }
    return {
      row,
      parts,
      http: [...carriers].flatMap(([carrier, eventId]) =>
        unlessDamaged(() => ({ ...this.exchange(carrier), eventId })),
      ),
    };
  }

  /** Takes the number that the timeline gave the response. */
  placeOf(number: number): Omit<CallResult, 'isError'> {
    return { captureId: this.captureId, entry: this.capture.positionOf(number) };
  }

  result(number: number): CallResult {
    const place = this.placeOf(number);
    return { ...place, isError: this.line(place.entry).get('message', 'result', 'isError')?.raw === 'true' };
  }

  /** Where the next entry will be. */
  get next(): { captureId: string; number: number } {
    return { captureId: this.captureId, number: this.capture.writer?.nextNumber ?? 0 };
  }

  /** An entry as it is stored. */
  lineInSteps(entry: number): Steps<JsonNode> {
    return this.document(entry, []);
  }

  /** The same without a pause. The latest reply needs none, since it is kept with its index. */
  line(entry: number): JsonNode {
    return atOnce(this.lineInSteps(entry));
  }

  private *part(entry: number): Steps<DetailPart> {
    const line = yield* this.lineInSteps(entry);
    const message = line.get('message');
    const at = [(line.get('raw') ?? message ?? line.get('text') ?? line).start];
    const { index } = this.capture;
    const endsRequest = index.partner(entry) !== undefined;
    const label = PART_LABELS[index.kind(entry) as keyof typeof PART_LABELS] ?? (endsRequest ? 'Outcome' : 'Text');
    return { label, entry, at, outline: message && outlineOf(message, []), raw: yield* this.page(entry, at, 0) };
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

  private *nodeAt(entry: number, at: number[]): Steps<JsonNode> {
    return (yield* this.document(entry, at.slice(0, -1))).at(at.at(-1) ?? 0);
  }

  /** The stored line or, with a path, the JSON inside the string there. */
  private *document(entry: number, path: number[]): Steps<JsonNode> {
    const key = [entry, ...path].join();
    const known = this.documents.get(key);
    if (known) return known;
    const text = yield* path.length === 0 ? this.storedLine(entry) : this.text(entry, path);
    const writtenByUs = path.length === 0 && this.capture.writer !== undefined;
    const unchecked = JsonNode.of(text);
    if (writtenByUs && (text.length < LONG_JSON || unchecked.index)) return this.remember(key, unchecked);
    // A stored line is one level deeper than its message.
    const deepest = writtenByUs ? Infinity : limits.nesting + 1;
    const document = yield* surveyJson(text, deepest);
    if (document) return this.remember(key, document);
    if (nestsDeeperThan(deepest, text)) throw tooDeep('This JSON');
    throw path.length === 0
      ? damagedEntry(this.capture, entry)
      : new Failure('protocol', 'This text is not valid JSON.');
  }

  private *storedLine(entry: number): Steps<string> {
    const { capture } = this;
    return capture.lineInSteps ? yield* capture.lineInSteps(entry) : capture.line(entry);
  }

  private remember(key: string, document: JsonNode): JsonNode {
    this.documents.set(key, document);
    while (this.documents.size > (document.text.length > LONGEST_KEPT_WITH_OTHERS ? 2 : KEPT_DOCUMENTS))
      this.documents.delete(this.documents.keys().next().value ?? '');
    return document;
  }
}
