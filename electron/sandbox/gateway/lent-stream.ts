// A connection as it is lent to one of Node's parsers. They would otherwise take over the socket itself, so that
// neither the bytes already read nor the connection could be had back.
import { Duplex } from 'node:stream';
import { LIMITS, type Watch } from './watch.ts';

export class LentStream extends Duplex {
  /** What has come since `forget`, up to a limit. */
  private recent: Buffer[] = [];
  private recentSize = 0;
  private isLent = true;

  constructor(
    private readonly source: Duplex,
    private readonly watch: Watch,
  ) {
    super();
    this.on('error', () => {});
    source.on('data', this.pass).on('end', this.finish).on('close', this.finish);
  }

  get unparsed(): Buffer {
    return Buffer.concat(this.recent);
  }

  /** The parser has made sense of everything so far. */
  forget(): void {
    this.recent = [];
    this.recentSize = 0;
  }

  /** Gives the connection back, paused. `unread` will be read from it first. */
  takeBack(unread?: Buffer): Duplex {
    this.isLent = false;
    this.source.pause().off('data', this.pass).off('end', this.finish).off('close', this.finish);
    if (unread?.length && !this.source.readableEnded) this.source.unshift(unread);
    this.forget();
    this.destroy();
    return this.source;
  }

  override _read(): void {
    if (this.isLent) this.source.resume();
  }

  // A client that has gone may have left more to read, so a failed write must not end the reading.
  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    if (this.isLent && this.source.writable) this.source.write(chunk, () => done());
    else done();
  }

  override _final(done: () => void): void {
    if (this.isLent) this.source.end();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (this.isLent) this.source.destroy();
    done(error);
  }

  private readonly pass = (chunk: Buffer): void => {
    this.watch.stir();
    if (this.recentSize <= 2 * LIMITS.headers) this.recent.push(chunk);
    this.recentSize += chunk.length;
    if (!this.push(chunk)) this.source.pause();
  };

  private readonly finish = (): void => {
    this.push(null);
    if (!this.source.destroyed) return;
    if (this.readableEnded) this.destroy();
    else this.once('end', () => this.destroy());
  };
}
