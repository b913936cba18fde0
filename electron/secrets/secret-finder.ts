// Finds where a text holds known secrets or pieces of them. A quick pass marks the places that deserve a closer look.
import { spellingsPattern } from '../../shared/spellings.ts';
import { dumpsIn, placesOfBytes } from './byte-dumps.ts';
import { isAlphanumeric, Reading } from './characters.ts';
import { GRAM, NeedleSet, SEED } from './needle-set.ts';
import { holdsUtf16InBase64, needlesFor, type Sought, utf16Needles } from './needles.ts';
import { type Span, spansOfPieces } from './pieces.ts';
import { leadsIn } from './quick-pass.ts';

const SHORTEST_MASKED = 4;
/** Anything shorter turns up inside other words by chance, so it is masked only standing alone, and never encoded. */
const SHORTEST_DISTINCT = 8;
// Masking these would mangle the protocol and ordinary text, and give the value away by where the gaps fall.
const EVERYDAY_WORDS = new Set(
  `password secret token test testing admin root user postgres mysql redis example default demo local localhost name text
  type data method params result error content string object number message tools jsonrpc arguments code contents
  initialize prompts resources request response notification kind`.split(/\s+/),
);
const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}';
/** What stands before and after digits that are only a date's year. */
const DATE_BEFORE = new RegExp(
  String.raw`(?:\b\d\d?([-/.])\d\d?\1|\b${MONTH}[ /-]|\b${MONTH} +\d\d?,? (?:[\d:]{8} (?:[A-Z]{3,4} )?)?)$`,
);
const DATE_AFTER = /^([-/.])[01]?\d\1[0-3]?\d(?!\d)/;

function isYear(text: string, { start, end }: Span): boolean {
  return (
    end - start === 4 &&
    /^(19|20)\d\d$/.test(text.slice(start, end)) &&
    (DATE_AFTER.test(text.slice(end, end + 8)) || DATE_BEFORE.test(text.slice(Math.max(0, start - 32), start)))
  );
}

/** How many characters on each side of a lead get the closer look. */
export const SURROUNDINGS = 600;
/** Joins the lines of a dump, since one of them may hold too little of a secret to tell. */
const BESIDE_DIGITS = 24;
/** The closer look takes memory for each character, so it takes no more at once. */
const LONGEST_REGION = 65_536;
// oxlint-disable-next-line no-control-regex
const MAY_ESCAPE = /[\\%&\x1b]/;

type Region = [start: number, end: number];

/** `leads` are in order. Where a long stretch is cut, the regions overlap. */
function regionsAround(leads: Region[], margin = SURROUNDINGS): Region[] {
  const regions: Region[] = [];
  for (const [start, end] of leads) {
    const last = regions.at(-1);
    if (last && start - margin <= last[1] && end - last[0] < LONGEST_REGION) last[1] = end + margin;
    else regions.push([Math.max(0, start - margin), end + margin]);
  }
  return regions;
}

export class SecretFinder {
  private readonly needles = new NeedleSet();
  /** Names by value. */
  private readonly short = new Map<string, string>();
  /** Secrets of little but quotes and spaces have too few units for a seed. Each is looked for whole. */
  private readonly seedless: { name: string; pattern: RegExp }[] = [];
  /** Indexed when first needed, since some maskers never see a text. */
  private readonly waiting: Sought[] = [];
  /** The base64 of their UTF-16 would more than double the index, so it waits for a text that has some. */
  private readonly waitingForUtf16: Sought[] = [];

  constructor(private readonly isWanted: (name: string) => boolean) {}

  add(secret: Sought): void {
    this.waiting.push(secret);
  }

  private index(secret: Sought): void {
    const { name, value } = secret;
    if (value.length < SHORTEST_MASKED || EVERYDAY_WORDS.has(value.toLowerCase())) return;
    if (value.length < SHORTEST_DISTINCT) return this.addShort(name, value);
    if (!secret.skipsBase64) this.waitingForUtf16.push(secret);
    const needles = needlesFor(secret);
    for (const needle of needles) if (needle.units.length >= SEED) this.needles.add(needle);
    if (needles.some(({ units }) => units.length < SEED)) {
      const hex = Buffer.from(value).toString('hex');
      this.seedless.push({ name, pattern: new RegExp(`${spellingsPattern(value)}|${hex}|${hex.toUpperCase()}`, 'g') });
    }
  }

