// A capture file that can be read by entry, whether finished or still growing.
import { closeSync, type FSWatcher, fstatSync, openSync, readSync, watch } from 'node:fs';
import { basename } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { CAPTURE_FORMAT, type CaptureHeader } from '../../shared/entries.ts';
import { Failure, messageOf } from '../../shared/failure.ts';
import { plural } from '../../shared/format.ts';
import { isRecord, tryParseJson } from '../../shared/json.ts';
import type { Steps } from '../../shared/steps.ts';
import { CaptureIndex } from '../../shared/capture/capture-index.ts';
import type { CaptureWriter } from './capture-writer.ts';

const LONGEST_HEADER = 16_384;
const BATCH_BYTES = 2 ** 20;
const READ_AHEAD = 2 ** 16;
const POLL_INTERVAL = 250;

function readBytes(fd: number, offset: number, length: number): Buffer {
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
    throw new Failure(
      'storage',
      `${path} is not a Porthole capture: ${start.length === 0 ? 'it is empty' : 'its first line is not a capture header'}.`,
      {
        hint: 'A capture is UTF-8 with one JSON object on each line, and starts with {"porthole":"capture","format":1,',
      },
    );
  }
  if (header.format > CAPTURE_FORMAT) {
    throw new Failure(
      'storage',
      `${path} has format ${header.format}, and this Porthole reads up to ${CAPTURE_FORMAT}.`,
      { hint: 'Update Porthole.' },
    );
  }
  return {
    porthole: 'capture',
    format: header.format,
    name: typeof header.name === 'string' ? header.name : basename(path),
    startedAt: typeof header.startedAt === 'string' ? header.startedAt : new Date(0).toISOString(),
    pid: typeof header.pid === 'number' && header.pid > 0 ? header.pid : undefined,
  };
}

export class Capture {
  readonly index = new CaptureIndex();
  readonly fd: number;
  /** Settles once all that the file held at first is indexed. Entries can be read meanwhile. */
  readonly loaded: Promise<void>;
  loading = true;
  onChange: () => void = () => {};
  lacksLineEnd = false;
  private tornTail = false;
  private closed = false;
  private watcher: FSWatcher | undefined;
  private poll: NodeJS.Timeout | undefined;
  /** The stretch of the file that was last read, since the next line wanted is usually in it. */
  private recent: { offset: number; bytes: Buffer } = { offset: 0, bytes: Buffer.alloc(0) };

  constructor(
    readonly path: string,
    readonly header = readHeader(path),
    readonly writer?: CaptureWriter,
  ) {
    this.fd = openSync(path, 'r');
    this.loaded = this.readOn().finally(() => {
      this.loading = false;
      this.onChange();
    });
  }

  static async live(writer: CaptureWriter): Promise<Capture> {
    writer.flush();
    const capture = new Capture(writer.path, writer.header, writer);
    await capture.loaded;
    writer.onFailure = () => capture.onChange();
    writer.onWritten = (bytes) => {
      capture.index.ingest(bytes);
      capture.onChange();
    };
    return capture;
  }

  static async open(path: string): Promise<Capture> {
    const capture = new Capture(path);
    await capture.loaded;
    return capture;
  }

  /** Keeps up with what another process appends. */
  follow(): void {
    let reading = this.loaded;
    const readOn = (): void => void (reading = reading.then(() => this.readOn()).then(this.onChange, () => {}));
    readOn();
    // Windows tells a watcher nothing while the writer keeps the file open.
    this.poll = setInterval(() => this.hasGrown() && readOn(), POLL_INTERVAL).unref();
    try {
      this.watcher = watch(this.path, { persistent: false }, readOn).on('error', () => {});
    } catch {
      // Some file systems cannot be watched. Polling alone is only slower.
    }
  }

  /** The stored lines of the entries from position `from` on, as far as they had come when the call was made. */
  *lines(from = 0): Generator<{ position: number; line: string }> {
    this.writer?.flush();
    const { count } = this.index;
    for (let position = from; position < count; position++) yield { position, line: this.line(position) };
  }

  get damage(): string | undefined {
    const { damagedLines } = this.index;
    const unwritable = this.writer?.failure;
    const faults = [
      unwritable && `${unwritable}. New entries wait in memory, and appear once it can.`,
      this.tornTail && 'The last line is incomplete, so the recording was cut short.',
      damagedLines > 0 &&
        `${plural(damagedLines, 'line')} could not be read as entries, whose fields have a fixed order and begin with n, t and kind.`,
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
    const kept = most === Infinity ? this.keptLine(position) : undefined;
    if (kept !== undefined) return kept;
    this.requireOpen();
    if (position >= this.index.count) this.writer?.flush();
    if (position >= this.index.count) throw new Failure('storage', this.damage ?? 'The capture has no such entry.');
    const [offset, length] = [this.index.offsets.get(position), Math.min(most, this.index.lengths.get(position))];
    if (length > READ_AHEAD) return readBytes(this.fd, offset, length).toString().trimEnd();
    if (offset < this.recent.offset || offset + length > this.recent.offset + this.recent.bytes.length)
      this.recent = { offset, bytes: readBytes(this.fd, offset, READ_AHEAD) };
    const start = offset - this.recent.offset;
    return this.recent.bytes.toString('utf8', start, start + length).trimEnd();
  }

  *lineInSteps(position: number): Steps<string> {
    const { offsets, lengths, count } = this.index;
    if (position >= count || lengths.get(position) <= BATCH_BYTES || this.keptLine(position))
      return this.line(position);
    const [decoder, end] = [new StringDecoder(), offsets.get(position) + lengths.get(position)];
    let line = '';
    for (let at = offsets.get(position); at < end; at += BATCH_BYTES) {
      this.requireOpen();
      line += decoder.write(readBytes(this.fd, at, Math.min(BATCH_BYTES, end - at)));
      yield;
    }
    return (line + decoder.end()).trimEnd();
  }

  close(): void {
    this.watcher?.close();
    clearInterval(this.poll);
    this.writer?.close();
    if (!this.closed) closeSync(this.fd);
    this.closed = true;
  }

  private keptLine(position: number): string | undefined {
    const response = this.writer?.lastResponse;
    return response && this.positionOf(response.n) === position ? response.line : undefined;
  }

  private requireOpen(): void {
    if (this.closed) throw new Failure('storage', 'The capture has been closed.');
  }

  private hasGrown(): boolean {
    try {
      return fstatSync(this.fd).size > this.index.bytes;
    } catch {
      // Its disk has gone. What was read stays.
      return false;
    }
  }

  private async readOn(): Promise<void> {
    const { index } = this;
    const batch = Buffer.allocUnsafe(BATCH_BYTES);
    for (;;) {
      if (this.closed) return;
      const length = readSync(this.fd, batch, 0, BATCH_BYTES, index.bytes);
      index.ingest(batch.subarray(0, length));
      if (length < BATCH_BYTES) break;
      this.onChange();
      await nextTurn();
    }
    const tail = readBytes(this.fd, index.lineStart, index.bytes - index.lineStart).toString();
    this.lacksLineEnd = tail !== '';
    // An editor may have trimmed the last line end; a crash leaves half a line.
    const whole = tryParseJson(tail) !== undefined;
    if (whole) index.endLine();
    this.tornTail = !whole && tail.trim() !== '';
  }
}
