import type { Sighting } from '../../shared/entries.ts';
import { Masker } from './masker.ts';
import { OutboundMasker } from './outbound-masker.ts';
import { type Span, TELLING_RUN } from './pieces.ts';
import { PrintedLines } from './printed-lines.ts';
import { SURROUNDINGS } from './secret-finder.ts';
import { SpelledOut } from './spelled-out.ts';

const moved = (spans: Span[], by: number): Span[] =>
  spans
    .filter(({ end }) => end + by > 0)
    .map((span) => ({ ...span, start: Math.max(0, span.start + by), end: span.end + by }));

/** Masks the lines or messages of one stream, and knows a secret that carries on from the ones before. */
export class StreamMasker {
  private before = '';
  /** Whether `before` holds something that may be a piece. */
  private isWary = false;
  private readonly spelledOut: SpelledOut;

  private readonly printed = new PrintedLines();

  constructor(private readonly masker: Masker) {
    this.spelledOut = new SpelledOut(masker);
  }

  /** Each of the lines comes back by itself, with what was seen in it. */
  maskLines(text: string): { text: string; seen: Sighting[] }[] {
    const spans = this.spansIn(text, text.length < TELLING_RUN);
    let next = 0;
    let start = 0;
    const lines = text.split('\n').map((line) => {
      const inside: Span[] = [];
      while ((spans[next]?.end ?? Infinity) <= start) next++;
      for (let index = next, span; line && (span = spans[index]) && span.start < start + line.length; index++)
        inside.push(span);
      const seen: Sighting[] = [];
      const masked = this.masker.replaceInText(line, moved(inside, -start), seen);
      start += line.length + 1;
      return { text: masked, seen };
    });
    const { masker } = this;
    if (!(masker instanceof OutboundMasker)) return lines;
    masker.studyLines(
      lines.map((line) => line.text),
      this.printed,
    );
    return lines.map((line) => ({ ...line, text: masker.maskText(line.text, line.seen) }));
  }

  /** `content` is the message's params or result, in which a secret may come a few letters at a time. */
  maskMessage(json: string, content: unknown, seen: Sighting[]): string {
    if (json.includes('"result"')) this.masker.cursors.note(json);
    const spans = this.spansIn(json, false, this.spelledOut.spansIn(json, content));
    const masked = this.masker.replaceInJson(json, spans, seen);
    return this.masker instanceof OutboundMasker ? this.masker.maskJson(masked, seen) : masked;
  }

  /** For a message's own text that is shown apart from the message, as progress is. */
  maskSaid(said: string): string {
    return JSON.parse(this.maskMessage(JSON.stringify(said), said, [])) as string;
  }

  private spansIn(text: string, isTiny: boolean, more?: Span[]): Span[] {
    const own = this.masker.find(text);
    if (!own && !more && !this.isWary && !isTiny) {
      this.before = text;
      return [];
    }
    const before = `${this.before.slice(-SURROUNDINGS)}\n`;
    const joined = this.masker.find(before + text.slice(0, SURROUNDINGS));
    this.isWary = own !== undefined || joined !== undefined;
    this.before = text.length < SURROUNDINGS ? before + text : text;
    return this.masker.settle(text, [...(own ?? []), ...(more ?? []), ...moved(joined ?? [], -before.length)]);
  }
}
