// Small questions about paths, for which a missing or unreadable file is an answer and not an error.
import { type Dirent, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { orNothing } from '../base/or-nothing.ts';
import { readBytes } from '../base/user-text.ts';

/** Whether `path` is `folder` or lies in it. */
export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

export const realPath = (path: string): string | undefined => orNothing(() => realpathSync.native(path));
export const isFolder = (path: string): boolean => orNothing(() => statSync(path).isDirectory()) ?? false;
export const isFile = (path: string): boolean => orNothing(() => statSync(path).isFile()) ?? false;
export const entriesOf = (folder: string): Dirent[] =>
  orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** A stray byte is no reason to overlook a credential file, so nothing is refused for its encoding. */
export const textOf = (path: string, limit?: number): string | undefined =>
  orNothing(() => legacyHookDecode(readBytes(path, limit), 'utf-8'));

/** `path` and each folder above it. */
export function upwardFrom(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...upwardFrom(dirname(path))];
}

export const withTilde = (path: string, home: string): string =>
  isWithin(path, home) ? `~${path.slice(home.length)}` : path;
