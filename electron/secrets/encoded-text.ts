// Text in base64, which hides nothing from a reader. Pictures, sound and other binary data are left as they are.
import { isUtf8 } from 'node:buffer';
import { MASKED, placeholderFor } from '../../shared/entries.ts';
import { decodeText, encodeLike, isUtf16 } from '../base/user-text.ts';

const DIGITS = String.raw`[A-Za-z\d+/]*`;
/** What a capture has in a known secret's place, and the digits that some writers of JSON escape. */
const GAP = String.raw`\[masked:[\w.-]+\]|\\+/|\\+u002[BFbf]`;
/** A resource's or a file's bytes, which may be in millions of lines: a repeated group would overflow the stack. */
const IN_MEMBER = String.raw`("(?:blob|data|content)\\*": ?\\*")([\w+/=\\[\]:.-]*[\w+/=\]])(?=\\*")`;
/** The bytes of a data: address, such as a source map. */
const IN_ADDRESS = String.raw`(;base64,)(${DIGITS}(?:(?:${GAP})${DIGITS}){0,200000}(?:=|\\+u003[Dd]){0,2})`;
const ENCODED = new RegExp(`${IN_MEMBER}|${IN_ADDRESS}`, 'g');
const SHORTEST = 8;
const TEXT_TYPE = /(?:mime_?type\\*": ?\\*"|data:)(?:text\/|[\w.+/-]*[/+](?:json|xml|yaml|javascript|sql)\b)/i;
/** How far from its bytes a media type is looked for. */
const NEARBY = 2000;
const LEFT_OUT = `${placeholderFor('unreadable')} This text was left out: it could not be searched in its encoding.`;

type Rewrite = (content: string) => string;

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

/** Apart from white space, the end-of-file mark and the escape of a colour. */
const isControl = (byte: number): boolean => byte < 0x09 || (byte > 0x0d && byte < 0x1a);

/** By the media type in the same address or object. A blob that has no control characters is text under any type. */
function isMeantAsText({ 0: whole, 1: member, 2: value = '', index, input }: RegExpExecArray): boolean {
  const before = input.slice(Math.max(0, index - NEARBY), index);
  if (!member) return TEXT_TYPE.test(before.slice(before.lastIndexOf('data:')));
  // Under another name, it may be a plain word that only looks like base64.
  if (!member.startsWith('"blob')) return false;
  const [after = ''] = input.slice(index + whole.length, index + whole.length + NEARBY).split(/[{}]/, 1);
  if (TEXT_TYPE.test(before.slice(before.lastIndexOf('{') + 1) + after)) return true;
  return !Buffer.from(unescaped(value.slice(0, NEARBY)), 'base64').some(isControl);
}

function rewriteBytes(match: RegExpExecArray, rewrite: Rewrite, needsEveryWord: boolean): Buffer | undefined {
  const base64 = match[2] ?? match[4] ?? '';
  const changed = (content: string, encode: (text: string) => Buffer): Buffer | undefined => {
    const rewritten = rewrite(content);
    return rewritten === content ? undefined : encode(rewritten);
  };
  const content = textOf(base64);
  // Zeros are a sign of UTF-16 without its mark.
  if (content !== undefined && !(content.includes('\0') && isMeantAsText(match)))
    return changed(content, (text) => Buffer.from(text));
  const isText = isMeantAsText(match);
  const isMarked = isUtf16(Buffer.from(unescaped(base64.slice(0, 40)), 'base64'));
  if (base64.length < SHORTEST || !(isText || isMarked)) return undefined;
  const leftOut = isText ? Buffer.from(LEFT_OUT) : undefined;
  if (base64.includes('[masked:')) return leftOut;
  const bytes = Buffer.from(unescaped(base64), 'base64');
  try {
    return changed(decodeText(bytes), (text) => encodeLike(bytes, text));
  } catch {
    if (!isText || needsEveryWord) return leftOut;
    return changed(bytes.toString('latin1'), (text) => Buffer.from(text, 'latin1'));
  }
}

/**
 * Rewrites each encoded text. One that does not change keeps its digits. In an unknown encoding only ASCII is sure to
 * be found, so with `needsEveryWord` such a text is left out.
 */
export function mapEncodedText(text: string, rewrite: Rewrite, needsEveryWord: boolean): string {
  let mapped = '';
  let done = 0;
  for (const match of text.matchAll(ENCODED)) {
    const bytes = rewriteBytes(match, rewrite, needsEveryWord);
    if (!bytes) continue;
    mapped += text.slice(done, match.index) + (match[1] ?? match[3]) + bytes.toString('base64');
    done = match.index + match[0].length;
  }
  return mapped + text.slice(done);
}
