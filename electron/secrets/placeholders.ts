// What each placeholder in one server's traffic stood for, so that none is ever sent as if it were data.
import { type Direction, MASKED, placeholderFor } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import { JsonNode, mapTokens, tryParseJson } from '../../shared/json.ts';

const MOST_REMEMBERED = 20_000;
const LONGEST_REMEMBERED = 2000;
const MARK = '[masked:';

/** Where a text with placeholders was taken from. Each capture names its secrets afresh. */
export type Origin = 'this capture' | 'another capture' | 'unknown';

export interface Provenance {
  origin?: Origin;
  /** What the user gave for the placeholders that could not be resolved, by name. */
  supplied?: ReadonlyMap<string, string>;
  /** Those of the other servers that the text may have been copied from. */
  others?: Iterable<Placeholders>;
  /** Why a placeholder that this server never saw is refused, where the caller knows where it came from. */
  whyUnseen?: (name: string) => string;
}

interface Original {
  /** Absent once two different texts have been masked alike. */
  text: string | undefined;
  /** The user typed it, so its name, such as `password`, may mean another value in another capture. */
  typed: boolean;
  /** The server has sent it, so it learns nothing by getting it back. */
  given: boolean;
}

class Originals extends Map<string, Original> {
  note(masked: string, text: string, dir: Direction): void {
    const known = this.get(masked);
    if (!known) {
      if (this.size < MOST_REMEMBERED) this.set(masked, { text, typed: dir === 'out', given: dir === 'in' });
      return;
    }
    if (known.text !== text) known.text = undefined;
    known.given ||= dir === 'in';
  }
}

/** Why a placeholder is refused. Each fits after one placeholder and after several. */
const REASONS = {
  another: 'came from another capture',
  earlier: 'may have come from an earlier capture, whose values are not kept',
  several: 'stood for several values, or for several encodings of one',
  unclear: 'stood beside another placeholder, with no telling where one value ends',
  unsent: 'stood for what you typed, which this server has not sent back in a reply',
  shared: 'also stood for another value on another server',
  again: 'cannot be filled in with another placeholder',
  unseen: 'did not come from this server in its current capture',
};

export const namesIn = (text: string): string[] => Array.from(text.matchAll(MASKED), ([, name = '']) => name);

/** Each placeholder's name with the text that it replaced, where the text around it leaves no doubt. */
function replacedIn(masked: string, original: string): [name: string, text: string | undefined][] {
  const [first = '', ...rest] = masked.split(MASKED);
  const names = rest.filter((_, index) => index % 2 === 0);
  const afters = rest.filter((_, index) => index % 2 === 1);
  const lastEnd = original.length - (afters.at(-1) ?? '').length;
  const places: [start: number, end: number][] = [];
  let start = first.length;
  for (const after of afters.slice(0, -1)) {
    const end = original.indexOf(after, start + 1);
    places.push([start, end]);
    start = end + after.length;
  }
  places.push([start, lastEnd]);
  // Text that also occurs inside a secret, as the colon of `user:pass`, could put a boundary in the wrong place.
  // Each boundary was put as early as it can be, so it is sure if it cannot be any later.
  // A number in JSON gains quotes when it is masked, and then the text around it does not fit.
  const fits =
    original.startsWith(first) && original.endsWith(afters.at(-1) ?? '') && places.every(([from, to]) => from < to);
  const isSure =
    fits &&
    afters.slice(0, -1).every((after, index) => {
      const nextEnd = places[index + 1]?.[1] ?? 0;
      return original.lastIndexOf(after, nextEnd - 1 - after.length) === places[index]?.[1];
    });
  return names.map((name, index) => [name, isSure ? original.slice(...(places[index] ?? [])) : undefined]);
}

const inWords = (names: string[]): string => new Intl.ListFormat('en').format(names.map(placeholderFor));

/** Takes the reason for each name. */
function unresolved(refused: Map<string, string>): Failure {
  const names = [...refused.keys()];
  const reasons = [...new Set(refused.values())];
  const isOne = names.length === 1;
  const subjectOf = (reason: string): string =>
    reasons.length > 1 ? inWords(names.filter((name) => refused.get(name) === reason)) : isOne ? 'It' : 'They';
  const what = isOne ? 'is a placeholder, and not the value' : 'are placeholders, and not the values';
  const why = reasons.map((reason) => `${subjectOf(reason)} ${reason}.`).join(' ');
  return new Failure('input', `Nothing was sent or saved: ${inWords(names)} ${what}. ${why}`, {
    hint: isOne ? 'Type the value in its place.' : 'Type the values in their places.',
    unresolved: names,
  });
}

export class Placeholders {
  /** Whole JSON values. They tell apart what one placeholder does not, such as two spellings of a hidden word. */
  private readonly values = new Originals();
  private readonly names = new Originals();
  /** The names whose values could not be told from the text around them. */
  private readonly unclear = new Set<string>();
  private readonly earlier = new Set<string>();

