// Reads what a server wrote. Each file is held open from when it is first seen, so deleting it hides nothing.
import { closeSync, constants, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { constants as zlib, gunzipSync, type Zlib } from 'node:zlib';
import type { ObservationOf } from '../../../shared/observations.ts';
import { formatSize } from '../../../shared/format.ts';
import type { Layout } from '../bubblewrap/layout.ts';
import { isWithin, realPath } from '../paths.ts';

const O_PATH = 0o10000000;
const MOST_HELD = 2000;
const MOST_BYTES = 8 * 1024 * 1024;
const MOST_BYTES_IN_ALL = 128 * 1024 * 1024;
/** Of a file that grew, this much of the old text is given again, in case a secret lies across the join. */
const OVERLAP = 512;

type Write = ObservationOf<'write'>;

interface Held {
  write: Write;
  descriptor: number;
  /** Its size and time of change when it was last read. */
  state?: string;
  text?: string;
}

export class WrittenFiles {
  private readonly held = new Map<string, Held>();
  private readonly missed = new Map<string, Write>();
  private bytesRead = 0;

  constructor(
    private readonly layout: Pick<Layout, 'locate'>,
    private readonly observe: (write: Write) => void,
    private readonly gap: (reason: string, slight?: boolean) => void,
  ) {}

  /** `path` is the server's own name for it, and `from` the name that it had before. */
  hold(path: string, write: Write, from = path): void {
    if (this.held.size >= MOST_HELD) {
      this.gap(`More than ${MOST_HELD} files were written. The rest were not read.`);
      return this.observe(write);
    }
    this.missed.delete(from);
    const descriptor = this.open(path);
    // It may have been renamed, which the next lines will tell.
    if (descriptor === undefined) return void this.missed.set(path, write);
    const stats = fstatSync(descriptor);
    const key = `${stats.dev} ${stats.ino}`;
    const known = this.held.get(key);
    if (known) known.write = write;
    if (known || !stats.isFile()) closeSync(descriptor);
    else this.held.set(key, { write, descriptor });
  }

  /** Reports each file that has changed since it was last looked at. */
  look(): void {
    for (const write of this.missed.values()) {
      this.observe({ ...write, gone: true });
      if (!write.noise) this.gap(`${write.path} was written, and was gone before it could be read.`, true);
    }
    this.missed.clear();
    for (const file of this.held.values()) {
      const { size, ctimeMs, nlink } = fstatSync(file.descriptor);
      const state = `${size} ${ctimeMs}`;
      if (state === file.state) continue;
      const before = file.text;
      const at = file.state === undefined ? file.write.at : Math.max(ctimeMs, file.write.at);
      file.state = state;
      file.text = this.read(file, size);
      if (before !== undefined && file.text === before) continue;
      const from =
        before && file.text?.startsWith(before) ? Math.max(before.lastIndexOf('\n') + 1, before.length - OVERLAP) : 0;
      this.observe({ ...file.write, at, text: file.text?.slice(from), ...(nlink === 0 && { gone: true }) });
    }
  }

  close(): void {
    for (const { descriptor } of this.held.values()) closeSync(descriptor);
    this.held.clear();
  }

  /** The server may have put a link to a real file on the way, so nothing is read until its place has been checked. */
  private open(path: string): number | undefined {
    const place = this.layout.locate(path);
    if (!place) return undefined;
    let descriptor: number | undefined;
    try {
      descriptor = openSync(place.rest ? `${place.store}/${place.rest}` : place.store, O_PATH | constants.O_NOFOLLOW);
      const isOurs = place.store.startsWith('/proc/')
        ? fstatSync(descriptor).dev === statSync(place.store).dev
        : isWithin(realPath(`/proc/self/fd/${descriptor}`) ?? '', place.store);
      if (isOurs) return descriptor;
    } catch {
      // It is gone.
    }
    if (descriptor !== undefined) closeSync(descriptor);
    return undefined;
  }

  private read({ descriptor, write }: Held, size: number): string | undefined {
    const length = Math.min(size, MOST_BYTES, MOST_BYTES_IN_ALL - this.bytesRead);
    if (length < size) this.gap(`Only the first ${formatSize(length)} of ${write.path} was read.`);
    this.bytesRead += length;
    try {
      const readable = openSync(`/proc/self/fd/${descriptor}`, 'r');
      const bytes = Buffer.alloc(length);
      const read = readSync(readable, bytes, 0, length, 0);
      closeSync(readable);
      return this.unzipped(bytes.subarray(0, read), write).toString();
    } catch {
      this.gap(`${write.path} was written, and could not be read.`);
      return undefined;
    }
  }

  /** A file that is still being written is read as far as it goes. */
  private unzipped(bytes: Buffer, { path }: Write): Buffer {
    if (bytes.toString('hex', 0, 3) !== '1f8b08') return bytes;
    const maxOutputLength = Math.min(MOST_BYTES, MOST_BYTES_IN_ALL - this.bytesRead);
    try {
      const options = { info: true, finishFlush: zlib.Z_SYNC_FLUSH, maxOutputLength };
      const { buffer, engine } = gunzipSync(bytes, options) as unknown as { buffer: Buffer; engine: Zlib };
      this.bytesRead += buffer.length;
      // Anything may follow what was compressed.
      return Buffer.concat([buffer, bytes.subarray(engine.bytesWritten)]);
    } catch {
      this.gap(`${path} was written with gzip, and is too large or too damaged to decompress.`, true);
      return bytes;
    }
  }
}
