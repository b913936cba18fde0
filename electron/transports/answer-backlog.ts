// Our answers that a server has not taken yet. While there are too many, its further requests are not read.
import { Failure } from '../../shared/failure.ts';
import { formatCount, formatDuration } from '../../shared/format.ts';
import { deferred, waitAtMost } from '../base/waiting.ts';

const MOST_BYTES = 8 * 2 ** 20;
const PATIENCE = 3000;

export class AnswerBacklog {
  private count = 0;
  private bytes = 0;
  private progress = deferred();

  constructor(private readonly mostAnswers: number) {}

  get full(): boolean {
    return this.count > this.mostAnswers || this.bytes > MOST_BYTES;
  }

  /** Gives the function to call once the answer has been taken, or never will be. */
  add(text: string): () => void {
    // One large answer, such as a sampled image, is no flood.
    const weight = Math.min(text.length, MOST_BYTES / 4);
    this.count++;
    this.bytes += weight;
    return () => {
      this.count--;
      this.bytes -= weight;
      this.progress.resolve();
      this.progress = deferred();
    };
  }

  /** Resolves once there is room. Rejects if the server takes nothing for a while. */
  async room(): Promise<void> {
    while (this.full) {
      const { progress } = this;
      await waitAtMost(PATIENCE, progress.promise);
      if (progress === this.progress) throw this.stuck();
    }
  }

  private stuck(): Failure {
    return new Failure(
      'limit',
      `The server keeps sending requests, but has taken none of ${formatCount(this.count)} answers for ${formatDuration(PATIENCE)}.`,
      { hint: 'It may be sending in a loop that never reads. Its requests are in Traffic.' },
    );
  }
}
