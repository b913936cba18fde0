import { isRecord, tryParseJson } from '../json.ts';
import type { Names } from '../filter.ts';

const MOST_SUGGESTED = 5000;
const decoder = new TextDecoder();

/** The distinct combinations of server, method and tool in a capture, so that an entry need hold only a number. */
export class NameTable {
  readonly all: Names[] = [{ method: undefined, tool: undefined }];
  private readonly ids = new Map<string, number>();
  private last = { bytes: new Uint8Array(0), id: 0 };

  /** Takes the place of these fields in a stored head. */
  idOf(bytes: Uint8Array, start: number, end: number): number {
    if (start === end) return 0;
    const { bytes: last } = this.last;
    let same = last.length === end - start;
    for (let index = 0; same && index < last.length; index++) same = bytes[start + index] === last[index];
    if (same) return this.last.id;
    const own = new Uint8Array(bytes.subarray(start, end));
    const fields = decoder.decode(own);
    const id = this.ids.get(fields) ?? this.add(fields, tryParseJson(`{${fields.slice(1)}}`));
    this.last = { bytes: own, id };
    return id;
  }

  /** For suggestions in the filter. */
  distinct(): { methods: string[]; tools: string[] } {
    const names = this.all.slice(0, MOST_SUGGESTED);
    const valuesOf = (field: keyof Names): string[] => [...new Set(names.flatMap((pair) => pair[field] || []))];
    return { methods: valuesOf('method'), tools: valuesOf('tool') };
  }

  private add(fields: string, names: unknown): number {
    const own = isRecord(names) && ({ server: names.server, method: names.method, tool: names.tool } as Names);
    const id = own ? this.all.push(own) - 1 : 0;
    this.ids.set(fields, id);
    return id;
  }
}
