import type { Steps } from '../../shared/steps.ts';
import { type Deferred, deferred } from './waiting.ts';

/** Milliseconds of work in one turn of the event loop. */
const SLICE = 8;

interface Job {
  steps: Steps<unknown>;
  outcome: Deferred<unknown>;
}

// oxlint-disable-next-line require-yield
function* asOneStep(action: () => void): Steps {
  action();
}

/** Does jobs in order, a slice in each turn of the event loop. A short job on an idle queue is done at once. */
export class WorkQueue {
  private readonly jobs: Job[] = [];
  private working = false;
  private scheduled: NodeJS.Immediate | undefined;

  get busy(): boolean {
    return this.jobs.length > 0;
  }

  add<Value>(steps: Steps<Value>): Promise<Value> {
    const outcome = deferred<unknown>();
    if (this.jobs.push({ steps, outcome }) === 1) this.work(SLICE);
    return outcome.promise as Promise<Value>;
  }

  /** Runs `action` once the jobs that are waiting now are done. */
  after(action: () => void): void {
    if (this.busy) void this.add(asOneStep(action));
    else action();
  }

  /** Resolves once the jobs that are waiting now are done. */
  idle(): Promise<void> {
    return new Promise((resolve) => this.after(resolve));
  }

  /** Does all that is left without a pause, for when there may be no later turn. */
  finish(): void {
    this.work(Infinity);
  }

  private work(ms: number): void {
    // A step may close the queue's owner.
    if (this.working) return;
    this.working = true;
    clearImmediate(this.scheduled);
    const deadline = performance.now() + ms;
    for (let job; (job = this.jobs[0]) && performance.now() < deadline;) if (this.step(job)) this.jobs.shift();
    this.working = false;
    if (this.busy) this.scheduled = setImmediate(() => this.work(SLICE));
  }

  /** Says whether the job has ended. */
  private step({ steps, outcome }: Job): boolean {
    try {
      const { done, value } = steps.next();
      if (!done) return false;
      outcome.resolve(value);
    } catch (error) {
      outcome.reject(error);
    }
    return true;
  }
}

/** For work that need not wait for any other. */
export function inSlices<Value>(steps: Steps<Value>): Promise<Value> {
  return new WorkQueue().add(steps);
}
