import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { CAPTURE_FORMAT, type CaptureHeader, type EntryKind } from '../../shared/entries.ts';
import { Failure, messageOf } from '../../shared/failure.ts';
import type { LineSink } from './recorder.ts';

const LARGEST_BATCH = 2 ** 20;

/**
 * Appends lines to a capture file. Writes are batched within one turn of the event loop and are synchronous,
 * so a slow disk slows the reading of the server instead of filling memory.
 */
export class CaptureWriter implements LineSink {
  /** Told of bytes once they are in the file. */
  onWritten: (bytes: Buffer) => void = () => {};
  onFailure: () => void = () => {};
  /** Why writing fails, while it does. What could not be written waits and is tried again. */
  failure: string | undefined;
  /** Kept because a result is shown at once, and may be huge. */
  lastResponse: { n: number; line: string } | undefined;
  private readonly fd: number;
  private readonly clockOffset: number;
  private batch = '';
  private readonly unwritten: Buffer[] = [];
  private scheduled: NodeJS.Immediate | undefined;
  private closed = false;

  /** Goes on with a capture whose header is already in the file. */
  constructor(
    readonly path: string,
    readonly header: CaptureHeader,
    public nextNumber: number,
  ) {
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      this.fd = openSync(path, 'a', 0o600);
    } catch (error) {
      throw new Failure('storage', `The capture cannot be written: ${messageOf(error)}`);
    }
    this.clockOffset = Date.now() - Date.parse(header.startedAt) - performance.now();
  }

  static create(path: string, name: string): CaptureWriter {
    const writer = new CaptureWriter(
      path,
      { porthole: 'capture', format: CAPTURE_FORMAT, name, startedAt: new Date().toISOString() },
      1,
    );
    writer.writeLine(JSON.stringify(writer.header));
    return writer;
  }

  elapsed(): number {
    return Math.max(0, Math.round((performance.now() + this.clockOffset) * 10) / 10);
  }

  append(line: string, kind: EntryKind): void {
    if (kind === 'response') this.lastResponse = { n: this.nextNumber, line };
    this.nextNumber++;
    this.writeLine(line);
  }

  writeLine(line: string): void {
    this.batch += `${line}\n`;
    if (this.batch.length > LARGEST_BATCH) this.flush();
    else this.scheduled ??= setImmediate(() => this.flush());
  }

  flush(): void {
    clearImmediate(this.scheduled);
    this.scheduled = undefined;
    if (this.batch !== '' && !this.closed) this.unwritten.push(Buffer.from(this.batch));
    this.batch = '';
    try {
      for (let bytes = this.unwritten[0]; bytes; bytes = this.unwritten[0]) {
        const written = writeSync(this.fd, bytes);
        if (written === bytes.length) this.unwritten.shift();
        else this.unwritten[0] = bytes.subarray(written);
        this.onWritten(bytes.subarray(0, written));
      }
      this.failure = undefined;
    } catch (error) {
      const first = this.failure === undefined;
      this.failure = `The capture cannot be written: ${messageOf(error)}`;
      if (first) this.onFailure();
    }
  }

  close(): void {
    this.flush();
    if (!this.closed) closeSync(this.fd);
    this.closed = true;
    this.unwritten.length = 0;
  }
}
