// Small questions about paths, for which a missing or unreadable file is an answer and not an error.
import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, sep } from 'node:path';

function orNothing<Value>(ask: () => Value): Value | undefined {
  try {
    return ask();
  } catch {
    return undefined;
  }
}

/** Whether `path` is `folder` or lies in it. */
export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

export const realPath = (path: string): string | undefined => orNothing(() => realpathSync.native(path));
export const isFolder = (path: string): boolean => orNothing(() => statSync(path).isDirectory()) ?? false;
export const isFile = (path: string): boolean => orNothing(() => statSync(path).isFile()) ?? false;
export const entriesOf = (folder: string): Dirent[] =>
  orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** Only of a plain file of at most `limit` bytes: reading a pipe would never end. */
export const textOf = (path: string, limit = 4_000_000): string | undefined =>
  orNothing(() => (isFile(path) && statSync(path).size <= limit ? readFileSync(path, 'utf8') : undefined));

/** `path` and each folder above it. */
export function upwardFrom(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...upwardFrom(dirname(path))];
}

export const withTilde = (path: string, home: string): string =>
  isWithin(path, home) ? `~${path.slice(home.length)}` : path;
