import { cancelled, Failure } from '../../shared/failure.ts';

/** Work that launches a server by itself, such as an audit, one piece at a time. */
export class Activity {
  /** Absent while nothing runs. */
  step: string | undefined;
  private running: Promise<unknown> | undefined;
  private cancellation = new AbortController();

  constructor(
    private readonly mask: (text: string) => string,
    private readonly changed: () => void,
  ) {}

  /** Cancelled work gives nothing. */
  async run<Value>(
    work: (signal: AbortSignal, onStep: (step: string) => void) => Promise<Value>,
  ): Promise<Value | undefined> {
    if (this.running) throw new Failure('state', 'This server is already being examined.');
    const { signal } = (this.cancellation = new AbortController());
    const running = Promise.resolve().then(() => work(signal, (step) => this.enter(this.mask(step))));
    this.running = running;
    this.enter('starting');
    try {
      return await running;
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    } finally {
      this.running = undefined;
      this.enter(undefined);
    }
  }

  async stop(): Promise<void> {
    this.cancellation.abort(cancelled());
    await this.running?.catch(() => {});
  }

  private enter(step: string | undefined): void {
    this.step = step;
    this.changed();
  }
}
