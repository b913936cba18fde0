// The capture files that Porthole knows of: its own, which it prunes, and those opened by hand.
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { CaptureHeader } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import type { CaptureSummary } from '../../shared/servers.ts';
import { isKept, type Notebook } from '../../shared/traffic.ts';
import { readHeader } from './capture.ts';

const MOST_LISTED = 100;
const AUTOMATIC_NAME = /^\d{4}-\d\d-\d\dT[\d-]+Z-.*\.jsonl$/;

export interface CaptureFile {
  path: string;
  header: CaptureHeader;
  /** It has been deleted or moved, perhaps by another process. */
  isGone?: boolean;
}

export function isWrittenByAnother({ pid }: CaptureHeader): boolean {
  try {
    return pid !== undefined && pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    // It runs, as another user.
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Where a new automatic capture goes. Names sort by age. */
export function automaticPath(folder: string, name: string): string {
  const stamp = new Date().toISOString().replace(/[:.]/g, '-');
  return join(folder, `${stamp}-${name.replace(/[^\w-]+/g, '-').slice(0, 40)}-${randomUUID().slice(0, 4)}.jsonl`);
}

export class CaptureFolder {
  private readonly files = new Map<string, CaptureFile>();

  constructor(
    private readonly folder: string,
    private readonly notes: Notebook,
  ) {
    const kept = notes.all().flatMap((note) => (isKept(note) && note.path) || []);
    for (const path of new Set([...kept, ...this.ownFiles().slice(-MOST_LISTED)])) {
      try {
        this.files.set(randomUUID(), { path, header: readHeader(path) });
      } catch {
        // Not listed; opening it by hand says what is wrong with it.
      }
    }
  }

  /** The most recently added first. */
  list(): CaptureSummary[] {
    const present = [...this.files].filter(([, { isGone }]) => !isGone);
    return present
      .map(([id, { header, path }]) => ({
        id,
        name: this.notes.get(header).name ?? header.name,
        startedAt: header.startedAt,
        file: this.isAutomatic(path) || this.isRehearsal(path) ? undefined : basename(path),
      }))
      .toReversed();
  }

  add(file: CaptureFile, id: string = randomUUID()): string {
    this.forget(file.path);
    this.files.set(id, file);
    return id;
  }

  markGone(path: string): void {
    for (const file of this.files.values()) if (file.path === path) file.isGone = true;
  }

  get(id: string): CaptureFile {
    const file = this.files.get(id);
    if (!file) throw new Failure('storage', 'This capture is no longer listed.');
    return file;
  }

  isAutomatic(path: string): boolean {
    return dirname(path) === this.folder && AUTOMATIC_NAME.test(basename(path));
  }

  /** Deletes an automatic capture. Any other file is only taken off the list. */
  remove({ path, header }: CaptureFile): void {
    if (this.isAutomatic(path)) rmSync(path, { force: true });
    this.forget(path);
    const note = this.notes.get(header);
    if (note.path !== path) return;
    // A capture and its exports share one note, which lasts as long as any of them is listed.
    const twin = [...this.files.values()].find((other) => this.notes.get(other.header) === note);
    this.notes.set(header, twin ? { ...note, path: twin.path } : {});
  }

  /** Deletes the oldest automatic captures until the rest fit the limit. */
  prune(keptSize: number, isInUse: (file: CaptureFile) => boolean): void {
    const files = this.ownFiles()
      .filter((path) => this.isAutomatic(path))
      .map((path) => ({ path, size: statSync(path, { throwIfNoEntry: false })?.size ?? 0 }));
    let total = files.reduce((sum, { size }) => sum + size, 0);
    for (const { path, size } of files) {
      if (total <= keptSize) break;
      try {
        const header = readHeader(path);
        if (isInUse({ path, header }) || this.notes.protects(header)) continue;
        this.remove({ path, header });
        total -= size;
      } catch {
        // What cannot be read may be from a newer Porthole, and is left alone. What another process has just pruned counts as freed.
        if (!existsSync(path)) total -= size;
      }
    }
  }

  /** Its file is named after a script's id, which tells the user nothing. */
  private isRehearsal(path: string): boolean {
    return dirname(path) === join(dirname(this.folder), 'scripts', 'rehearsals');
  }

  private ownFiles(): string[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder).filter((name) => name.endsWith('.jsonl')) : [];
    return names.toSorted().map((name) => join(this.folder, name));
  }

  private forget(path: string): void {
    for (const [id, file] of this.files) if (file.path === path) this.files.delete(id);
  }
}
