import { closeSync, fstatSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { CAPTURE_FORMAT, type CaptureHeader, type EntryKind } from '../../shared/entries.ts';
import { Failure, messageOf } from '../../shared/failure.ts';
import { clip, formatSize } from '../../shared/format.ts';
import type { JsonNode } from '../../shared/json.ts';
import { limits, RAISE_LIMIT } from '../../shared/limits.ts';
import { atOnce, type Steps } from '../../shared/steps.ts';
import { WorkQueue } from '../base/work-queue.ts';
import type { LineSink } from './recorder.ts';
import { cannotWrite } from '../base/write-failure.ts';

const LARGEST_BATCH = 2 ** 16;
/** Bytes that may wait in memory for room on the disk. */
const LARGEST_BACKLOG = 2 ** 24;
const RETRY_INTERVAL = 1000;
/** Every writer's batches pass through it, so that a flood leaves no buffers to collect. */
const scratch = Buffer.allocUnsafeSlow(2 ** 20);
const encoder = new TextEncoder();

/**
 * Appends lines to a capture file. Writes are batched within one turn of the event loop and are synchronous,
 * so a slow disk slows the reading of the server instead of filling memory. Only a long line takes several turns.
 */
export class CaptureWriter implements LineSink {
  /** Told of bytes once they are in the file. They are valid only during the call. */
  onWritten: (bytes: Buffer) => void = () => {};
  onFailure: () => void = () => {};
  /** Why writing fails, while it does. What could not be written waits and is tried again. */
  failure: string | undefined;
  /** Kept because a result is shown at once, and may be huge. */
  lastResponse: { n: number; line: string; indexed: JsonNode | undefined } | undefined;
  /** Present when the file is locked, because others may name it too. Closing calls it. */
  unlock: (() => void) | undefined;
  private readonly fd: number;
  private sizeOnDisk: number;
  /** Of the file, with what waits to be written. */
  private size: number;
  private readonly clockOffset: number;
  private batch = '';
  /** Busy while a long line is being written. The batch then waits behind it. */
  private readonly longLine = new WorkQueue();
  private readonly unwritten: Buffer[] = [];
  private scheduled: NodeJS.Immediate | undefined;
  private retry: NodeJS.Timeout | undefined;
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
      this.size = this.sizeOnDisk = fstatSync(this.fd).size;
    } catch (error) {
      throw cannotWrite(path, error);
    }
    this.clockOffset = Date.now() - Date.parse(header.startedAt) - performance.now();
  }

  static create(path: string, name: string): CaptureWriter {
    const writer = new CaptureWriter(
      path,
      {
        porthole: 'capture',
        format: CAPTURE_FORMAT,
        name: clip(name, 200),
        startedAt: new Date().toISOString(),
        pid: process.pid,
      },
      1,
    );
    writer.writeLine(JSON.stringify(writer.header));
    return writer;
  }

  elapsed(): number {
    return Math.max(0, Math.round((performance.now() + this.clockOffset) * 10) / 10);
  }

  append(line: string, kind: EntryKind, indexed?: JsonNode): void {
    if (kind === 'response') this.lastResponse = { n: this.nextNumber, line, indexed };
    this.nextNumber++;
    this.writeLine(line);
  }

  refusal(): Failure | undefined {
    if (this.size > limits.captureSize) {
      return new Failure('limit', `The capture has reached its limit of ${formatSize(limits.captureSize)}.`, {
        hint: `Reading stopped, so that nothing is dropped. Start a new capture, or go on with a higher limit. ${RAISE_LIMIT}`,
      });
    }
    if (!this.failure || this.unwritten.reduce((sum, bytes) => sum + bytes.length, 0) < LARGEST_BACKLOG)
      return undefined;
    return new Failure('limit', this.failure, {
      hint: 'Reading stopped, so that nothing is dropped. Make room on the disk, then connect again.',
    });
  }

  writeLine(line: string): void {
    if (line.length > scratch.length) {
      this.flush();
      void this.longLine.add(this.writeInSteps(line));
      this.batch = '\n';
      return this.longLine.after(() => this.writeBatch());
    }
    this.batch += `${line}\n`;
    if (this.batch.length > (this.longLine.busy ? LARGEST_BACKLOG : LARGEST_BATCH)) this.flush();
    else this.scheduled ??= setImmediate(() => this.longLine.after(() => this.writeBatch()));
  }

  flush(): void {
    this.longLine.finish();
    this.writeBatch();
  }

  /** Leaves a long line, and what waits behind it, to its own pace. */
  flushUnlessBusy(): void {
    if (!this.longLine.busy) this.writeBatch();
  }

  /** Resolves once no long line is holding up what has been appended so far. */
  caughtUp(): Promise<void> {
    return this.longLine.idle();
  }

  close(): void {
    this.flush();
    if (!this.closed) closeSync(this.fd);
    this.unlock?.();
    this.unlock = undefined;
    this.closed = true;
    this.unwritten.length = 0;
  }

  private writeBatch(): void {
    clearImmediate(this.scheduled);
    this.scheduled = undefined;
    const text = this.batch;
    this.batch = '';
    atOnce(this.writeInSteps(text));
  }

  private *writeInSteps(whole: string): Steps {
    let text = this.closed ? '' : whole;
    do {
      const { read, written } = encoder.encodeInto(text.slice(0, scratch.length), scratch);
      text = text.slice(read);
      this.size += written;
      if (written > 0) this.unwritten.push(scratch.subarray(0, written));
      this.writeOut();
      yield;
    } while (text !== '');
  }

  private writeOut(): void {
    clearTimeout(this.retry);
    try {
      for (let bytes = this.unwritten[0]; bytes; bytes = this.unwritten[0]) {
        // A process that was suspended may have lost its lock, and its numbers would repeat the other's.
        if (this.unlock && fstatSync(this.fd).size !== this.sizeOnDisk)
          throw new Error('another process has changed it');
        const written = writeSync(this.fd, bytes);
        this.sizeOnDisk += written;
        if (written === bytes.length) this.unwritten.shift();
        else this.unwritten[0] = bytes.subarray(written);
        this.onWritten(bytes.subarray(0, written));
      }
      this.failure = undefined;
    } catch (error) {
      const last = this.unwritten.at(-1);
      if (last?.buffer === scratch.buffer) this.unwritten.splice(-1, 1, Buffer.from(last));
      this.retry = setTimeout(() => this.flush(), RETRY_INTERVAL).unref();
      const first = this.failure === undefined;
      this.failure = `The capture cannot be written: ${messageOf(error)}`;
      if (first) this.onFailure();
    }
  }
}
