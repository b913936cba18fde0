// Reads .env files. Libraries pass over a line that they cannot read, and take `C:\new` for a line break.
import { Failure, messageOf } from '../../shared/failure.ts';
import { readText } from '../base/user-text.ts';

const SETTING = /^\s*(?:export\s+)?([\w.-]+)\s*(?:=|:\s)(.*)/s;
const CLOSING_QUOTES: Record<string, string> = { '"': '"', "'": "'", '`': '`', '“': '”', '‘': '’' };
/** A drive, a share, `.\` or `%NAME%\`, at the start of a value or of one of its parts. */
const WINDOWS_PATH = /(^|[\s;=,])([A-Za-z]:|%\w+%)\\|^(\.{1,2}|~|\\)\\/;
const ONLY_COMMENT = /\s*$|\s+#/y;

function endsLine(line: string, at: number): boolean {
  ONLY_COMMENT.lastIndex = at;
  return ONLY_COMMENT.test(line);
}

/** Where `quote` stands in a line. With `escapes`, not after a backslash. */
function quotesIn(line: string, quote: string, escapes: boolean): number[] {
  const places = [];
  for (let at = 0; at < line.length; at++) {
    if (escapes && line[at] === '\\') at++;
    else if (line[at] === quote) places.push(at);
  }
  return places;
}

function unescaped(text: string): string {
  // A backslash before any other letter, as in `logs\app\new`, shows that none was meant as an escape.
  const isPath = !text.includes('\\"') && /\\[^nrt\W]/.test(text.replaceAll('\\\\', ''));
  return isPath ? text : text.replace(/\\([nr"\\$])/g, (_, next: string) => ({ n: '\n', r: '\r' })[next] ?? next);
}

function plainValue(written: string, name: string, line: number): string {
  const [value = ''] = written.split('#', 1);
  if (value !== written && /\S$/.test(value || name))
    throw new Error(`line ${line}: the # in ${name} could start a comment; put the value in quotes`);
  return value.trim();
}

/** The value that starts on line `first`, and the line on which it ends. Nothing, unless quotes enclose it whole. */
function quotedValue(written: string, lines: string[], first: number): { value: string; last: number } | undefined {
  const quote = CLOSING_QUOTES[written.charAt(0)];
  if (!quote) return undefined;
  const escapes = quote === '"' && !WINDOWS_PATH.test(written.slice(1));
  const parts: string[] = [];
  for (let last = first; last < lines.length; last++) {
    const line = last === first ? written.slice(1) : (lines[last] ?? '');
    const quotes = quotesIn(line, quote, escapes);
    const end = (last === first ? quotes : quotes.slice(0, 1)).find((at) => endsLine(line, at + 1));
    parts.push(line.slice(0, end));
    if (end !== undefined) return { value: escapes ? unescaped(parts.join('\n')) : parts.join('\n'), last };
    if (quotes.length > 0 && last === first) return undefined;
    // This one opens a later value, which must not be swallowed.
    if (quotes.length > 0) break;
  }
  throw new Error(`line ${first + 1} opens a quote that is never closed`);
}

export function parseEnvFile(text: string): Record<string, string> {
  const lines = text.split(/\r\n?|\n/);
  const variables = new Map<string, string>();
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (/^\s*(#|$)/.test(line)) continue;
    const [, name, written = ''] = SETTING.exec(line) ?? [];
    if (!name) throw new Error(`line ${at + 1} is not NAME=VALUE`);
    const quoted = quotedValue(written.trimStart(), lines, at);
    variables.set(name, quoted?.value ?? plainValue(written, name, at + 1));
    at = quoted?.last ?? at;
  }
  return Object.fromEntries(variables);
}

export function readEnvFile(path: string): Record<string, string> {
  try {
    return parseEnvFile(readText(path));
  } catch (error) {
    throw new Failure('input', `${path} ${messageOf(error)}`);
  }
}
