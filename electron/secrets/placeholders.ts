// What each placeholder in one server's traffic stood for, so that none is ever sent as if it were data.
import { type Direction, MASKED } from '../../shared/entries.ts';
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
}

interface Original {
  /** Absent once two different texts have been masked alike. */
  text: string | undefined;
  /** The user typed it, so its name, such as `password`, may mean another value in another capture. */
  typed: boolean;
}

class Originals {
  private readonly byMasked = new Map<string, Original>();

  note(masked: string, text: string | undefined, typed: boolean): void {
    const known = this.byMasked.get(masked);
    if (known && known.text !== text) known.text = undefined;
    else if (!known && this.byMasked.size < MOST_REMEMBERED) this.byMasked.set(masked, { text, typed });
  }

  find(masked: string, origin: Origin): string | undefined {
    const known = origin === 'another capture' ? undefined : this.byMasked.get(masked);
    return known?.typed && origin === 'unknown' ? undefined : known?.text;
  }
}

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
  const isSure = afters.slice(0, -1).every((after, index) => {
    const nextEnd = places[index + 1]?.[1] ?? 0;
    return original.lastIndexOf(after, nextEnd - 1 - after.length) === places[index]?.[1];
  });
  return names.map((name, index) => [name, isSure ? original.slice(...(places[index] ?? [])) : undefined]);
}

function unresolved(names: string[]): Failure {
  const placeholders = names.map((name) => `${MARK}${name}]`).join(', ');
  return new Failure('input', `Nothing was sent or saved: ${placeholders} is a placeholder, and not the value.`, {
    hint: 'Type the value in its place. Porthole puts one back only for the server, and the capture, that it came from.',
    unresolved: names,
  });
}

export class Placeholders {
  /** Whole JSON values. They tell apart what one placeholder does not, such as two spellings of a hidden word. */
  private readonly values = new Originals();
  private readonly names = new Originals();

  /** Takes a message as it was on the wire, and as it was recorded. */
  note(dir: Direction, text: string, masked: string): void {
    if (!masked.includes(MARK)) return;
    const pairs: [JsonNode, JsonNode][] = [[JsonNode.of(text), JsonNode.of(masked)]];
    for (const [real, shown] of pairs) {
      if (!shown.raw.includes(MARK)) continue;
      if (!shown.isContainer) this.noteValue(shown.string ?? '', real, dir === 'out');
      else if (real.count === shown.count) {
        const children = [...real.children()];
        for (const [index, child] of [...shown.children()].entries()) {
          const partner = children[index] ?? child;
          if (String(child.key).includes(MARK))
            this.noteValue(String(child.key), JsonNode.of(JSON.stringify(partner.key)), dir === 'out');
          pairs.push([partner, child]);
        }
      }
    }
  }

  /** Gives `text`, which is JSON or is meant to be, with real values. Throws if one is not known for certain. */
  resolve(text: string, { origin = 'unknown', supplied }: Provenance = {}): string {
    if (!text.includes(MARK)) return text;
    const missing = new Set<string>();
    const resolveNames = (part: string): string =>
      part.replace(MASKED, (placeholder, name: string) => {
        const value = supplied?.get(name) ?? this.names.find(name, origin);
        if (value === undefined) missing.add(name);
        return value === undefined ? placeholder : JSON.stringify(value).slice(1, -1);
      });
    const resolveToken = (token: string): string =>
      (token.includes(MARK) ? this.values.find(JsonNode.of(token).string ?? '', origin) : token) ?? resolveNames(token);
    const resolved = tryParseJson(text) === undefined ? resolveNames(text) : mapTokens(text, resolveToken);
    if (missing.size > 0) throw unresolved([...missing]);
    return resolved;
  }

  private noteValue(shown: string, real: JsonNode, typed: boolean): void {
    if (shown.length <= LONGEST_REMEMBERED) this.values.note(detached(shown), detached(real.raw), typed);
    // A server may write a placeholder itself, to be handed the secret. It gets its own text back.
    const original = real.string ?? real.raw;
    const replaced =
      original === shown
        ? Array.from(shown.matchAll(MASKED), ([whole, name = '']): [string, string] => [name, whole])
        : replacedIn(shown, original);
    for (const [name, text] of replaced) if (text !== undefined) this.names.note(detached(name), detached(text), typed);
  }
}

/** A slice would keep its whole message in memory. */
function detached(text: string): string {
  return structuredClone(text);
}
