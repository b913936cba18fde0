import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, watch } from 'node:fs';
import { basename, join } from 'node:path';
import type * as z from 'zod';
import { Failure, messageOf } from '../../shared/failure.ts';
import { isRecord, jsonObjectProblem } from '../../shared/json.ts';
import { issuesOf } from '../../shared/options.ts';
import { moveFile, replaceFile } from '../base/whole-files.ts';
import { cannotWrite } from '../base/write-failure.ts';

const FORMAT = 1;
const RECORD_FILE = /^[\w-]{1,64}\.json$/;

class NewerFormat extends Error {}

/**
 * A folder of small JSON files, one for each record, so that two processes never write over each other's records.
 * A file that cannot be read is reported, and never written over.
 */
export class RecordFolder<Value extends object> {
  constructor(
    private readonly folder: string,
    private readonly schema: z.ZodType<Value>,
    private readonly onUnreadable: (message: string) => void,
  ) {}

  readAll(): Map<string, Value> {
    const records = new Map<string, Value>();
    const names = existsSync(this.folder) ? readdirSync(this.folder).filter((name) => RECORD_FILE.test(name)) : [];
    for (const id of names.toSorted().map((name) => basename(name, '.json'))) {
      const value = this.find(id);
      if (value) records.set(id, value);
    }
    return records;
  }

  find(id: string): Value | undefined {
    const path = this.pathOf(id);
    try {
      return existsSync(path) ? this.read(path) : undefined;
    } catch (error) {
      this.onUnreadable(`${path} was skipped and left untouched: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** Whether a file holds this record and cannot be read, so that `find` says nothing of what it held. */
  isUnreadable(id: string): boolean {
    try {
      this.read(this.pathOf(id));
      return false;
    } catch (error) {
      return (error as NodeJS.ErrnoException).code !== 'ENOENT';
    }
  }

  write(id: string, value: Value): void {
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      this.setAsideIfDamaged(id);
      replaceFile(this.pathOf(id), `${JSON.stringify({ format: FORMAT, ...value }, null, 2)}\n`, {
        mode: 0o600,
      });
    } catch (error) {
      if (error instanceof Failure) throw error;
      throw cannotWrite(this.pathOf(id), error);
    }
  }

  remove(id: string): void {
    this.setAsideIfDamaged(id);
    rmSync(this.pathOf(id), { force: true });
  }

  /** Tells of each record that any process writes, or with undefined removes. Returns the function that stops it. */
  watch(onChange: (id: string, value: Value | undefined) => void): () => void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const watcher = watch(this.folder, { persistent: false }, (_, name) => {
      if (!name || !RECORD_FILE.test(name)) return;
      const path = join(this.folder, name);
      try {
        onChange(basename(name, '.json'), existsSync(path) ? this.read(path) : undefined);
      } catch {
        // An editor may be halfway through saving it. What is known stays, and a later write sets the file aside.
      }
    });
    watcher.on('error', () => {});
    return () => watcher.close();
  }

  private setAsideIfDamaged(id: string): void {
    const path = this.pathOf(id);
    try {
      if (existsSync(path)) this.read(path);
    } catch (error) {
      if (error instanceof NewerFormat) throw new Failure('storage', `${path} was left untouched: ${error.message}.`);
      const aside = `${path}.damaged-${Date.now()}`;
      moveFile(path, aside);
      this.onUnreadable(`A damaged file was set aside as ${aside}: ${messageOf(error)}`);
    }
  }

  private pathOf(id: string): string {
    return join(this.folder, `${id}.json`);
  }

  private read(path: string): Value {
    const text = new TextDecoder().decode(readFileSync(path));
    const problem = jsonObjectProblem(text);
    if (problem) throw new Error(`it ${problem}`);
    const stored: unknown = JSON.parse(text);
    const format = isRecord(stored) ? stored.format : undefined;
    if (typeof format === 'number' && format > FORMAT)
      throw new NewerFormat(`it has format ${format}, from a newer Porthole`);
    if (format !== FORMAT) throw new Error('it has no format number');
    const parsed = this.schema.safeParse(stored);
    if (parsed.success) return parsed.data;
    throw new Error(
      issuesOf(parsed.error)
        .map(({ field, message }) => `${field}: ${message}`)
        .join('; '),
    );
  }
}
