import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type * as z from 'zod';
import { Failure, messageOf } from '../../shared/failure.ts';
import { isRecord, jsonObjectProblem } from '../../shared/json.ts';
import { issuesOf } from '../../shared/options.ts';

const FORMAT = 1;

/**
 * A folder of small JSON files, one for each record, so that two processes never write over each other's records.
 * A file that cannot be read is reported and left as it is.
 */
export class RecordFolder<Value extends object> {
  constructor(
    private readonly folder: string,
    private readonly schema: z.ZodType<Value>,
    private readonly onUnreadable: (message: string) => void,
  ) {}

  readAll(): Map<string, Value> {
    const records = new Map<string, Value>();
    const names = existsSync(this.folder)
      ? readdirSync(this.folder).filter((name) => /^[\w-]{1,64}\.json$/.test(name))
      : [];
    for (const name of names.toSorted()) {
      try {
        records.set(basename(name, '.json'), this.read(join(this.folder, name)));
      } catch (error) {
        this.onUnreadable(`${join(this.folder, name)} was skipped and left untouched: ${messageOf(error)}`);
      }
    }
    return records;
  }

  write(id: string, value: Value): void {
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileAtomic.sync(this.pathOf(id), `${JSON.stringify({ format: FORMAT, ...value }, null, 2)}\n`, {
        mode: 0o600,
      });
    } catch (error) {
      throw new Failure('storage', `${this.pathOf(id)} cannot be written: ${messageOf(error)}`);
    }
  }

  remove(id: string): void {
    rmSync(this.pathOf(id), { force: true });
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
    if (format !== FORMAT)
      throw new Error(
        typeof format === 'number' && format > FORMAT
          ? `it has format ${format}, from a newer Porthole`
          : 'it has no format number',
      );
    const parsed = this.schema.safeParse(stored);
    if (parsed.success) return parsed.data;
    throw new Error(
      issuesOf(parsed.error)
        .map(({ field, message }) => `${field}: ${message}`)
        .join('; '),
    );
  }
}
