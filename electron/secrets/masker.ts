import { placeholderFor, type Sighting } from '../../shared/entries.ts';
import { namedValues, replaceValues, textOf } from '../../shared/json-values.ts';
import { tryParseJson } from '../../shared/json.ts';
import { Cursors } from './cursors.ts';
import { replaceInJson } from './json-spans.ts';
import type { Span } from './pieces.ts';
import { SecretFinder } from './secret-finder.ts';
import type { NamedSecret } from './secret-rules.ts';

const LONGEST_COMMON_WORD = 12;
/** A shorter password, such as a PIN, may stand in a log by chance. */
const SHORTEST_IN_LOGS = 6;
const LARGE_TEXT = 65_536;

function encodingOf({ encoding }: Span, found: string, secret: string): string {
  if (encoding !== 'plain' || secret.includes(found)) return encoding;
  if (/%[\da-f]{2}/i.test(found) || secret.includes(found.replaceAll('+', ' '))) return 'URL-encoded';
  if (/&#?\w+;/.test(found)) return 'HTML-escaped';
  return /\\[^']/.test(found) ? 'JSON-escaped' : encoding;
}

/** Replaces known secrets, and pieces of them, with named placeholders. The same pass tells which it met. */
export class Masker {
  readonly cursors = new Cursors();
  private readonly names = new Map<string, string>();
  private readonly secrets = new Map<string, NamedSecret>();
  /** The number that each name was last given. */
  private readonly copies = new Map<string, number>();
  /** Typed secrets that are too short or common to look for, by the name of the member that they were typed into. */
  private readonly byPlace = new Map<string, Set<string>>();
  private lowerCased: { count: number; masker: Masker } | undefined;
  /** A reply is recorded and then printed in one turn of the event loop, and a large one is read only once for both. */
  private justRead: { text: string; spans: Span[] | undefined } | undefined;
  private readonly isWanted = (name: string): boolean => this.secrets.get(name)?.role !== 'harmless';
  private readonly finder = new SecretFinder(this.isWanted);

  constructor(secrets: NamedSecret[] = []) {
    this.learn(secrets);
  }

  /** A secret is kept until it is called harmless. A second value under one name becomes NAME.2. */
  learn(secrets: NamedSecret[]): void {
    this.justRead = undefined;
    for (const secret of secrets) {
      if (secret.mayBeCursor && this.cursors.has(secret.value)) continue;
      const known = this.secrets.get(this.names.get(secret.value) ?? '');
      if (known && (known.role === 'harmless' || secret.role === 'harmless')) known.role = secret.role;
      if (secret.role === 'harmless') continue;
      if (known) known.wasSent ||= secret.wasSent;
      else this.add(secret);
      const place = secret.member ?? secret.name;
      if (secret.role === 'quiet' && secret.value.length <= LONGEST_COMMON_WORD && !this.find(secret.value))
        this.byPlace.set(place, (this.byPlace.get(place) ?? new Set<string>()).add(secret.value));
    }
  }

  private add(secret: NamedSecret): void {
    const stem = (secret.role === 'decoy' ? 'decoy.' : '') + (secret.name.replace(/[^\w.-]/g, '_') || 'secret');
    let name = stem;
    let copy = this.copies.get(stem) ?? 1;
    while (this.secrets.has(name)) name = `${stem}.${++copy}`;
    this.copies.set(stem, copy);
    this.names.set(secret.value, name);
    this.secrets.set(name, { ...secret });
    this.finder.add({ ...secret, name });
  }

  /** The secret stays masked, but a server that repeats it no longer leaks it. */
  allowEcho(name: string): void {
    const secret = this.secrets.get(name);
    if (secret) secret.role ??= 'quiet';
  }

  /** For another masker to learn, each under the name that its placeholder has here. */
  known(): NamedSecret[] {
    return [...this.secrets].flatMap(([name, { value, role }]) => (role === 'harmless' ? [] : { name, value }));
  }

  /** For host names, which resolvers and URL parsers put in lower case. */
  inLowerCase(): Masker {
    if (this.lowerCased?.count !== this.secrets.size) {
      const secrets = Array.from(this.secrets.values(), (secret) => ({ ...secret, value: secret.value.toLowerCase() }));
      this.lowerCased = { count: this.secrets.size, masker: new Masker(secrets) };
    }
    return this.lowerCased.masker;
  }

  nameOf(value: string): string | undefined {
    return this.names.get(value);
  }

  reveal(name: string): string | undefined {
    return this.secrets.get(name)?.value;
  }

  readonly mask = (text: string): string => this.maskText(text);

  /** Adds to `seen` each secret that a server has no business repeating, in the order met. */
  maskText(text: string, seen?: Sighting[]): string {
    const spans = this.find(text);
    return spans ? this.replaceInText(text, this.settle(text, spans), seen) : text;
  }

  /** Masks valid JSON and keeps it valid. Values without a secret keep their exact text. */
  maskJson(json: string, seen?: Sighting[]): string {
    const spans = this.find(json);
    return this.maskByPlace(spans ? this.replaceInJson(json, this.settle(json, spans), seen) : json);
  }

  /** For a text that may be JSON, which then stays valid. */
  maskContent(text: string): string {
    return /^\s*[{[]/.test(text) && tryParseJson(text) !== undefined ? this.maskJson(text) : this.maskText(text);
  }

  /** Masks only passwords such as `admin`, where they stand under the name that they were typed for. */
  maskByPlace(json: string): string {
    if (this.byPlace.size === 0 || ![...this.byPlace.keys()].some((name) => json.includes(JSON.stringify(name))))
      return json;
    return replaceValues(json, namedValues(json), ({ name, node }) => {
      const value = textOf(node) ?? '';
      return this.byPlace.get(name)?.has(value)
        ? JSON.stringify(placeholderFor(this.nameOf(value) ?? name))
        : undefined;
    });
  }

  sightingsIn(text: string): Sighting[] {
    const seen: Sighting[] = [];
    this.maskText(text, seen);
    return seen.filter(({ isEcho }) => !isEcho);
  }

  // The steps of masking follow. A stream takes them one by one, since it adds what it knows from earlier texts.

  find(text: string): Span[] | undefined {
    if (text.length < LARGE_TEXT) return this.finder.spansIn(text);
    if (this.justRead?.text !== text) {
      this.justRead = { text, spans: this.finder.spansIn(text) };
      setImmediate(() => (this.justRead = undefined));
    }
    return this.justRead.spans;
  }

  /** Orders spans, drops those inside others, and joins those of one secret that overlap. */
  settle(text: string, spans: Span[]): Span[] {
    // Two secrets that differ only in their escapes fit the same place.
    const exactness = ({ name, start, end }: Span): number => {
      const [value, found] = [this.reveal(name), text.slice(start, end)];
      return Number(found === value || `"${found}"` === JSON.stringify(value));
    };
    const order = (a: Span, b: Span): number =>
      a.start - b.start ||
      b.end - a.end ||
      b.share - a.share ||
      exactness(b) - exactness(a) ||
      a.name.length - b.name.length;
    const settled: Span[] = [];
    for (const span of spans.toSorted(order)) {
      const last = settled.at(-1);
      if (!this.isWanted(span.name)) continue;
      if (last && span.end <= last.end) {
        // Two keys of one account may have a piece in common.
        const isInside = span.share === 1 || (span.start === last.start && span.end === last.end);
        if (isInside && !last.holds?.includes(span.name)) last.holds = [...(last.holds ?? []), span.name];
      } else if (last?.name === span.name && span.start < last.end) last.end = span.end;
      else settled.push({ ...span });
    }
    return settled;
  }

  replaceInText(text: string, settled: Span[], seen?: Sighting[]): string {
    let masked = '';
    let done = 0;
    for (const span of settled) {
      masked += text.slice(done, span.start) + placeholderFor(span.name);
      done = span.end;
      seen?.push(...this.sightingsOf(span, text.slice(span.start, span.end)));
    }
    return masked + text.slice(done);
  }

  replaceInJson(json: string, settled: Span[], seen?: Sighting[]): string {
    if (settled.length === 0) return json;
    return replaceInJson(json, settled, (content, inside) => this.replaceInText(content, inside, seen));
  }

  private sightingsOf(span: Span, found: string): Sighting[] {
    const secret = this.secrets.get(span.name);
    const sightingOf = ({ name, role, value }: NamedSecret): Sighting => ({
      variable: name,
      decoy: role === 'decoy',
      encoding: encodingOf(span, found, value),
    });
    if (secret?.role !== 'quiet') return secret ? [sightingOf(secret)] : [];
    // What a server may repeat does not excuse a secret within it.
    const within = (span.holds ?? []).flatMap((name) => this.secrets.get(name) ?? []);
    const leaked = within.filter(({ role }) => role !== 'quiet').map(sightingOf);
    const isEcho = secret.wasSent && secret.value.length >= SHORTEST_IN_LOGS;
    return isEcho ? [...leaked, { ...sightingOf(secret), isEcho }] : leaked;
  }
}
