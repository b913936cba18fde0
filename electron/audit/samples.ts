// Short samples of a file, and a search for thousands of them in one pass. The masker would take seconds for each
// megabyte, since samples of prose and code resemble almost any text.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

const MOST_SAMPLES = 8;
const LEAST_SPACING = 64;
const BYTES_READ = 256;
/** In letters and digits. */
const LONGEST = 40;
const SHORTEST = 16;
/** A read may begin inside a character or an escape. */
const UNSURE_START = 6;
/** Padding is in many texts. */
const LEAST_VARIETY = 6;
const HASH_BASE = 31;
const HASH_OF_OLDEST = Array.from({ length: SHORTEST }).reduce<number>((power) => Math.imul(power, HASH_BASE), 1);

function unescaped(text: string): string {
  return text
    .replace(/(?:%[\da-f]{2}){1,999}/gi, (run) => String(Buffer.from(run.replaceAll('%', ''), 'hex')))
    .replace(/\\{1,8}(?:u([\da-fA-F]{4})|[bfnrt])/g, (_, code?: string) =>
      code ? String.fromCharCode(parseInt(code, 16)) : ' ',
    );
}

/** What is left of a text however it is quoted, wrapped or indented. */
const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]{1,999}/gu, '');

/** Spread evenly, from the file's start to its end. */
export function samplesOf(path: string): string[] {
  const descriptor = openSync(path, 'r');
  try {
    const { size } = fstatSync(descriptor);
    const count = Math.min(MOST_SAMPLES, Math.ceil(size / LEAST_SPACING));
    const bytes = Buffer.alloc(BYTES_READ);
    return Array.from({ length: count }, (_, index) => {
      const place = index && Math.floor(((size - LEAST_SPACING) * index) / (count - 1));
      const text = bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, BYTES_READ, place));
      return lettersOf(unescaped(text))
        .slice(place && UNSURE_START)
        .slice(0, LONGEST);
    }).filter((sample) => sample.length >= SHORTEST && new Set(sample).size >= LEAST_VARIETY);
  } finally {
    closeSync(descriptor);
  }
}

/** Gives the hash of each stretch of `SHORTEST` letters, with its place. */
function eachHash(letters: string, visit: (hash: number, at: number) => void): void {
  for (let end = 0, hash = 0; end < letters.length; end++) {
    const oldest = end < SHORTEST ? 0 : Math.imul(letters.charCodeAt(end - SHORTEST), HASH_OF_OLDEST);
    hash = (Math.imul(hash, HASH_BASE) + letters.charCodeAt(end) - oldest) | 0;
    if (end >= SHORTEST - 1) visit(hash, end - SHORTEST + 1);
  }
}

export class SampleIndex {
  private readonly byStart = new Map<number, Set<string>>();

  add(sample: string): void {
    eachHash(sample.slice(0, SHORTEST), (hash) =>
      this.byStart.set(hash, (this.byStart.get(hash) ?? new Set<string>()).add(sample)),
    );
  }

  /** Also where the text has them escaped for JSON or a URL, or in base64. */
  foundIn(sent: string): Set<string> {
    const found = new Set<string>();
    if (this.byStart.size === 0) return found;
    const text = unescaped(sent);
    const decoded = Array.from(text.matchAll(/[\w+/-]{20}[\w+/-]*/g), ([run]) => Buffer.from(run, 'base64'));
    for (const letters of [text, unescaped(String(Buffer.concat(decoded)))].map(lettersOf))
      eachHash(letters, (hash, at) =>
        this.byStart.get(hash)?.forEach((sample) => letters.startsWith(sample, at) && found.add(sample)),
      );
    return found;
  }
}
