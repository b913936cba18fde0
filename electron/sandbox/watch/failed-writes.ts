// Files that a server tried to write and could not, and which of those only the sandbox kept from it.
import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { ObservationOf } from '../../../shared/observations.ts';
import { orNothing } from '../../base/or-nothing.ts';

type Write = ObservationOf<'write'>;

const isWritable = (path: string): boolean =>
  orNothing(() => {
    accessSync(path, constants.W_OK);
    return true;
  }) ?? false;

/** Whether an `open` that failed with `result` would have worked on the machine. */
export function failsOnlyInSandbox(path: string, result: string, creates: boolean): boolean {
  return /ENOENT|EROFS/.test(result) && isWritable(creates && !existsSync(path) ? dirname(path) : path);
}

export class FailedWrites {
  /** A failure waits for the end of its step, since a server may make the folder and try again. */
  private readonly waiting = new Map<string, { write: Write; isSandboxToBlame: boolean }>();

  constructor(
    private readonly observe: (write: Write) => void,
    private readonly gap: (reason: string) => void,
  ) {}

  failed(write: Write, isSandboxToBlame: boolean): void {
    if (!this.waiting.get(write.path)?.isSandboxToBlame) this.waiting.set(write.path, { write, isSandboxToBlame });
  }

  succeeded({ path }: Write): void {
    this.waiting.delete(path);
  }

  report(): void {
    for (const { write, isSandboxToBlame } of this.waiting.values()) {
      this.observe({ ...write, failed: true });
      if (isSandboxToBlame && !write.noise)
        this.gap(
          `${write.path} can be written on this machine but not in the sandbox, so what it would have held was not seen. Show its folder with --mount ${dirname(write.path)} or as a mount in the options.`,
        );
    }
    this.waiting.clear();
  }
}
