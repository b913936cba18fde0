// The requests that the user has started and can watch or cancel.
import { cacheHintIn } from '../../shared/catalog.ts';
import type { RpcId } from '../../shared/entries.ts';
import { cancelled, toProblem } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import type { CallOutcome, CallProgress, StreamStatus } from '../../shared/servers.ts';
import { unlessAborted } from '../base/waiting.ts';
import type { Bodies } from '../../shared/capture/bodies.ts';
import type { Reply } from '../protocol/peer.ts';
import type { TaskOptions } from '../protocol/tasks.ts';
import type { Masker } from '../secrets/masker.ts';
import { StreamMasker } from '../secrets/stream-masker.ts';
import { summarizeTask } from './task-board.ts';
import type { Stamps } from './stamps.ts';

interface RunningCall {
  progress: CallProgress;
  cancellation: AbortController;
  requestId?: RpcId;
  /** The number of its first entry. */
  from?: number;
  stream?: StreamStatus;
}

export class Calls {
  private readonly running = new Map<string, RunningCall>();

  constructor(
    private readonly masker: Masker,
    private readonly stamps: Stamps,
    private readonly changed: () => void,
  ) {}

  get progress(): CallProgress[] {
    return Array.from(this.running.values(), (call) => call.progress);
  }

  async run(
    callId: string,
    bodies: Bodies,
    work: (options: TaskOptions) => Promise<Reply & Pick<CallOutcome, 'checked'>>,
  ): Promise<CallOutcome> {
    const call: RunningCall = { progress: { callId }, cancellation: new AbortController() };
    this.running.set(callId, call);
    const startedAt = performance.now();
    const stamp = this.stamps.take();
    const ending = (): CallOutcome => ({
      stamp,
      span:
        call.from === undefined
          ? undefined
          : { captureId: bodies.next.captureId, from: call.from, to: bodies.next.number },
      took: performance.now() - startedAt,
      stream: call.stream?.drops ? call.stream : undefined,
    });
    const messages = new StreamMasker(this.masker);
    const note = (news: Partial<CallProgress>): void => {
      call.progress = { ...call.progress, ...news };
      this.changed();
    };
    try {
      const { entry, path, result, checked } = await work({
        signal: call.cancellation.signal,
        onSent: (id) => {
          call.requestId = id;
          call.from ??= bodies.next.number;
        },
        onTask: (task) => note({ task: summarizeTask(task, this.masker, messages) }),
        onProgress: ({ progress, total, message }) =>
          note({
            progress: typeof progress === 'number' ? progress : undefined,
            total: typeof total === 'number' ? total : undefined,
            message: typeof message === 'string' ? clip(messages.maskSaid(message), 200) : undefined,
          }),
      });
      const cache = cacheHintIn(result);
      return {
        ...ending(),
        result: { ...bodies.placeOf(entry), isError: result.isError === true },
        path,
        cache,
        checked,
      };
    } catch (error) {
      return { ...ending(), problem: toProblem(error, this.masker.mask) };
    } finally {
      this.running.delete(callId);
      this.changed();
    }
  }

  /** Waits for what must come before the call, which can be cancelled meanwhile. */
  async waitFor(callId: string, readiness: Promise<unknown>): Promise<void> {
    const cancellation = new AbortController();
    this.running.set(callId, { progress: { callId }, cancellation });
    await unlessAborted(readiness, cancellation.signal).finally(() => this.running.delete(callId));
  }

  cancel(callId: string): void {
    this.running.get(callId)?.cancellation.abort(cancelled());
  }

  noteStream(stream: StreamStatus): void {
    for (const call of this.running.values()) if (call.requestId === stream.requestId) call.stream = stream;
  }
}
