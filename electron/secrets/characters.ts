// Reads text as its author meant it: escapes undone, however deeply nested, and colour codes left out.

/** Stands for a colour code. */
const NOTHING = -1;
const [ESC, PERCENT, AMPERSAND, BACKSLASH] = [0x1b, 0x25, 0x26, 0x5c];
const [QUOTE, APOSTROPHE, COMMA, BACKTICK] = [0x22, 0x27, 0x2c, 0x60];
const NAMED: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ' };
const CONTROLS = new Map(
  Object.entries({ n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' }).map(([letter, control]) => [
    letter.charCodeAt(0),
    control.charCodeAt(0),
  ]),
);
/** What may follow each character that opens an escape. The groups are hex, decimal, octal and a name. */
const BODIES = new Map([
  [BACKSLASH, /(?:u(?=[\da-fA-F]{4})|x)((?<=u)....|[\da-fA-F]{2})|U(000[\da-fA-F]{5})|([0-3][0-7]{2}|0)|[eE](?=\[\d)/y],
  [PERCENT, /([\da-fA-F]{2})/y],
  [AMPERSAND, /(?:#[xX]([\da-fA-F]{1,5})|#(\d{1,6})|(amp|lt|gt|quot|apos|nbsp));/y],
  [ESC, /\[[\d;:?]{0,40}[A-Za-z]|\(B/y],
]);

/** The character that was read last, and where it ends. It is shared, since an object for each would be slow. */
export const cursor = { code: 0, end: 0 };

function codeOf(opener: number, [, hex, second, third]: RegExpExecArray): number {
  if (hex) return parseInt(hex, 16);
  if (opener === ESC) return NOTHING;
  if (opener === AMPERSAND) return second ? Number(second) : (NAMED[third ?? ''] ?? '').charCodeAt(0);
  return second ? parseInt(second, 16) : third ? parseInt(third, 8) : ESC;
}

function readEscaped(text: string, at: number, literally: boolean): void {
  cursor.code = text.charCodeAt(at);
  cursor.end = at + 1;
  if (literally) return;
  for (let body; (body = BODIES.get(cursor.code));) {
    const next = text.charCodeAt(cursor.end);
    if (cursor.code === BACKSLASH && (next === QUOTE || next === BACKSLASH || CONTROLS.has(next))) {
      cursor.code = CONTROLS.get(next) ?? next;
      cursor.end++;
      continue;
    }
    body.lastIndex = cursor.end;
    const match = body.exec(text);
    if (!match) return;
    cursor.code = codeOf(cursor.code, match);
    cursor.end = body.lastIndex;
  }
}

/** Moves `cursor` over one character. The bytes of UTF-8 and the halves of a surrogate pair make one. */
export function readCharacter(text: string, at: number, literally = false): void {
  readEscaped(text, at, literally);
  const { code: lead, end } = cursor;
  if (lead >= 0xd800 && lead < 0xdc00) {
    readEscaped(text, end, literally);
    if (cursor.code >> 10 === 0x37)
      return void (cursor.code = 0x10000 + ((lead & 0x3ff) << 10) + (cursor.code & 0x3ff));
  } else if (lead >= 0xc2 && lead <= 0xf4) {
    let missing = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    let code = lead & (0x3f >> missing);
    for (; missing > 0; missing--) {
      readEscaped(text, cursor.end, literally);
      if (cursor.code >> 6 !== 2) break;
      code = (code << 6) | (cursor.code & 0x3f);
    }
    if (missing === 0) return void (cursor.code = code);
  }
  cursor.code = lead;
  cursor.end = end;
}

/**
 * The byte by which a character is compared, or 0 for one that wrapping, quoting and listing add and remove.
 * The two alphabets of base64 compare equal.
 */
export function unitOf(code: number): number {
  if (code >= 0x80) return 0x80 | (code % 127);
  const isQuote = code === QUOTE || code === APOSTROPHE || code === BACKTICK;
  if (code <= 0x20 || isQuote || code === BACKSLASH || code === COMMA) return 0;
  return code === 0x2b ? 0x2d : code === 0x2f ? 0x5f : code;
}

export const opensEscape = (code: number): boolean => BODIES.has(code);

export const isAlphanumeric = (code = 0): boolean =>
  (code >= 0x30 && code <= 0x39) || (code < 0x80 && (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a);

/** A text's characters with their places, and among them the units that are compared. */
export class Reading {
  readonly codes: number[] = [];
  readonly starts: number[] = [];
  readonly ends: number[] = [];
  readonly units: number[] = [];
  /** For each unit, which character it is. */
  readonly places: number[] = [];

  constructor(text: string, literally = false) {
    for (let at = 0; at < text.length;) {
      let code = text.charCodeAt(at);
      let end = at + 1;
      if (code >= 0x80 || code === BACKSLASH || code === PERCENT || code === AMPERSAND || code === ESC) {
        readCharacter(text, at, literally);
        ({ code, end } = cursor);
      }
      if (code !== NOTHING) this.add(code, at, end);
      at = end;
    }
  }

  /** The place of a unit among the characters. */
  placeOf(unit: number): number {
    return this.places[unit] ?? (unit < 0 ? -1 : this.codes.length);
  }

  /** One UTF-16 unit for each character, so that places carry over. */
  toString(): string {
    return Buffer.from(Uint16Array.from(this.codes).buffer).toString('utf16le');
  }

  private add(code: number, start: number, end: number): void {
    const unit = unitOf(code);
    if (unit !== 0) {
      this.units.push(unit);
      this.places.push(this.codes.length);
    }
    this.codes.push(code);
    this.starts.push(start);
    this.ends.push(end);
  }
}