  /** In no order. An empty list means that something was close: the next text may complete it. */
  spansIn(text: string): Span[] | undefined {
    if (this.waiting.length > 0) for (const secret of this.waiting.splice(0)) this.index(secret);
    if (this.waitingForUtf16.length > 0 && holdsUtf16InBase64(text))
      for (const needle of this.waitingForUtf16.splice(0).flatMap(utf16Needles)) this.needles.add(needle);
    const leads = this.needles.isEmpty ? undefined : leadsIn(text, this.needles);
    if (!leads && this.seedless.length === 0) return undefined;
    const dumps = regionsAround(leads?.dumps ?? [], BESIDE_DIGITS).filter(([start, end]) =>
      this.mayBeDumped(text.slice(start, end)),
    );
    const spans = [
      ...this.nearSeeds(text, leads?.seeds ?? [], false),
      ...this.inRegions(text, dumps, (region) => this.inDumps(region)),
      ...this.seedlessIn(text),
    ].filter((span) => !isYear(text, span));
    return spans.length > 0 || dumps.length > 0 || leads?.seeds.length ? spans : undefined;
  }

  private addShort(name: string, value: string): void {
    const readings = [new Reading(value), new Reading(value, true), new Reading(value.replaceAll(' ', '+'))];
    if (readings.some(({ units }) => units.length < GRAM)) {
      const alone = `(?:(?<![A-Za-z\\d])|(?<=\\\\[nrt]))${spellingsPattern(value)}(?![A-Za-z\\d])`;
      this.seedless.push({ name, pattern: new RegExp(alone, 'g') });
      return;
    }
    for (const reading of readings) {
      const spelled = reading.toString();
      if (spelled === value || !this.short.has(spelled)) this.short.set(spelled, name);
      this.needles.addShort(reading.units);
    }
  }

  private inRegions(text: string, leads: Region[], find: (region: string) => Span[]): Span[] {
    return regionsAround(leads).flatMap(([from, to]) =>
      find(text.slice(from, to)).map((span) => ({ ...span, start: from + span.start, end: from + span.end })),
    );
  }

  private nearSeeds(text: string, seeds: number[], isDump: boolean): Span[] {
    const leads = seeds.map((at): Region => [at, at]);
    return this.inRegions(text, leads, (region) =>
      // What reads as an escape may be none, as in C:\token.
      (MAY_ESCAPE.test(region) ? [false, true] : [false]).flatMap((literally) => {
        const reading = new Reading(region, literally);
        const spans = spansOfPieces(
          reading,
          this.needles,
          this.isWanted,
          literally ? 'literally' : isDump ? 'dump' : 'text',
        );
        return isDump || this.short.size === 0 ? spans : [...spans, ...this.shortIn(reading)];
      }),
    );
  }

  private shortIn(reading: Reading): Span[] {
    const { codes, starts, ends } = reading;
    const text = reading.toString();
    // A colour code parts two words too.
    const parts = (outside: number, first: number): boolean =>
      !isAlphanumeric(codes[outside]) || ends[first - 1] !== starts[first];
    const spans: Span[] = [];
    for (let at = 0; at < text.length; at++) {
      if (!parts(at - 1, at)) continue;
      for (let end = at + 1; end < at + SHORTEST_DISTINCT && end <= text.length; end++) {
        const name = parts(end, end) ? this.short.get(text.slice(at, end)) : undefined;
        if (name) spans.push({ start: starts[at] ?? 0, end: ends[end - 1] ?? 0, name, encoding: 'plain', share: 1 });
      }
    }
    return spans;
  }

  private mayBeDumped(digits: string): boolean {
    const text = MAY_ESCAPE.test(digits) ? new Reading(digits).toString() : digits;
    return dumpsIn(text).some(({ bytes }) => leadsIn(bytes, this.needles, true)?.seeds.length);
  }

  private inDumps(region: string): Span[] {
    const reading = new Reading(region);
    const text = reading.toString();
    return dumpsIn(text).flatMap((dump) =>
      this.nearSeeds(dump.bytes, leadsIn(dump.bytes, this.needles, true)?.seeds ?? [], true).flatMap((span) =>
        placesOfBytes(text, dump, span.start, span.end).map(([start, end]) => ({
          ...span,
          start: reading.starts[start] ?? 0,
          end: reading.ends[end - 1] ?? 0,
          encoding: dump.encoding,
        })),
      ),
    );
  }

  private seedlessIn(text: string): Span[] {
    return this.seedless.flatMap(({ name, pattern }) =>
      Array.from(text.matchAll(pattern), ({ 0: found, index }) => ({
        start: index,
        end: index + found.length,
        name,
        encoding: 'plain',
        share: 1,
      })),
    );
  }
}
