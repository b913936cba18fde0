// What every part of the gateway reports to. It keeps the limits, and knows when all that has arrived has been told.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Observation } from '../../../shared/observations.ts';
import { waitAtMost } from '../../base/waiting.ts';

const MIB = 2 ** 20;
export const LIMITS = {
  /** A request's body or a WebSocket message, before and after decompression. */
  body: 16 * MIB,
  /** All bodies that are held at one time. */
  bodiesAtOnce: 128 * MIB,
  headers: MIB / 4,
  /** Of a connection that is not HTTP. */
  rawBytes: MIB / 4,
  sockets: 512,
  names: 50_000,
  observationsPerMinute: 20_000,
  textPerMinute: 256 * MIB,
};
/** A server that never stops sending must not hold up whoever waits. */
const LONGEST_SETTLING = 2000;
/** A TLS handshake passes through several streams, each of which may take a turn of the event loop. */
const QUIET_TURNS = 3;

export const now = (): number => performance.timeOrigin + performance.now();

function sizeOf(seen: Observation): number {
  if (seen.kind === 'request') return seen.url.length + seen.body.length + seen.headers.join().length;
  return seen.kind === 'bytes' ? seen.text.length : 0;
}

export class Watch {
  /** Bytes of bodies that are in memory. */
  held = 0;
  private minute = { began: now(), count: 0, text: 0, gaps: new Set<string>() };
  private stirred = false;
  private readonly working = new Set<Promise<unknown>>();
  private readonly unfinished = new Set<() => void>();

  constructor(private readonly listener: (seen: Observation) => void) {}

  observe(seen: Observation): void {
    if (now() - this.minute.began > 60_000) this.minute = { began: now(), count: 0, text: 0, gaps: new Set() };
    this.minute.text += sizeOf(seen);
    if (++this.minute.count > LIMITS.observationsPerMinute || this.minute.text > LIMITS.textPerMinute)
      this.gap('The server used the network more in one minute than can be recorded.');
    else this.listener(seen);
  }

  /** Each reason is told once a minute at most, so it names no host. */
  gap(reason: string): void {
    if (this.minute.gaps.has(reason)) return;
    this.minute.gaps.add(reason);
    this.listener({ kind: 'gap', at: now(), watcher: 'network', reason });
  }

  /** Something arrived, so more may follow. */
  stir(): void {
    this.stirred = true;
  }

  /** Work that ends in an observation without waiting for anyone, such as decompressing. */
  during<Value>(work: Promise<Value>): Promise<Value> {
    this.working.add(work);
    return work.finally(() => {
      this.working.delete(work);
      this.stir();
    });
  }

  /** `tell` observes what has been read so far of something unfinished. Gives the function that withdraws it. */
  onSettle(tell: () => void): () => void {
    this.unfinished.add(tell);
    return () => void this.unfinished.delete(tell);
  }

  async settle(): Promise<void> {
    const deadline = now() + LONGEST_SETTLING;
    for (let quiet = 0; quiet < QUIET_TURNS && now() < deadline; quiet = this.stirred ? 0 : quiet + 1) {
      this.stirred = false;
      await this.workDone(deadline);
      await nextTurn();
    }
    for (const tell of this.unfinished) tell();
    await this.workDone(now() + LONGEST_SETTLING);
  }

  private async workDone(deadline: number): Promise<void> {
    if (this.working.size > 0) await waitAtMost(deadline - now(), Promise.allSettled(this.working));
  }
}