  /** Takes text from an earlier capture that the user can send again, as the input of a past run. */
  noteEarlier(text: string): void {
    for (const name of namesIn(text)) this.earlier.add(name);
  }

  /** Takes a message as it was on the wire, and as it was recorded. */
  note(dir: Direction, text: string, masked: string): void {
    if (!masked.includes(MARK)) return;
    const pairs: [JsonNode, JsonNode][] = [[JsonNode.of(text), JsonNode.of(masked)]];
    for (const [real, shown] of pairs) {
      if (!shown.raw.includes(MARK)) continue;
      if (!shown.isContainer) this.noteValue(shown.string ?? '', real, dir);
      else if (real.count === shown.count) {
        const children = [...real.children()];
        for (const [index, child] of [...shown.children()].entries()) {
          const partner = children[index] ?? child;
          if (String(child.key).includes(MARK))
            this.noteValue(String(child.key), JsonNode.of(JSON.stringify(partner.key)), dir);
          pairs.push([partner, child]);
        }
      }
    }
  }

  /** Gives `text`, which is JSON or is meant to be, with real values. Throws if one is not known for certain. */
  resolve(text: string, provenance: Provenance = {}): string {
    const refused = new Map<string, string>();
    const resolved = this.fillIn(text, provenance, refused);
    if (refused.size > 0) throw unresolved(refused);
    return resolved;
  }

  /** For JSON that was read from this capture. A placeholder that is not known for certain stays. */
  restore(json: string): string {
    return this.fillIn(json, { origin: 'this capture' }, new Map());
  }

  private fillIn(text: string, provenance: Provenance, refused: Map<string, string>): string {
    if (!text.includes(MARK)) return text;
    const { origin = 'unknown', supplied, whyUnseen, others = [] } = provenance;
    const resolveNames = (part: string): string =>
      part.replace(MASKED, (placeholder, name: string) => {
        const known = this.names.get(name);
        const doubt = this.doubtAbout(known, [name], origin) ?? this.rivalOf(name, others);
        const given = supplied?.get(name);
        if (given !== undefined && namesIn(given).length > 0) {
          refused.set(name, REASONS.again);
          return placeholder;
        }
        const value = given ?? (doubt ? undefined : known?.text);
        if (value !== undefined) return JSON.stringify(value).slice(1, -1);
        refused.set(name, doubt ?? (known ? REASONS.several : this.whyUnknown(name, whyUnseen)));
        return placeholder;
      });
    const resolveToken = (token: string): string => {
      if (!token.includes(MARK)) return token;
      const known = this.values.get(JsonNode.of(token).string ?? '');
      const names = namesIn(token);
      const doubt =
        this.doubtAbout(known, names, origin) ?? (!known?.given && names.some((name) => this.rivalOf(name, others)));
      return (doubt ? undefined : known?.text) ?? resolveNames(token);
    };
    return tryParseJson(text) === undefined ? resolveNames(text) : mapTokens(text, resolveToken);
  }

  /** Why a text with these placeholders may not mean what it means in this capture, if it may not. */
  private doubtAbout(known: Original | undefined, names: string[], origin: Origin): string | undefined {
    if (origin === 'another capture') return REASONS.another;
    if (origin === 'this capture' || !known) return undefined;
    if (names.some((name) => this.earlier.has(name) && this.names.get(name)?.typed)) return REASONS.earlier;
    return known.given || names.every((name) => this.names.get(name)?.given) ? undefined : REASONS.unsent;
  }

  /** The reason to ask, if the placeholder is known here and has stood for something else elsewhere. */
  private rivalOf(name: string, others: Iterable<Placeholders>): string | undefined {
    const own = this.names.get(name)?.text;
    const differs = ({ names }: Placeholders): boolean => names.has(name) && names.get(name)?.text !== own;
    return own !== undefined && [...others].some(differs) ? REASONS.shared : undefined;
  }

  private whyUnknown(name: string, whyUnseen: Provenance['whyUnseen']): string {
    if (this.unclear.has(name)) return REASONS.unclear;
    return this.earlier.has(name) ? REASONS.earlier : (whyUnseen?.(name) ?? REASONS.unseen);
  }

  private noteValue(shown: string, real: JsonNode, dir: Direction): void {
    if (shown.length <= LONGEST_REMEMBERED) this.values.note(detached(shown), detached(real.raw), dir);
    // A server may write a placeholder itself, to be handed the secret. It gets its own text back.
    const original = real.string ?? real.raw;
    const replaced =
      original === shown
        ? Array.from(shown.matchAll(MASKED), ([whole, name = '']): [string, string] => [name, whole])
        : replacedIn(shown, original);
    for (const [name, text] of replaced)
      if (text !== undefined) this.names.note(detached(name), detached(text), dir);
      else if (this.unclear.size < MOST_REMEMBERED) this.unclear.add(detached(name));
  }
}

/** A slice would keep its whole message in memory. */
function detached(text: string): string {
  return structuredClone(text);
}
