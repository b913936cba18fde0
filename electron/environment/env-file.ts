import { readFileSync, statSync } from 'node:fs';
import { parse } from 'dotenv';
import { Failure, messageOf } from '../../shared/failure.ts';
import { formatSize } from '../../shared/format.ts';

const LARGEST_FILE = 1_000_000;
const SETTING = /^\s*(?:export\s+)?([\w.-]+)\s*(?:=|:\s)\s*(.*)/;

export function readText(path: string, largest = LARGEST_FILE): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error(stats ? 'is not a file' : 'does not exist');
  if (stats.size > largest) throw new Error(`is larger than ${formatSize(largest)}`);
  return decodeText(readFileSync(path));
}

export function decodeText(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error('is not UTF-8 text; save it as UTF-8');
  }
}

/** dotenv passes over what it cannot read, which would start the server with a setting missing or cut short. */
function checkLines(text: string): void {
  let open: { quote: string; line: number } | undefined;
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (open) {
      if (line.includes(open.quote)) open = undefined;
      continue;
    }
    if (/^\s*(#|$)/.test(line)) continue;
    const [, name, value = ''] = SETTING.exec(line) ?? [];
    if (!name) throw new Error(`line ${index + 1} is not NAME=VALUE`);
    const quote = /^["'`]/.exec(value)?.[0];
    if (quote && !value.includes(quote, 1)) open = { quote, line: index + 1 };
    if (!quote && /^[^#]*[^\s#]#/.test(value))
      throw new Error(`line ${index + 1}: the # in ${name} could start a comment; put the value in quotes`);
  }
  if (open) throw new Error(`line ${open.line} opens a quote that is never closed`);
}

export function readEnvFile(path: string): Record<string, string> {
  try {
    const text = readText(path);
    checkLines(text);
    return parse(text);
  } catch (error) {
    throw new Failure('input', `${path} ${messageOf(error)}`);
  }
}
