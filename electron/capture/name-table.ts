import { isRecord, tryParseJson } from '../../shared/json.ts';
import type { Names } from '../../shared/filter.ts';

/** The distinct pairs of method and tool in a capture, so that an entry need hold only a number. */
export class NameTable {
  readonly all: Names[] = [{ method: undefined, tool: undefined }];
  private readonly ids = new Map<string, number>();
  private last = { fields: '', id: 0 };

  /** Takes the place of the two fields in a stored head. */
  idOf(bytes: Buffer, start: number, end: number): number {
    if (start === end) return 0;
    let { fields } = this.last;
    let same = fields.length === end - start;
    for (let index = 0; same && index < fields.length; index++)
      same = bytes[start + index] === fields.charCodeAt(index);
    if (same) return this.last.id;
    fields = bytes.toString('latin1', start, end);
    const id = this.ids.get(fields) ?? this.add(fields, tryParseJson(`{${bytes.toString('utf8', start + 1, end)}}`));
    this.last = { fields, id };
    return id;
  }

  private add(fields: string, names: unknown): number {
    const id = isRecord(names) ? this.all.push({ method: names.method, tool: names.tool } as Names) - 1 : 0;
    this.ids.set(fields, id);
    return id;
  }
}
