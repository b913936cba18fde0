// Finds a secret that a server sends a few letters at a time, by putting the tiny texts of its messages end to end.
import { namedValues } from '../../shared/json-values.ts';
import { isRecord } from '../../shared/json.ts';
import type { Masker } from './masker.ts';
import { type Span, TELLING_RUN } from './pieces.ts';

/** Enough letters to hold a telling run in any encoding. */
const REMEMBERED_LETTERS = 48;
/** A message that streams text is small, so a large one is not read to its end. */
const MOST_VALUES = 24;
const MOST_NAMES = 200;
/** A slice of a longer text would keep all of it in memory. */
const LONGEST_REMEMBERED = 4096;
/** The protocol's own labels, which nearly every message has. */
const isLabel = (name: string): boolean => name === 'level' || name === 'logger' || name === 'type';

export class SpelledOut {
  /** The end of what has been said under each member's name. */
  private readonly said = new Map<string, string>();
  private valuesLeft = 0;
  private readonly found: { name: string; text: string; span: Span }[] = [];

  constructor(private readonly masker: Masker) {}

  /** `content` is the part of `json` that may be streamed, parsed. Gives the strings that carry a secret on. */
  spansIn(json: string, content: unknown): Span[] | undefined {
    this.valuesLeft = MOST_VALUES;
    this.read('', content);
    if (this.found.length === 0) return undefined;
    const values = namedValues(json);
    return this.found
      .splice(0)
      .flatMap(({ name, text, span }) =>
        values
          .filter((value) => value.name === name && value.node.string === text)
          .map(({ node }) => ({ ...span, start: node.start, end: node.end })),
      );
  }

  private read(name: string, value: unknown): void {
    if (this.valuesLeft-- <= 0) return;
    if (typeof value === 'string') this.hear(name, value);
    // The items of a list, such as the names of tools, are no stream.
    else if (Array.isArray(value)) this.read(name, value[0]);
    else if (isRecord(value))
      for (const key in value) {
        if (this.valuesLeft <= 0) return;
        if (!isLabel(key)) this.read(key, value[key]);
      }
  }

  private hear(name: string, text: string): void {
    const before = text.length < TELLING_RUN ? (this.said.get(name) ?? '').slice(-REMEMBERED_LETTERS) : '';
    if (this.said.size > MOST_NAMES) this.said.clear();
    this.said.set(name, text.length > LONGEST_REMEMBERED ? '' : before + text);
    if (before === '') return;
    // A whole secret in this text is masked by itself, and the words beside it stay.
    const carriesOn = ({ start, end, share }: Span): boolean =>
      end > before.length && (start < before.length || share < 1);
    const span = this.masker.find(before + text)?.find(carriesOn);
    if (span) this.found.push({ name, text, span });
  }
}
