// Puts real secrets in place of their decoys on the way out, and takes them out of what comes back.
// Bytes are handled as Latin-1 text, which leaves every other byte as it was.
import { Transform } from 'node:stream';
import type { SecretHost } from '../../../shared/observations.ts';
import { spellingsPattern } from '../../../shared/spellings.ts';
import { Masker } from '../../secrets/masker.ts';
import { SURROUNDINGS } from '../../secrets/secret-finder.ts';

export type Swap = Pick<SecretHost, 'name' | 'decoy' | 'real'>;
type Spelling = (text: string) => string;

/** Anything shorter turns up by chance. The masker finds it where it stands alone. */
const SHORTEST_REPLACED = 8;
/** A stream that is silent for so long has what was held back sent on. */
const PAUSE = 10;

const asBytes: Spelling = (text) => Buffer.from(text).toString('latin1');
const inJson: Spelling = (text) => asBytes(JSON.stringify(text).slice(1, -1));
const inBase64: Spelling = (text) => Buffer.from(text).toString('base64').replace(/=+$/, '');
const inHex: Spelling = (text) => Buffer.from(text).toString('hex');
const SPELLINGS: Spelling[] = [
  asBytes,
  inJson,
  encodeURIComponent,
  inBase64,
  inHex,
  (text) => inHex(text).toUpperCase(),
];

/** Swaps within one request, and remembers what it swapped. */
export class Swapper {
  readonly used = new Set<string>();
  /** Basic credentials that were encoded anew, which a reply may repeat. */
  readonly encoded: Swap[] = [];

  constructor(private readonly swaps: Swap[]) {}

  inPath(path: string): string {
    // A client that left the decoy's slashes and colons alone means the secret's to be left too.
    return this.swap(path, ({ decoy, real }, found) =>
      found === decoy && encodeURIComponent(decoy) !== decoy ? encodeURI(real) : encodeURIComponent(real),
    );
  }

  inHeader(value: string): string {
    const [, scheme, decoy] = /^(basic +)([\w+/=]+)$/i.exec(value) ?? [];
    if (!scheme || !decoy) return this.inText(value, '');
    const credentials = Buffer.from(decoy, 'base64').toString('latin1');
    const swapped = this.inText(credentials, '');
    if (swapped === credentials) return this.inText(value, '');
    const real = btoa(swapped);
    this.encoded.push({ name: 'credentials', decoy, real });
    return scheme + real;
  }

  inBody(body: Buffer, mediaType: string): Buffer {
    return this.swaps.length > 0 ? Buffer.from(this.inText(body.toString('latin1'), mediaType), 'latin1') : body;
  }

  private inText(text: string, mediaType: string): string {
    const spell = /json/i.test(mediaType) ? inJson : /urlencoded/i.test(mediaType) ? encodeURIComponent : asBytes;
    return this.swap(text, ({ decoy, real }, found) =>
      (found === decoy ? spell : found.includes('%') ? encodeURIComponent : inJson)(real),
    );
  }

  private swap(text: string, spell: (swap: Swap, found: string) => string): string {
    let swapped = text;
    for (const swap of this.swaps) {
      swapped = swapped.replace(new RegExp(spellingsPattern(swap.decoy), 'g'), (found) => {
        this.used.add(swap.name);
        return spell(swap, found);
      });
    }
    return swapped;
  }
}

/** A secret in a common spelling becomes its decoy. Whatever else the masker finds of it is crossed out. */
export class Scrubber {
  private readonly spellings: [real: string, decoy: string][];
  private readonly masker = new Masker();

  constructor(swaps: Swap[]) {
    this.spellings = swaps
      .filter(({ real }) => real.length >= SHORTEST_REPLACED)
      .flatMap(({ real, decoy }) => SPELLINGS.map((spell): [string, string] => [spell(real), spell(decoy)]))
      .toSorted(([a], [b]) => b.length - a.length);
    this.masker.learn(swaps.flatMap(({ real }) => [real, asBytes(real)].map((value) => ({ name: 'real', value }))));
  }

  scrub(text: string): string {
    return this.crossOut(this.replace(text));
  }

  /** For a body, in which a secret may be cut anywhere. */
  stream(): Transform {
    let before = '';
    let waiting = '';
    let pause: NodeJS.Timeout | undefined;
    const release = (kept: number): void => {
      const count = waiting.length - kept;
      if (count <= 0) return;
      const clean = this.crossOut(before + waiting).slice(before.length, before.length + count);
      before = (before + waiting.slice(0, count)).slice(-SURROUNDINGS);
      waiting = waiting.slice(count);
      stream.push(Buffer.from(clean, 'latin1'));
    };
    const stream: Transform = new Transform({
      transform: (chunk: Buffer, _encoding, done) => {
        waiting = this.replace(waiting + chunk.toString('latin1'));
        const begun = this.begunAtEnd(waiting);
        release(Math.max(begun, SURROUNDINGS));
        clearTimeout(pause);
        pause = setTimeout(release, PAUSE, begun);
        done();
      },
      flush: (done) => {
        release(0);
        done();
      },
    });
    return stream.on('close', () => clearTimeout(pause));
  }

  private replace(text: string): string {
    return this.spellings.reduce((result, [real, decoy]) => result.replaceAll(real, () => decoy), text);
  }

  /** Keeps the length. */
  private crossOut(text: string): string {
    let clean = '';
    for (const { start, end } of this.masker.settle(text, this.masker.find(text) ?? [])) {
      clean += text.slice(clean.length, start);
      clean += text.slice(clean.length, end).replace(/[^\r\n]/g, 'x');
    }
    return clean + text.slice(clean.length);
  }

  /** How many of the last characters may be the start of a secret. */
  private begunAtEnd(text: string): number {
    let longest = 0;
    for (const [real] of this.spellings) {
      for (let length = Math.min(real.length - 1, text.length); length > longest; length--)
        if (text.endsWith(real.slice(0, length))) longest = length;
    }
    return longest;
  }
}
