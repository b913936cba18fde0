// Tells a user's save from what the server or its build wrote. No system says who wrote a file, so this goes by when.
import { extname } from 'node:path';
import { isSource } from './project.ts';

const KEPT_SPANS = 50;
/** A file of data that causes this many reloads in a row, each soon after the last, is written on a timer. */
const RESTLESS = { reloads: 5, within: 5000 };
/** A server writes at about the same point of each start or call. Someone who is mending a hang does not. */
const SAME_POINT = 1000;

/** A time in which the build ran, or the server started or answered. */
interface Span {
  kind: 'build' | 'server';
  from: number;
  to: number;
}

export class Authorship {
  /** The files that have been taken for the server's own. */
  readonly own = new Set<string>();
  private spans: Span[] = [];
  private readonly savedByUser: Set<string>;
  private readonly savedKinds = new Set<string>();
  private readonly busyWrites = new Map<string, { span: Span; after: number }[]>();
  private readonly streaks = new Map<string, { count: number; at: number }>();

  /** `entries` are the files that the command names. */
  constructor(entries: string[]) {
    this.savedByUser = new Set(entries);
  }

  /** Gives the function that ends the span. */
  begin(kind: Span['kind']): (at?: number) => void {
    const span = { kind, from: Date.now(), to: Infinity };
    this.spans = [span, ...this.spans.slice(0, KEPT_SPANS)];
    return (at = Date.now()) => void (span.to = at);
  }

  isSave(path: string, writtenAt: number): boolean {
    if (!isSource(path) && (this.own.has(path) || this.isRestless(path, writtenAt))) return this.disown(path);
    const span = this.spans.find(({ from, to }) => from <= writtenAt && writtenAt <= to);
    if (!span) {
      this.savedByUser.add(path);
      this.savedKinds.add(extname(path));
      this.own.delete(path);
      return true;
    }
    if (this.savedByUser.has(path)) return true;
    // A build turns one kind of file into another.
    if (span.kind === 'build' && !this.savedKinds.has(extname(path))) return false;
    return this.own.has(path) || this.isHabit(path, span, writtenAt - span.from) ? this.disown(path) : true;
  }

  /** Once may be a save that came at a busy moment. Twice is the server, but code must come at the same point too. */
  private isHabit(path: string, span: Span, after: number): boolean {
    const earlier = this.busyWrites.get(path) ?? [];
    this.busyWrites.set(path, [{ span, after }, ...earlier.slice(0, KEPT_SPANS)]);
    const leeway = isSource(path) ? SAME_POINT : Infinity;
    return earlier.some((write) => write.span !== span && Math.abs(write.after - after) < leeway);
  }

  private disown(path: string): false {
    this.own.add(path);
    return false;
  }

  private isRestless(path: string, at: number): boolean {
    const last = this.streaks.get(path);
    const count = last && at - last.at < RESTLESS.within ? last.count + 1 : 1;
    this.streaks.set(path, { count, at });
    return count > RESTLESS.reloads;
  }
}
