// What Porthole remembers of each script, apart from its file.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod';
import { Failure } from '../../shared/failure.ts';
import { RecordFolder } from '../storage/record-folder.ts';

const rehearsal = z.object({
  path: z.string(),
  at: z.string(),
  /** The keys of the steps that did not fail. */
  passed: z.array(z.string()),
  /** By step key. */
  standings: z
    .record(
      z.string(),
      z.object({ status: z.enum(['passed', 'failed', 'not checked']), isAnswered: z.boolean(), hasLeaks: z.boolean() }),
    )
    .optional(),
  /** A digest of the steps and expectations that both hold for. */
  judgedFor: z.string().optional(),
});

const scriptRecord = z.object({
  path: z.string(),
  /** As last read, so that listing scripts reads none of them. */
  title: z.string().optional(),
  trusted: z.string().optional(),
  /** When a call was last saved into it, in milliseconds. */
  savedIntoAt: z.number().optional(),
  /** The oldest first. */
  rehearsals: z.array(rehearsal).default([]),
  /** The names of the secrets that the keyring holds for it. */
  secrets: z.array(z.string()).default([]),
  /** The arguments that its tools call passwords, so that they are masked before any server has said so again. */
  passwordFields: z.array(z.string()).optional(),
  /** A digest of the titles and the hidden words when the recording beside it was written, or arrived. */
  hiddenInRecording: z.string().optional(),
});

export type Rehearsal = z.output<typeof rehearsal>;
export type ScriptRecord = z.output<typeof scriptRecord>;

export class ScriptRecords {
  readonly folder: string;
  readonly byId: Map<string, ScriptRecord>;
  private readonly files: RecordFolder<ScriptRecord>;

  constructor(
    dataFolder: string,
    onUnreadable: (message: string) => void,
    private readonly changed: () => void,
  ) {
    this.folder = join(dataFolder, 'scripts');
    this.files = new RecordFolder(this.folder, scriptRecord, onUnreadable);
    this.byId = this.files.readAll();
  }

  /** Ids sort in the order of creation. */
  newId(): string {
    return `script-${Date.now().toString(36)}-${randomBytes(3).toString('hex')}`;
  }

  get(id: string): ScriptRecord {
    const record = this.byId.get(id);
    if (!record) throw new Failure('state', 'This script has been removed.');
    return record;
  }

  idOf(path: string): string | undefined {
    return [...this.byId].find(([, record]) => record.path === path)?.[0];
  }

  add(path: string, id = this.newId()): string {
    this.store(id, this.byId.get(id) ?? scriptRecord.parse({ path }));
    return id;
  }

  update(id: string, changes: Partial<ScriptRecord>): void {
    this.store(id, { ...this.get(id), ...changes });
  }

  /** Lists a script whose file has been put back. */
  readAgain(id: string): void {
    const record = this.files.find(id);
    if (record) this.byId.set(id, record);
    this.changed();
  }

  remove(id: string): void {
    this.files.remove(id);
    this.byId.delete(id);
    this.changed();
  }

  private store(id: string, record: ScriptRecord): void {
    this.files.write(id, record);
    this.byId.set(id, record);
    this.changed();
  }
}
