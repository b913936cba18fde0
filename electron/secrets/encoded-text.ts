// Text in base64, which hides nothing from a reader. Pictures, sound and other binary data are left as they are.
import { isUtf8 } from 'node:buffer';
import { MASKED, placeholderFor } from '../../shared/entries.ts';

const DIGITS = String.raw`[A-Za-z\d+/]*`;
/** What a capture has in a known secret's place, and the digits that some writers of JSON escape. */
const GAP = String.raw`\[masked:[\w.-]+\]|\\+/|\\+u002[BFbf]`;
/** A resource's or a file's bytes, which may be in millions of lines: a repeated group would overflow the stack. */
const IN_MEMBER = String.raw`("(?:blob|data|content)\\*": ?\\*")([\w+/=\\[\]:.-]*[\w+/=\]])(?=\\*")`;
/** The bytes of a data: address, such as a source map. */
const IN_ADDRESS = String.raw`(;base64,)(${DIGITS}(?:(?:${GAP})${DIGITS}){0,200000}(?:=|\\+u003[Dd]){0,2})`;
const ENCODED = new RegExp(`${IN_MEMBER}|${IN_ADDRESS}`, 'g');
const SHORTEST = 8;

const unescaped = (base64: string): string =>
  base64.replace(/\\+(?:u00(..)|[rn])?/g, (_, hex?: string) => (hex ? String.fromCharCode(parseInt(hex, 16)) : ''));

const oddities = (text: string): number => text.replace(/[^\p{Cc}\ufffd]|\s/gu, '').length;

/** A placeholder stands for any number of digits, so those after it may start anywhere in a group of four. */
function textAfterGap(digits: string): string | undefined {
  const readings = [0, 1, 2, 3].map((lead) => Buffer.from('A'.repeat(lead) + digits, 'base64').subarray(lead));
  return readings
    .filter((bytes) => isUtf8(bytes))
    .map(String)
    .toSorted((a, b) => oddities(a) - oddities(b))[0];
}

/** Rules a picture out before all of it is decoded. */
function startsAsBinary(base64: string): boolean {
  const [start = ''] = /^[A-Za-z\d+/]{0,64}/.exec(base64) ?? [];
  return Buffer.from(start, 'base64').toString().slice(0, -1).includes('\ufffd');
}

function textOf(base64: string): string | undefined {
  if (base64.length < SHORTEST || startsAsBinary(base64)) return undefined;
  const pieces = unescaped(base64)
    .split(MASKED)
    .map((piece, index) => {
      if (index % 2 === 1) return placeholderFor(piece);
      if (/[^A-Za-z\d+/=]/.test(piece)) return undefined;
      if (index > 0) return textAfterGap(piece);
      const bytes = Buffer.from(piece, 'base64');
      return isUtf8(bytes) ? bytes.toString() : undefined;
    });
  return pieces.includes(undefined) ? undefined : pieces.join('');
}

/** Rewrites each encoded text. One that does not change keeps its digits. */
export function mapEncodedText(text: string, rewrite: (content: string) => string): string {
  return text.replace(ENCODED, (whole, member?: string, value?: string, address?: string, bytes?: string) => {
    const content = textOf(value ?? bytes ?? '');
    const rewritten = content && rewrite(content);
    return rewritten && rewritten !== content ? (member ?? address) + Buffer.from(rewritten).toString('base64') : whole;
  });
}
