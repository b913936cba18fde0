// Spells the paths of a script's server for the folder that the script is in, so that the two can travel together.
import { statSync } from 'node:fs';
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
function respell(written: string, { from, to, home }: Relocation): string {
  const path = fromFolder(from, written);
  if (to === undefined || !isAbsolute(path) || path === home) return path;
  let shared = to;
  while (!isWithin(shared, path) && shared !== dirname(shared)) shared = dirname(shared);
  return shared === dirname(shared) || (shared !== to && isWithin(shared, home)) ? path : wayTo(to, path);
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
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
    const folder = written?.value || '.';
    const cwd = respell(folder, relocation);
    if (written) changes.set(written, cwd);
    else if (cwd !== '.') server.set('cwd', document.createNode(cwd));
    const absolute = fromFolder(relocation.from, folder);
    if (cwd === absolute) continue;
    // The server reads these, from its own folder. Only a file in there is surely a path that may be relative.
    for (const word of [...textsAt(server, ['command']), ...textsAt(server, ['args'])])
      if (isAbsolute(word.value) && isWithin(absolute, word.value) && isFile(word.value))
        changes.set(word, `./${wayTo(absolute, word.value)}`);
  }
  for (const [text, path] of changes) text.value = path;
}

/** The reverse, for the words of a command line. */
export function inFull(words: string[], cwd: string): string[] {
  return words.map((word) => (word.startsWith('./') ? resolve(cwd, word) : word));
}
