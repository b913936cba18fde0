// Earlier versions of saved servers, and removed servers, scripts and captures, for as long as they can be brought back.
// An entry's secrets are in the secret store under its id, and its files in a folder of that name.
import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import * as z from 'zod';
import { Failure } from '../../shared/failure.ts';
import { type Profile, profileSchema, storedId } from '../../shared/profile.ts';
import { moveFile } from '../base/whole-files.ts';
import { RecordFolder } from './record-folder.ts';
import type { SecretStore } from './secret-store.ts';
import { noteSchema } from './capture-notes.ts';

const entrySchema = z.object({
  kind: z.enum(['version', 'server', 'script', 'capture']),
  at: z.number(),
  name: z.string().default(''),
  /** The id of the server or script. */
  owner: storedId.optional(),
  profile: profileSchema.optional(),
  /** Of a version: the change that ended it replaced and removed nothing. */
  onlyAddedTo: z.boolean().optional(),
  capture: z.object({ path: z.string(), note: noteSchema }).optional(),
  /** Where its files were, from the data folder. */
  files: z.array(z.string()).default([]),
  bytes: z.number().default(0),
});

type Stored = z.output<typeof entrySchema>;
export type UndoEntry = Stored & { id: string };
type NewEntry = Omit<z.input<typeof entrySchema>, 'at' | 'bytes'> & { id?: string };

/** The command line and the window may both see one change. With this id, they keep one version of it. */
export function idOfOutsideChange(before: Profile, after: Profile): string {
  const text = JSON.stringify([profileSchema.parse(before), profileSchema.parse(after)]);
  return `undo-${createHash('sha256').update(text).digest('hex').slice(0, 24)}`;
}

export class UndoStore {
  private readonly folder: string;
  private readonly records: RecordFolder<Stored>;
  private known: Map<string, Stored> | undefined;
  private latest = 0;

  constructor(
    private readonly dataFolder: string,
    private readonly secrets: SecretStore,
    onUnreadable: (message: string) => void,
    private readonly changed: () => void = () => {},
  ) {
    this.folder = join(dataFolder, 'undo');
    this.records = new RecordFolder(this.folder, entrySchema, onUnreadable);
  }

  /** The newest first. */
  list(): UndoEntry[] {
    return Array.from(this.entries, ([id, entry]) => ({ ...entry, id })).toSorted((a, b) => b.at - a.at);
  }

  get(id: string): UndoEntry {
    const entry = this.entries.get(id);
    if (!entry) throw new Failure('state', 'This is no longer kept, so it cannot be brought back.');
    return { ...entry, id };
  }

  /** Copies the owner's secrets, and moves `files`, which are in the data folder, out of the way. */
  add({ id = `undo-${randomBytes(12).toString('hex')}`, files = [], ...fields }: NewEntry): void {
    const present = files.filter((path) => existsSync(path));
    // Two in one millisecond keep their order.
    this.latest = Math.max(Date.now(), this.latest + 1);
    this.write({
      ...entrySchema.parse({ ...fields, at: this.latest }),
      id,
      files: present.map((path) => relative(this.dataFolder, path)),
      bytes: present.reduce((sum, path) => sum + statSync(path).size, 0),
    });
    if (fields.owner) this.secrets.copy(fields.owner, id);
    for (const { home, aside } of this.filesOf(this.get(id))) move(home, aside);
  }

  write({ id, ...entry }: UndoEntry): void {
    this.records.write(id, entry);
    this.entries.set(id, entry);
    this.changed();
  }

  /** Gives the owner its secrets back, and puts the files where they were. */
  putBack(entry: UndoEntry): void {
    const files = this.filesOf(entry).filter(({ aside }) => existsSync(aside));
    const taken = files.find(({ home }) => existsSync(home));
    if (taken)
      throw new Failure('storage', `${entry.name} was not brought back, because ${taken.home} exists again.`, {
        hint: 'Remove what has taken its place first.',
      });
    if (entry.owner) this.secrets.copy(entry.id, entry.owner);
    for (const { home, aside } of files) move(aside, home);
  }

  async delete(id: string): Promise<void> {
    this.entries.delete(id);
    // The record goes last, so that whatever fails to go is tried again at the next start.
    await this.secrets.remove(id);
    rmSync(join(this.folder, id), { recursive: true, force: true });
    this.records.remove(id);
    this.changed();
  }

  private get entries(): Map<string, Stored> {
    return (this.known ??= this.records.readAll());
  }

  private filesOf({ id, files }: UndoEntry): { home: string; aside: string }[] {
    return files.map((file, index) => ({
      home: join(this.dataFolder, file),
      aside: join(this.folder, id, String(index)),
    }));
  }
}

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
  moveFile(from, to);
}
