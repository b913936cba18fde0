// Reads the head of a stored entry straight from its bytes. A flood passes through here, so nothing is allocated.
import { ENTRY_KINDS, type Direction, type Level } from '../entries.ts';

const NO_BODY = -1;
const SPACE = 0x20;
const COMMA = 0x2c;
const COLON = 0x3a;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const KIND_VALUES = ENTRY_KINDS.map((kind) => `${kind}"`);

export class HeadReader {
  n = 0;
  t = 0;
  /** Its place in `ENTRY_KINDS`. */
  kind = 0;
  dir: Direction | undefined;
  level: Level | undefined;
  leaks = false;
  byAudit = false;
  // Entry numbers, with 0 for none.
  re = 0;
  under = 0;
  via = 0;
  /** Of the message or the text, in bytes. */
  size = 0;
  /** Where the `server`, `method` and `tool` fields lie. */
  namesStart = 0;
  namesEnd = 0;
  private bytes: Uint8Array = new Uint8Array(0);
  private at = 0;
  private end = 0;

  /** Whether the line of `length` bytes at `start` is an entry. `bytes` need hold only its head. */
  read(bytes: Uint8Array, start: number, length: number): boolean {
    this.bytes = bytes;
    this.at = start;
    this.end = Math.min(bytes.length, start + length);
    if (!this.skip('{"n":')) return false;
    this.n = this.number();
    if (!this.skip(',"t":')) return false;
    this.t = this.number();
    if (!this.skip(',"kind":"')) return false;
    this.kind = 0;
    while (!this.skip(KIND_VALUES[this.kind] ?? '')) this.kind++;
    if (this.kind === ENTRY_KINDS.length) return false;
    this.dir = this.skip(',"dir":"in"') ? 'in' : this.skip(',"dir":"out"') ? 'out' : undefined;
    this.re = this.skip(',"re":') ? this.number() : 0;
    this.under = this.skip(',"under":') ? this.number() : 0;
    this.level = this.skip(',"level":"error"') ? 'error' : this.skip(',"level":"warning"') ? 'warning' : undefined;
    this.leaks = this.skip(',"leak":[');
    if (this.leaks) {
      while (this.skipString('"') || this.skip(','));
      this.skip(']');
    }
    this.byAudit = this.skip(',"by":"audit"');
    this.namesStart = this.at;
    this.skipString(',"server":"');
    if (this.skipString(',"method":"')) this.skipString(',"tool":"');
    this.namesEnd = this.at;
    this.via = this.skip(',"via":') ? this.number() : 0;
    this.size = this.skip(',"size":') ? this.number() : this.bodySize(start + length);
    return this.size !== NO_BODY;
  }

  private bodySize(lineEnd: number): number {
    do {
      if (this.skip(',"message":')) return Math.max(0, lineEnd - this.at - '}'.length);
      if (this.skip(',"text":')) return Math.max(0, lineEnd - this.at - '""}'.length);
    } while (this.skipString(',"eventId":"') || this.skipString(',"note":"') || this.skipString(',"title":"'));
    // Anything else is a field out of place or with an unknown value, and those after it have not been read.
    return this.skip(',"exchange":') ? 0 : NO_BODY;
  }

  /** A space may follow a comma or a colon, as Python writes JSON. */
  private skip(text: string): boolean {
    const { bytes } = this;
    let { at } = this;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (bytes[at++] !== code) return false;
      if ((code === COMMA || code === COLON) && bytes[at] === SPACE) at++;
    }
    this.at = at;
    return true;
  }

  /** `opening` ends with the string's first quote. */
  private skipString(opening: string): boolean {
    if (!this.skip(opening)) return false;
    const { bytes, end } = this;
    let { at } = this;
    while (at < end && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
    this.at = Math.min(at + 1, end);
    return true;
  }

  private number(): number {
    let [digits, scale] = [0, 0];
    for (; ; this.at++) {
      const byte = this.bytes[this.at] ?? 0;
      if (byte === 0x2e) scale = 1;
      else if (byte < 0x30 || byte > 0x39) return digits / (scale || 1);
      else {
        digits = digits * 10 + byte - 0x30;
        scale *= 10;
      }
    }
  }
}
