import { crc32 } from 'node:zlib';
import type { WireMessage } from '../../../shared/entries.ts';

const REMEMBERED_EVENTS = 50_000;
// Nothing marks a replayed event. They are the ones that arrive in one burst as the stream reopens.
const BURST_GAP = 50;
const LONGEST_BURST = 1000;

export interface Replay {
  replayed: number;
  duplicates: number;
}

/** Tells, for one stream, which events are replayed after a reconnection and which it had already delivered. */
export class ReplayTally {
  /** The connection, counted from 0, on which each event first came. */
  private recent = new Map<string, number>();
  private older = new Map<string, number>();
  private connection = 0;
  private burst: (Replay & { timer: NodeJS.Timeout; startedAt: number }) | undefined;

  constructor(private readonly onBurstEnd: (replay: Replay) => void) {}

  reopened(): void {
    this.connection++;
    this.burst = {
      replayed: 0,
      duplicates: 0,
      startedAt: Date.now(),
      timer: setTimeout(() => this.endBurst(), BURST_GAP * 2),
    };
  }

  classify(id: string | undefined, data: string): WireMessage['note'] {
    const note = id && this.seenBefore(`${id} ${crc32(data)}`) ? 'duplicate' : this.burst && 'replayed';
    if (this.burst) {
      this.burst[note === 'duplicate' ? 'duplicates' : 'replayed']++;
      clearTimeout(this.burst.timer);
      this.burst.timer = setTimeout(() => this.endBurst(), BURST_GAP);
      if (Date.now() - this.burst.startedAt > LONGEST_BURST) this.endBurst();
    }
    return note;
  }

  endBurst(): void {
    if (!this.burst) return;
    const { timer, replayed, duplicates } = this.burst;
    clearTimeout(timer);
    this.burst = undefined;
    this.onBurstEnd({ replayed, duplicates });
  }

  private seenBefore(key: string): boolean {
    const first = this.recent.get(key) ?? this.older.get(key);
    if (first !== undefined) return first < this.connection;
    if (this.recent.size === REMEMBERED_EVENTS) [this.older, this.recent] = [this.recent, new Map()];
    this.recent.set(key, this.connection);
    return false;
  }
}
