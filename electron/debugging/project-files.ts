// Which files a server's stack trace may make Porthole read: source code in its own project, and nothing else.
import { realpathSync, statSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readBytes } from '../base/user-text.ts';

const SOURCE = /\.([cm]?[jt]sx?|py|go|rs|java|kts?|scala|cs|fs|vb)$/i;
const SOURCE_MAP = /\.map$/i;
/** Hidden files, dependencies, and code that is named for holding secrets. */
const OFF_LIMITS = /^(\.|node_modules$|(site|dist)-packages$|_?(env|secrets?|credentials?)(\.|$))/i;
const JAVA_FOLDERS = ['src/main/java', 'src/main/kotlin', 'src'];
const LARGEST_FILE = 16_000_000;

export interface Project {
  folder: string;
  /** Where the server runs. */
  cwd: string;
  /** Set for a script that lies loose, as in the home folder. No other file is then read. */
  only?: string[];
}

export interface ProjectFile {
  path: string;
  /** Relative to the project. */
  name: string;
  savedAt: number;
}

/** Links are followed first, so that none leads out of the project or to another kind of file. */
function admit({ folder, only }: Project, named: string, kind: RegExp): ProjectFile | undefined {
  try {
    // On Windows, even looking at a network path signs in to its host.
    if (/^[\\/]{2}/.test(named) && !named.startsWith(folder + sep)) return undefined;
    const path = realpathSync(named);
    const name = relative(realpathSync(folder), path);
    const stats = statSync(path);
    const isInside = !isAbsolute(name) && !name.split(sep).some((part) => OFF_LIMITS.test(part));
    const isListed = only?.some((file) => realpathSync(file) === path) ?? true;
    if (!isInside || !isListed || !kind.test(path) || !stats.isFile() || stats.size > LARGEST_FILE) return undefined;
    return { path, name: name.replaceAll(sep, '/'), savedAt: stats.mtimeMs };
  } catch {
    return undefined;
  }
}

function pathOf(named: string): string {
  try {
    return named.startsWith('file:') ? fileURLToPath(named) : named;
  } catch {
    return '';
  }
}

/** Takes a file as a runtime names it. */
export function findSource(project: Project, named: string): ProjectFile | undefined {
  const { folder, cwd } = project;
  const path = pathOf(named);
  const starts = isAbsolute(path) ? [folder] : [folder, cwd, ...JAVA_FOLDERS.map((below) => resolve(folder, below))];
  return starts.map((start) => admit(project, resolve(start, path), SOURCE)).find(Boolean);
}

export const findSourceMap = (project: Project, url: string): ProjectFile | undefined =>
  admit(project, pathOf(url), SOURCE_MAP);

export const textOf = ({ path }: ProjectFile): string => new TextDecoder().decode(readBytes(path, LARGEST_FILE));
