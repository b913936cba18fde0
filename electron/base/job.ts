import { cancelled } from '../../shared/failure.ts';

export type Work<Progress, Value> = (signal: AbortSignal, report: (progress: Progress) => void) => Promise<Value>;

/** Long work that tells how far it has come and can be cancelled. One piece runs at a time. */
export class Job<Progress> {
  /** Absent while nothing runs, and until the work first reports. */
  progress: Progress | undefined;
  private current: { cancellation: AbortController; done: Promise<unknown> } | undefined;

  constructor(private readonly changed: () => void) {}

  get isRunning(): boolean {
    return this.current !== undefined;
  }

  /** Cancels what is running, and starts once that has ended. Cancelled work gives nothing. */
  run<Value>(work: Work<Progress, Value>): Promise<Value | undefined> {
    const cancellation = new AbortController();
    const outcome = this.stop().then(() => this.perform(work, cancellation));
    this.current = { cancellation, done: outcome.catch(() => {}) };
    return outcome;
  }

  async stop(): Promise<void> {
    const { current } = this;
    current?.cancellation.abort(cancelled());
    await current?.done;
  }

  private async perform<Value>(work: Work<Progress, Value>, cancellation: AbortController): Promise<Value | undefined> {
    const { signal } = cancellation;
    try {
      return signal.aborted ? undefined : await work(signal, (progress) => this.report(progress));
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    } finally {
      if (this.current?.cancellation === cancellation) this.current = undefined;
      this.report(undefined);
    }
  }

  private report(progress: Progress | undefined): void {
    this.progress = progress;
    this.changed();
  }
}
