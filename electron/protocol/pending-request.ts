// One of our requests, from its sending to its reply: its time limits, and the ways to give it up.
import type { RpcId } from '../../shared/entries.ts';
import { asFailure, Failure } from '../../shared/failure.ts';
import { formatDuration } from '../../shared/format.ts';
import { type PausableTimeout, pausableTimeout, PauseClock, type PausedTime } from '../base/pausable-timeout.ts';
import { deferred } from '../base/waiting.ts';

export interface Reply {
  /** The whole response, as sent. */
  text: string;
  /** For decisions only: its numbers have been through floating point. */
  result: Record<string, unknown>;
  entry: number;
  /** Where the result is in that entry's message, if it is not simply `result`. */
  path?: string[];
}

export interface RequestOptions {
  signal?: AbortSignal;
  /** The longest silence allowed; progress restarts it. 0 or absent means no limit. */
  timeout?: number;
  /** The longest wait in all. */
  maxDuration?: number;
  onProgress?: (params: Record<string, unknown>) => void;
  onSent?: (id: RpcId) => void;
  headers?: Record<string, string | undefined>;
}

export interface RequestOwner {
  pausedTime: PausedTime;
  abandon: (request: PendingRequest, failure: Failure) => void;
}

export class PendingRequest {
  readonly reply = deferred<Reply>();
  /** Tells the transport that the reply is no longer awaited. */
  readonly abandonment = new AbortController();
  private readonly held = new PauseClock();
  private endHold: (() => void) | undefined;
  private pausedUnderEarlierOwners = 0;
  private readonly silence: PausableTimeout | undefined;
  private readonly overall: PausableTimeout | undefined;

  constructor(
    readonly id: RpcId,
    readonly method: string,
    private readonly options: RequestOptions,
    private owner: RequestOwner,
  ) {
    this.silence = this.limit(options.timeout, 'there was no reply or progress within', 'requestTimeout');
    this.overall = this.limit(options.maxDuration, 'it did not finish within', 'maxRequestDuration');
    options.signal?.addEventListener('abort', this.onAbort);
  }

  progressed(params: Record<string, unknown>): void {
    this.silence?.restart();
    this.options.onProgress?.(params);
  }

  /** While it is held, it waits for the user to retry or resume, and its limits stand still. */
  hold(held: boolean): void {
    this.endHold?.();
    this.endHold = held ? this.held.pause() : undefined;
  }

  passTo(owner: RequestOwner): void {
    this.pausedUnderEarlierOwners += this.owner.pausedTime() - owner.pausedTime();
    this.owner = owner;
    this.hold(false);
  }

  release(): void {
    this.silence?.clear();
    this.overall?.clear();
    this.options.signal?.removeEventListener('abort', this.onAbort);
  }

  private readonly onAbort = (): void => this.owner.abandon(this, asFailure(this.options.signal?.reason));

  private limit(ms: number | undefined, what: string, option: string): PausableTimeout | undefined {
    if (!ms) return undefined;
    const expire = (): void =>
      this.owner.abandon(
        this,
        new Failure('timeout', `${this.method} timed out: ${what} ${formatDuration(ms)}.`, {
          hint: `If the server needs longer, raise ${option}.`,
          unanswered: true,
        }),
      );
    return pausableTimeout(
      expire,
      ms,
      () => this.held.total() + this.pausedUnderEarlierOwners + this.owner.pausedTime(),
    );
  }
}
