import type { Sighting } from '../../shared/entries.ts';
import { Masker } from './masker.ts';
import { type Span, TELLING_RUN } from './pieces.ts';
import { SURROUNDINGS } from './secret-finder.ts';

/** Enough tiny texts to hold a telling run in any encoding. */
const REMEMBERED_WORDS = 48;

const moved = (spans: Span[], by: number): Span[] =>
  spans
    .filter(({ end }) => end + by > 0)
    .map((span) => ({ ...span, start: Math.max(0, span.start + by), end: span.end + by }));

/** Masks the lines or messages of one stream, and knows a secret that carries on from the ones before. */
export class StreamMasker {
  private before = '';
  /** Whether `before` holds something that may be a piece. */
  private isWary = false;
  private said = '';

  /** A masker for an audience hides more than secrets, in its own `maskText` and `maskJson`. */
  private readonly hidesMore: boolean;

  constructor(private readonly masker: Masker) {
    this.hidesMore = masker.constructor !== Masker;
  }

  /** Each of the lines comes back by itself, with what was seen in it. */
  maskLines(text: string): { text: string; seen: Sighting[] }[] {
    const spans = this.spansIn(text, text.length < TELLING_RUN);
    let next = 0;
    let start = 0;
    return text.split('\n').map((line) => {
      const inside: Span[] = [];
      while ((spans[next]?.end ?? Infinity) <= start) next++;
      for (let index = next, span; line && (span = spans[index]) && span.start < start + line.length; index++)
        inside.push(span);
      const seen: Sighting[] = [];
      const masked = this.masker.replaceInText(line, moved(inside, -start), seen);
      start += line.length + 1;
      return { text: this.hidesMore ? this.masker.maskText(masked, seen) : masked, seen };
    });
  }

  /** `said` is the message's own text. Put end to end, such texts show a secret that comes a few letters at a time. */
  maskMessage(json: string, said: string | undefined, seen: Sighting[]): string {
    const spans = this.spansIn(json, false, said ? this.spansInSaid(json, said) : undefined);
    const masked = this.masker.replaceInJson(json, spans, seen);
    return this.hidesMore ? this.masker.maskJson(masked, seen) : masked;
  }

  /** For a message's own text that is shown apart from the message, as progress is. */
  maskSaid(said: string): string {
    return JSON.parse(this.maskMessage(JSON.stringify(said), said, [])) as string;
  }

  private spansInSaid(json: string, said: string): Span[] | undefined {
    const before = said.length < TELLING_RUN ? this.said.slice(-REMEMBERED_WORDS) : '';
    this.said = before + said;
    const span = before ? this.masker.find(this.said)?.find(({ end }) => end > before.length) : undefined;
    const token = span && JSON.stringify(said);
    const start = token ? json.lastIndexOf(token) : -1;
    return span && token && start !== -1 ? [{ ...span, start, end: start + token.length }] : undefined;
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
