/** Cuts decoded text into lines that end in LF or CRLF, however it arrives. */
export class LineSplitter {
  /** The start of a line whose end has not come yet. */
  unfinished = '';
  private unfinishedBytes = 0;

  constructor(
    private readonly onLine: (line: string) => void,
    private readonly limit: number,
    /** Takes what has been read of a line that is longer than `limit` bytes. */
    private readonly onOverflow: (piece: string) => void,
  ) {}

  push(chunk: string): void {
    let from = 0;
    for (let end = chunk.indexOf('\n'); end !== -1; end = chunk.indexOf('\n', from)) {
      const piece = chunk.slice(from, end);
      from = end + 1;
      // UTF-8 takes at most three bytes for each UTF-16 unit, so most lines need no counting.
      const tooLong =
        this.unfinishedBytes + piece.length * 3 > this.limit &&
        this.unfinishedBytes + Buffer.byteLength(piece) > this.limit;
      const whole = this.take() + piece;
      const line = whole.endsWith('\r') ? whole.slice(0, -1) : whole;
      if (tooLong) this.onOverflow(line);
      this.onLine(tooLong ? '' : line);
    }
    if (from === chunk.length) return;
    const rest = chunk.slice(from);
    this.unfinished += rest;
    this.unfinishedBytes += Buffer.byteLength(rest);
    if (this.unfinishedBytes > this.limit) this.onOverflow(this.take());
  }

  take(): string {
    const text = this.unfinished;
    this.unfinished = '';
    this.unfinishedBytes = 0;
    return text;
  }
}
