// Finds which of many needles a text may hold, looking at only a fraction of its characters.
import { type Needle, unwrapped } from './needles.ts';

const GRAM = 4;
const WINDOW = 12;
/** Any window of the text covers one probed gram whole. */
const STRIDE = WINDOW - GRAM + 1;
const HASH_BITS = 22;

interface Placement {
  needle: Needle;
  window: string;
  offset: number;
}

function hashAt(text: string, at: number): number {
  const gram =
    text.charCodeAt(at) ^
    (text.charCodeAt(at + 1) << 8) ^
    (text.charCodeAt(at + 2) << 16) ^
    (text.charCodeAt(at + 3) << 24);
  return Math.imul(gram, 0x9e3779b1) >>> (32 - HASH_BITS);
}

export class NeedleSet {
  /** A bit for each hash. It is sparse enough that a probe seldom gets further. */
  private readonly present = new Int32Array(2 ** HASH_BITS / 32);
  private readonly placements = new Map<number, Placement[]>();
  /** Needles with no long anchor. They are few, and share one expression. */
  private readonly loose: Needle[] = [];
  private anyLoose: RegExp | undefined;

  add(needle: Needle): void {
    if (needle.anchor.length < WINDOW) {
      this.loose.push(needle);
      this.anyLoose = undefined;
      return;
    }
    // The end, because keys of one vendor share their start.
    const window = needle.anchor.slice(-WINDOW);
    for (let offset = 0; offset < STRIDE; offset++) {
      const hash = hashAt(window, offset);
      this.present[hash >>> 5] = (this.present[hash >>> 5] ?? 0) | (1 << hash);
      this.placements.set(hash, [...(this.placements.get(hash) ?? []), { needle, window, offset }]);
    }
  }

  candidatesIn(text: string): Set<Needle> | undefined {
    const found = this.placements.size > 0 ? this.anchoredIn(text) : undefined;
    if (this.loose.length === 0) return found;
    this.anyLoose ??= new RegExp(this.loose.map(({ pattern }) => pattern()).join('|'));
    return this.anyLoose.test(text) ? new Set([...(found ?? []), ...this.loose]) : found;
  }

  private anchoredIn(text: string): Set<Needle> | undefined {
    const joined = unwrapped(text);
    const found = this.probe(text, undefined);
    return joined.length === text.length ? found : this.probe(joined, found);
  }

  private probe(text: string, found: Set<Needle> | undefined): Set<Needle> | undefined {
    const { present } = this;
    for (let at = 0, last = text.length - GRAM; at <= last; at += STRIDE) {
      const hash = hashAt(text, at);
      if (((present[hash >>> 5] ?? 0) & (1 << hash)) === 0) continue;
      for (const { needle, window, offset } of this.placements.get(hash) ?? []) {
        if (text.startsWith(window, at - offset)) (found ??= new Set()).add(needle);
      }
    }
    return found;
  }
}
