// Each line that a server prints is an entry of its own, but a table, a list or a private key takes several.
import { findLikelyCredentials, type Likely } from './likely-credentials.ts';

/** How much is read again with the next lines: a little, or more after a table or a list, which may go on. */
const NEAR = 4096;
const FAR = 65_536;
const LINE_OF_KEY = /[A-Za-z\d+/]{40}/;

/** A log may only mention how a private key begins, and then go on. A key's last line is a short one. */
function piecesOf(likely: Likely): Likely[] {
  const lines = [...likely.value.matchAll(/\S[^\r\n]*/g)];
  const isOfKey = (number: number): boolean => LINE_OF_KEY.test(lines[number]?.[0] ?? '');
  return lines
    .filter((_, number) => likely.kind !== 'private key' || isOfKey(number) || isOfKey(number - 1))
    .map(({ 0: value, index }) => ({ ...likely, value, at: likely.at + index }));
}

/** Whether a credential shows only by the lines before it. */
function needsHeading(text: string, last: Likely | undefined): boolean {
  if (!last) return false;
  const line = text.slice(text.lastIndexOf('\n', last.at) + 1, text.indexOf('\n', last.at));
  return !findLikelyCredentials(line).some(({ value }) => value === last.value);
}

/** Reads the lines of one stream as one text. */
export class PrintedLines {
  private before = '';

  /** The likely credentials of each of the next lines, placed within that line. */
  findIn(lines: string[]): Likely[][] {
    const text = `${this.before}${lines.join('\n')}\n`;
    const all = findLikelyCredentials(text)
      .flatMap(piecesOf)
      .toSorted((a, b) => a.at - b.at);
    let start = this.before.length;
    const pieces = all.filter(({ at }) => at >= start);
    let next = 0;
    this.before = text.slice(needsHeading(text, all.at(-1)) ? -FAR : -NEAR);
    return lines.map((line) => {
      const inside: Likely[] = [];
      for (let piece; (piece = pieces[next]) && piece.at < start + line.length; next++)
        inside.push({ ...piece, at: piece.at - start });
      start += line.length + 1;
      return inside;
    });
  }
}
