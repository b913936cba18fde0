// The forms in which a secret may turn up in text.
import { spellingsPattern, STABLE_RUN } from '../../shared/spellings.ts';

export type Encoding = 'plain' | 'base64' | 'hex';

export interface Needle {
  name: string;
  encoding: Encoding;
  /** Made when first needed, since most needles never are. */
  pattern: () => string;
  /** The longest stretch that every spelling of this form contains unchanged. */
  anchor: string;
}

const SHORTEST_MASKED = 4;
/** Anything shorter turns up inside other words by chance, so it is masked only standing alone, and never encoded. */
const SHORTEST_DISTINCT = 8;
const SHORTEST_LINE = 16;
const LONGEST_PIECE = 256;
const PIECE_OVERLAP = 16;
// Masking these would mangle the protocol and ordinary text, and give the value away by where the gaps fall.
const EVERYDAY_WORDS = new Set(
  'password secret token test testing admin root user postgres mysql redis example default demo local localhost name text type data method params result error content string object number message tools'.split(
    ' ',
  ),
);
/** Node prints no more of a buffer than this. */
const SHOWN_BYTES = 50;
const LINE_END = '(?:\\r?\\n|(?:\\\\{1,15}r)?\\\\{1,15}n)';
const WRAP = new RegExp(`${LINE_END}(?<=[\\w+/\\\\-]{32}${LINE_END})`, 'g');
const WORD_START = '(?:(?<![A-Za-z\\d])|(?<=\\\\[nrt]|%[\\dA-Fa-f]{2}|\\\\u[\\dA-Fa-f]{4}|\\[[\\d;]{1,12}m))';
const WORD_END = '(?![A-Za-z\\d])';

/** Overlapping pieces keep each expression small, whatever the size of the secret. */
function piecesOf(value: string): string[] {
  const characters = Array.from(value);
  const pieces = [];
  for (let at = 0; at + LONGEST_PIECE < characters.length; at += LONGEST_PIECE - PIECE_OVERLAP)
    pieces.push(characters.slice(at, at + LONGEST_PIECE).join(''));
  return [...pieces, characters.slice(-LONGEST_PIECE).join('')];
}

/** The characters that depend on `bytes` alone, for each of the three places where they can start in a group. */
function base64Cores(bytes: Buffer): string[] {
  return [0, 1, 2].flatMap((lead) => {
    const encoded = Buffer.concat([Buffer.alloc(lead), bytes]).toString('base64');
    const core = encoded.slice(Math.ceil((lead * 4) / 3), Math.floor(((lead + bytes.length) * 4) / 3));
    return [core, core.replaceAll('+', '-').replaceAll('/', '_')];
  });
}

/** Joins the lines into which `base64`, `xxd -p` and their like break their output. */
export function unwrapped(text: string): string {
  return text.includes('\\') || text.includes('\n') ? text.replace(WRAP, '') : text;
}

function patternOf(text: string, encoding: Encoding): string {
  return encoding === 'plain' ? spellingsPattern(text) : Array.from(text, spellingsPattern).join(`${LINE_END}?`);
}

function spacedHex(name: string, bytes: Buffer): Needle[] {
  const spaced = bytes.toString('hex').replace(/..(?!$)/g, '$& ');
  const forms = new Set([spaced, spaced.toUpperCase(), spaced.slice(0, SHOWN_BYTES * 3 - 1)]);
  return Array.from(forms, (text) => ({ name, encoding: 'hex', pattern: () => text, anchor: text }));
}

export function needlesFor(name: string, value: string): Needle[] {
  if (value.length < SHORTEST_MASKED || EVERYDAY_WORDS.has(value.toLowerCase())) return [];
  if (value.length < SHORTEST_DISTINCT)
    return [{ name, encoding: 'plain', pattern: () => WORD_START + spellingsPattern(value) + WORD_END, anchor: '' }];
  // stderr is recorded line by line, so each line of a key has to be known by itself.
  const lines = /[\r\n]/.test(value)
    ? value
        .split(/[\r\n]+/)
        .map((line) => line.trim())
        .filter((line) => line.length >= SHORTEST_LINE && !line.startsWith('-----'))
    : [];
  const forms = new Map<string, Encoding>();
  const pieces = piecesOf(value);
  for (const piece of pieces) {
    const bytes = Buffer.from(piece);
    for (const core of base64Cores(bytes)) forms.set(core, 'base64');
    for (const hex of [bytes.toString('hex'), bytes.toString('hex').toUpperCase()]) forms.set(hex, 'hex');
    forms.set(piece, 'plain');
  }
  for (const piece of lines.flatMap(piecesOf)) forms.set(piece, 'plain');
  const needles = Array.from(forms, ([text, encoding]) => ({
    name,
    encoding,
    pattern: () => patternOf(text, encoding),
    anchor: (text.match(STABLE_RUN) ?? []).reduce((longest, run) => (run.length > longest.length ? run : longest), ''),
  }));
  return [...needles, ...pieces.flatMap((piece) => spacedHex(name, Buffer.from(piece)))];
}
