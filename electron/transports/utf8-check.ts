// Decoding replaces what is not UTF-8 in silence, so the bytes are checked on their way there.
import { isUtf8 } from 'node:buffer';
import { noteEvent, type Timeline } from '../../shared/entries.ts';

type Sender = 'server' | 'host';

/** They differ because only the server's bytes are a finding against it. */
const TITLES: Record<Sender, string> = { server: 'not UTF-8', host: 'input not UTF-8' };
const LONGEST_CHARACTER = 4;
/** A character that the next chunk may go on with, in bytes that are read as Latin-1. */
const OPEN_END = /(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})$/;

/** Only the bytes themselves: the text around them may be a secret, which masking would not know in this form. */
function firstBadBytes(bytes: Buffer): string {
  const mended = Buffer.from(bytes.toString());
  const at = bytes.findIndex((byte, index) => byte !== mended[index]);
  const [run = ''] = /[\x80-\xff]+/.exec(bytes.toString('latin1', Math.max(at, 0), at + LONGEST_CHARACTER)) ?? [];
  return Array.from(run, (byte) => ` 0x${byte.charCodeAt(0).toString(16).toUpperCase()}`).join('');
}

/** Gives a function that takes a stream's chunks, cut anywhere, and warns of each that is not UTF-8. */
export function utf8Check(timeline: Timeline, via?: number, sender: Sender = 'server'): (chunk: Buffer) => void {
  let carried: Buffer | undefined;
  return (chunk) => {
    const bytes = carried ? Buffer.concat([carried, chunk]) : chunk;
    const open =
      OPEN_END.exec(bytes.toString('latin1', Math.max(0, bytes.length - LONGEST_CHARACTER)))?.[0].length ?? 0;
    const whole = bytes.subarray(0, bytes.length - open);
    carried = open > 0 ? bytes.subarray(whole.length) : undefined;
    if (isUtf8(whole)) return;
    const text = `The ${sender} sent bytes that are not UTF-8, first${firstBadBytes(whole) || ' a character that is cut short'}. They show as \uFFFD.`;
    noteEvent(timeline, TITLES[sender], text, { level: 'warning', via });
  };
}
