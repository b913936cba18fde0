// The one place where a user's file becomes text.
import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { formatSize } from '../../shared/format.ts';

const LARGEST_FILE = 1_000_000;

export function readBytes(path: string, largest = LARGEST_FILE): Buffer {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error(stats ? 'is not a file' : 'does not exist');
  if (stats.size > largest) throw new Error(`is larger than ${formatSize(largest)}`);
  return readFileSync(path);
}

/** A character that could not be read is refused, since it may be part of a password or a path. */
export function decodeText(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes, 'utf-8');
  if (text.includes('\0') || (text.includes('\ufffd') && !isUtf8(bytes)))
    throw new Error('is not UTF-8 text; save it as UTF-8');
  return text;
}

export function readText(path: string, largest?: number): string {
  return decodeText(readBytes(path, largest));
}

export function isUtf16(bytes: Uint8Array): boolean {
  return getBOMEncoding(bytes)?.startsWith('utf-16') ?? false;
}

/** An edited text, saved as its file was. */
export function encodeLike(original: Uint8Array, text: string): Buffer {
  const encoding = getBOMEncoding(original);
  const bytes = Buffer.from(encoding ? `\ufeff${text}` : text, isUtf16(original) ? 'utf16le' : 'utf8');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
