// Spells the paths of a script's server for the folder that the script is in, so that the two can travel together.
import { existsSync, statSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { type Document, isAlias, isMap, isScalar, isSeq, type Scalar, type YAMLMap } from 'yaml';
import { fromFolder } from '../environment/paths.ts';

/** Besides `cwd`, those that `profileOfServer` starts from the script's folder. */
const PATH_KEYS = [
  ['envFiles'],
  ...['caFile', 'clientCertificateFile', 'clientKeyFile', 'replays', 'roots'].map((option) => ['options', option]),
  ['options', 'sandbox', 'mounts'],
];

export interface Relocation {
  /** Where relative paths start now. */
  from: string;
  /** The script's folder. Without one, every path is spelled in full. */
  to?: string;
  home: string;
}

function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
}

const wayTo = (folder: string, path: string): string => relative(folder, path).split(sep).join('/') || '.';

/** Two paths travel together if they share a folder, other than the home folder or one above it. */
function sharedFolder(path: string, { to, home }: Relocation): string | undefined {
  if (to === undefined || !isAbsolute(path) || path === home) return undefined;
  let shared = to;
  while (!isWithin(shared, path) && shared !== dirname(shared)) shared = dirname(shared);
  return shared === dirname(shared) || (shared !== to && isWithin(shared, home)) ? undefined : shared;
}

function respell(written: string, relocation: Relocation): string {
  const path = fromFolder(relocation.from, written);
  return relocation.to !== undefined && sharedFolder(path, relocation) ? wayTo(relocation.to, path) : path;
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * A pasted command starts in the home folder for want of another. If its file travels with the script, the folder that
 * the two share takes that place, unless a word of the command leads to something from the home folder.
 */
function projectOf(words: string[], relocation: Relocation): string | undefined {
  const { home } = relocation;
  const isFromHome = (word: string): boolean => word !== '' && !isAbsolute(word) && existsSync(resolve(home, word));
  if (words.flatMap((word) => word.split('=')).some(isFromHome)) return undefined;
  const folders = words
    .filter((word) => isAbsolute(word) && isFile(word))
    .map((file) => sharedFolder(file, relocation));
  return folders.find((folder) => folder !== undefined && folder !== home);
}

export function relocateServers(document: Document, servers: YAMLMap[], relocation: Relocation): void {
  const textsAt = (node: unknown, [key, ...rest]: string[]): Scalar<string>[] => {
    const found = isAlias(node) ? node.resolve(document) : node;
    if (key !== undefined) return isMap(found) ? textsAt(found.get(key, true), rest) : [];
    if (isSeq(found)) return found.items.flatMap((item) => textsAt(item, []));
    return isScalar(found) && typeof found.value === 'string' ? [found as Scalar<string>] : [];
  };
  // Nothing changes until all is worked out, since an alias can lead to the same text twice.
  const changes = new Map<Scalar<string>, string>();
  for (const server of servers) {
    for (const text of PATH_KEYS.flatMap((keys) => textsAt(server, keys)))
      changes.set(text, respell(text.value, relocation));
    const [written] = textsAt(server, ['cwd']);
    if (!written && !server.has('command')) continue;
    const words = [...textsAt(server, ['command']), ...textsAt(server, ['args'])];
    const startsAtHome = fromFolder(relocation.from, written?.value || '.') === relocation.home;
    const project = startsAtHome
      ? projectOf(
          words.map(({ value }) => value),
          relocation,
        )
      : undefined;
    const folder = project ?? (written?.value || '.');
    const cwd = respell(folder, relocation);
    if (written) changes.set(written, cwd);
    else if (cwd !== '.') server.set('cwd', document.createNode(cwd));
    const absolute = fromFolder(relocation.from, folder);
    if (cwd === absolute) continue;
    // The server reads these, from its own folder. Only a file in there is surely a path that may be relative.
    for (const word of words)
      if (isAbsolute(word.value) && isWithin(absolute, word.value) && isFile(word.value))
        changes.set(word, `./${wayTo(absolute, word.value)}`);
  }
  for (const [text, path] of changes) text.value = path;
}

/** The reverse, for the words of a command line. */
export function inFull(words: string[], cwd: string): string[] {
  return words.map((word) => (word.startsWith('./') ? resolve(cwd, word) : word));
}
