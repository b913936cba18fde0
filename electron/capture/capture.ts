// A capture file that can be read by entry, whether finished or still growing.
import { closeSync, createReadStream, type FSWatcher, openSync, readSync, watch } from 'node:fs';
import { CAPTURE_FORMAT, type CaptureHeader } from '../../shared/entries.ts';
import { Failure, messageOf } from '../../shared/failure.ts';
import { plural } from '../../shared/format.ts';
import { isRecord, tryParseJson } from '../../shared/json.ts';
import { CaptureIndex } from './capture-index.ts';
import type { CaptureWriter } from './capture-writer.ts';

const LONGEST_HEADER = 16_384;
const BATCH_BYTES = 2 ** 20;

export function readBytes(fd: number, offset: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(fd, bytes, 0, length, offset));
}

export function readHeader(path: string): CaptureHeader {
  let start: Buffer;
  let fd: number | undefined;
  try {
    fd = openSync(path, 'r');
    start = readBytes(fd, 0, LONGEST_HEADER);
  } catch (error) {
    throw new Failure('storage', `${path} cannot be read: ${messageOf(error)}`);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
  const header = tryParseJson(new TextDecoder().decode(start).split('\n', 1)[0] ?? '');
  if (!isRecord(header) || header.porthole !== 'capture' || typeof header.format !== 'number') {
    throw new Failure('storage', `${path} is not a Porthole capture: its first line is not a capture header in UTF-8.`);
  }
  if (header.format > CAPTURE_FORMAT) {
    throw new Failure(
      'storage',
      `${path} has format ${header.format}, and this Porthole reads up to ${CAPTURE_FORMAT}.`,
      { hint: 'Update Porthole.' },
    );
  }
  return { porthole: 'capture', format: header.format, name: String(header.name), startedAt: String(header.startedAt) };
}

export class Capture {
  readonly index = new CaptureIndex();
  onChange: () => void = () => {};
  lacksLineEnd = false;
  private readonly fd: number;
  private tornTail = false;
  private watcher: FSWatcher | undefined;

  private constructor(
    readonly path: string,
    readonly header: CaptureHeader,
    readonly writer?: CaptureWriter,
  ) {
    this.fd = openSync(path, 'r');
  }

  static async live(writer: CaptureWriter): Promise<Capture> {
    writer.flush();
    const capture = await Capture.open(writer.path, writer);
    writer.onFailure = () => capture.onChange();
    writer.onWritten = (bytes) => {
      capture.index.ingest(bytes);
      capture.onChange();
    };
    return capture;
  }

  static async open(path: string, writer?: CaptureWriter): Promise<Capture> {
    const capture = new Capture(path, writer?.header ?? readHeader(path), writer);
    await capture.readOn();
    return capture;
  }

  /** Keeps up with what another process appends. */
  follow(): void {
    let reading = Promise.resolve();
    const readOn = (): void => void (reading = reading.then(() => this.readOn()).then(this.onChange, () => {}));
    this.watcher = watch(this.path, { persistent: false }, readOn);
    readOn();
  }

  /** The stored lines of the entries from position `from` on, as far as they had come when the call was made. */
  *lines(from = 0): Generator<{ position: number; line: string }> {
    this.writer?.flush();
    const { offsets, lengths, count } = this.index;
    for (let position = from; position < count;) {
      const start = offsets.get(position);
      const last = Math.max(position, Math.min(count, offsets.lowerBound(start + BATCH_BYTES)) - 1);
      const bytes = readBytes(this.fd, start, offsets.get(last) + lengths.get(last) - start);
      for (; position <= last; position++) {
        const at = offsets.get(position) - start;
        yield { position, line: bytes.toString('utf8', at, at + lengths.get(position)).trimEnd() };
      }
    }
  }

  get damage(): string | undefined {
    const { damagedLines } = this.index;
    const faults = [
      this.writer?.failure,
      this.tornTail && 'The last line is incomplete, so the recording was cut short.',
      damagedLines > 0 && `${plural(damagedLines, 'line')} could not be read as entries.`,
    ];
    return faults.filter(Boolean).join(' ') || undefined;
  }

  /** The position that a recorded entry has, or will have once it is written. */
  positionOf(number: number): number {
    const { index } = this;
    return index.positionOf(number) ?? index.count - 1 + number - index.numbers.get(index.count - 1);
  }

  /** An entry's stored line, or the first `most` bytes of it. */
  line(position: number, most = Infinity): string {
    const recent = this.writer?.lastResponse;
    if (recent && this.positionOf(recent.n) === position && most === Infinity) return recent.line;
    if (position >= this.index.count) throw new Failure('storage', this.damage ?? 'The capture has no such entry.');
    return readBytes(this.fd, this.index.offsets.get(position), Math.min(most, this.index.lengths.get(position)))
      .toString()
      .trimEnd();
  }

  close(): void {
    this.watcher?.close();
    this.writer?.close();
    closeSync(this.fd);
  }

  private async readOn(): Promise<void> {
    const { index } = this;
    for await (const bytes of createReadStream(this.path, { start: index.bytes, highWaterMark: BATCH_BYTES }))
      index.ingest(bytes as Buffer);
    const tail = readBytes(this.fd, index.lineStart, index.bytes - index.lineStart).toString();
    this.lacksLineEnd = tail !== '';
    // An editor may have trimmed the last line end; a crash leaves half a line.
    const whole = tryParseJson(tail) !== undefined;
    if (whole) index.endLine();
    this.tornTail = !whole && tail.trim() !== '';
  }
}
