// The window's way to the worker that checks and validates. It starts with the first job.
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { Failure, messageOf } from '../../shared/failure.ts';
import { deferred, type Deferred } from '../base/waiting.ts';
import type { Jobs } from './jobs.ts';

export class Background {
  private worker: Worker | undefined;
  private readonly waiting = new Map<number, Deferred<unknown>>();
  private nextId = 0;

  constructor(private readonly programFolder: string) {}

  run<Name extends keyof Jobs>(name: Name, input: Parameters<Jobs[Name]>[0]): ReturnType<Jobs[Name]> {
    const job = deferred<unknown>();
    this.waiting.set(++this.nextId, job);
    (this.worker ??= this.start()).postMessage({ id: this.nextId, name, input }, []);
    return job.promise as ReturnType<Jobs[Name]>;
  }

  private start(): Worker {
    const worker = new Worker(join(this.programFolder, 'checks-worker.cjs'));
    worker.on('message', ({ id, value, fault }: { id: number; value?: unknown; fault?: string }) =>
      this.settle(id, value, fault),
    );
    worker.on('error', (error) => {
      this.worker = undefined;
      for (const id of this.waiting.keys()) this.settle(id, undefined, messageOf(error));
    });
    worker.unref();
    return worker;
  }

  private settle(id: number, value: unknown, fault: string | undefined): void {
    const job = this.waiting.get(id);
    this.waiting.delete(id);
    if (fault === undefined) job?.resolve(value);
    else job?.reject(new Failure('internal', `The checks stopped: ${fault}`));
  }
}
