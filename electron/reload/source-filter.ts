// Which files and folders are watched.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, extname, join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import picomatch from 'picomatch';
import { DEPENDENCIES, isInside, isSource, type Sources, statOf } from './project.ts';

const OUTPUT_FOLDER = /^(dist|target|obj|coverage|\..+)$/;
/** What editors leave behind, and what only a program writes. */
const NEVER_SAVED =
  /(\.(log|jsonl|pid|lock|te?mp|sw[a-px]|pyc|db|sqlite3?|tsbuildinfo)|-(wal|shm|journal)|~|___)$|^(\.#|#|4913$)/;

const withSlashes = (path: string): string => path.replaceAll(sep, '/');

/** A folder or a file, and which of the files in it count. */
interface Root {
  path: string;
  counts: (file: string) => boolean;
  /** Its folders are left out. */
  shallow?: boolean;
}

function rootOfPath(path: string): Root {
  const { base, isGlob } = picomatch.scan(withSlashes(path));
  if (!isGlob || existsSync(path)) return { path, counts: () => true };
  const matches = picomatch(withSlashes(path), { dot: true });
  return { path: join(base), counts: (file) => matches(withSlashes(file)) };
}

function rootsOf({ project, entries, paths, build, others = [] }: Sources): Root[] {
  const code = (path: string): Root => ({ path, counts: isSource });
  const rootsOfEntry = (entry: string): Root[] => {
    const folder = dirname(entry);
    // A script in a folder such as the home folder, which is too wide to be a project.
    if (!project) return [{ path: folder, shallow: true, counts: (file) => extname(file) === extname(entry) }];
    // Without a build of ours, another program may make what the command runs, in a folder that git ignores.
    return build || !isInside(project, entry) ? [] : [code(entry), code(folder)];
  };
  const own = project ? [code(project)] : [];
  return [...own, ...entries.flatMap(rootsOfEntry), ...paths.map(rootOfPath), ...others.flatMap(rootsOf)];
}

export class SourceFilter {
  private readonly roots: Root[];
  private readonly excluded: Root[];
  private readonly rules = new Map<string, Ignore | undefined>();

  constructor(sources: Sources) {
    this.roots = rootsOf(sources);
    this.excluded = (sources.excluded ?? []).map(rootOfPath);
  }

  get starts(): string[] {
    return [...new Set(this.roots.map(({ path }) => path))];
  }

  /** Folders above a root count too: that is where the root is seen to be replaced. */
  watches(path: string, isFolder = statOf(path)?.isDirectory() ?? false): boolean {
    if (!isFolder && this.excluded.some((root) => isInside(root.path, path) && root.counts(path))) return false;
    return this.roots.some((root) => {
      if (isInside(path, root.path)) return true;
      if (!isInside(root.path, path)) return false;
      const folders = relative(root.path, isFolder ? path : dirname(path)).split(sep);
      if (root.shallow && folders.join('') !== '') return false;
      if (folders.some((name) => DEPENDENCIES.test(name) || OUTPUT_FOLDER.test(name))) return false;
      if (!isFolder && (NEVER_SAVED.test(basename(path)) || !root.counts(path))) return false;
      // A .env file is ignored for its secrets, and is saved by hand all the same.
      return basename(path).startsWith('.env') || !this.isIgnored(root.path, path, isFolder);
    });
  }

  /** The nearest .gitignore that has a say decides. */
  private isIgnored(root: string, path: string, isFolder: boolean): boolean {
    for (let folder = dirname(path); isInside(root, folder); folder = dirname(folder)) {
      const said = this.rulesIn(folder)?.test(withSlashes(relative(folder, path)) + (isFolder ? '/' : ''));
      if (said?.ignored || said?.unignored) return said.ignored;
      if (folder === root) break;
    }
    return false;
  }

  private rulesIn(folder: string): Ignore | undefined {
    if (!this.rules.has(folder)) {
      const file = join(folder, '.gitignore');
      const text = statOf(file)?.isFile() ? new TextDecoder().decode(readFileSync(file)) : undefined;
      this.rules.set(folder, text === undefined ? undefined : ignore({ allowRelativePaths: true }).add(text));
    }
    return this.rules.get(folder);
  }
}
