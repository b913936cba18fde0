// The recording beside a script that lives outside the data folder. It is a masked copy of the rehearsals, made to
// travel with the script. One that arrives is copied in as a rehearsal, so nothing is ever played from that file.
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Failure, messageOf } from '../../shared/failure.ts';
import { formatSize } from '../../shared/format.ts';
import { readHeader } from '../capture/capture.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { bestRehearsal, type LoadedScript, type ScriptLibrary } from './script-library.ts';

const LARGEST_RECORDING = 200e6;

/** Masks a script's rehearsals into a file. */
export type RecordingWriter = (scriptId: string, path: string) => Promise<unknown>;

const besideScript = (path: string): string => `${path.replace(/(\.porthole)?\.ya?ml$/i, '')}.recording.jsonl`;

/** What a recording takes from its script, and so must follow. */
const wordingOf = ({ script: { hide, title, steps } }: LoadedScript): string =>
  createHash('sha256')
    .update(JSON.stringify([hide, title, steps.map((step) => step.title)]))
    .digest('hex');

function requireRoom(size: number): void {
  if (size > LARGEST_RECORDING) throw new Failure('limit', `A recording may be ${formatSize(LARGEST_RECORDING)}.`);
}

/** Which rehearsal the file is of, if there is a file. Anything but a capture is refused. */
function startOf(path: string): string | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw new Failure('storage', 'It is not a plain file.');
  requireRoom(stats?.size ?? 0);
  return stats && readHeader(path).startedAt;
}

export class RecordingFiles {
  private queue: Promise<void> = Promise.resolve();
  /** How each file was when it was last looked at, so that a faulty one is told of once. */
  private readonly seen = new Map<string, string>();
  /** The words with which a file could not be masked again, for the same reason. */
  private readonly tried = new Map<string, string>();

  constructor(
    private readonly workspace: Workspace,
    private readonly library: ScriptLibrary,
    private readonly write: RecordingWriter,
  ) {}

  /** Takes in a recording that has arrived, and writes one again whose script now has other titles or hidden words. */
  async follow(id: string): Promise<void> {
    await this.inTurn(id, 'was not read', (path) => this.adopt(id, path));
    await this.inTurn(id, 'may still hold an old title, or a word that is now hidden', (path) =>
      this.maskAgain(id, path),
    );
  }

  /** `movedFrom` is where the script was, if its recording has to follow it. */
  keep(id: string, movedFrom?: string): Promise<void> {
    return this.inTurn(id, 'was not written, so the recording is in the data folder only', async (path) => {
      if (!(await this.rewrite(id, path))) return;
      const old = movedFrom === undefined ? path : besideScript(movedFrom);
      if (old !== path && this.isKept(id, old)) rmSync(old);
    });
  }

  /** Says whether there was a rehearsal to write. */
  private async rewrite(id: string, path: string): Promise<boolean> {
    const loaded = this.library.load(id);
    const best = bestRehearsal(loaded);
    if (!best) return false;
    requireRoom(lstatSync(best.path).size);
    // Only a capture is written over.
    startOf(path);
    await this.write(id, path);
    this.library.records.update(id, { hiddenInRecording: wordingOf(loaded) });
    return true;
  }

  private async maskAgain(id: string, path: string): Promise<void> {
    const loaded = this.library.load(id);
    const [before, now] = [loaded.record.hiddenInRecording, wordingOf(loaded)];
    if (before === undefined || before === now || this.tried.get(id) === now || !existsSync(path)) return;
    this.tried.set(id, now);
    if (!(await this.rewrite(id, path))) throw new Failure('state', 'Rehearse again, or delete the file.');
    this.tried.delete(id);
  }

  /** Whether the file is a recording of a rehearsal that the data folder has. */
  private isKept(id: string, path: string): boolean {
    const startedAt = startOf(path);
    return this.library.records.get(id).rehearsals.some(({ at }) => at === startedAt);
  }

  private async adopt(id: string, path: string): Promise<void> {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    const stamp = `${path} ${stats?.mtimeMs} ${stats?.size}`;
    if (!stats || this.seen.get(id) === stamp) return;
    const loaded = this.library.load(id);
    this.seen.set(id, stamp);
    if (this.isKept(id, path)) return;
    const copy = this.library.newRehearsalPath(id);
    try {
      mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
      await copyFile(path, copy);
      await this.library.adoptRehearsal(loaded, copy, 'It');
      this.library.records.update(id, { hiddenInRecording: wordingOf(loaded) });
    } catch (error) {
      rmSync(copy, { force: true });
      throw error;
    }
  }

  /** A script works without its recording, so a failure is only told of. */
  private inTurn(id: string, failing: string, work: (path: string) => Promise<void>): Promise<void> {
    return (this.queue = this.queue.then(async () => {
      const record = this.library.records.byId.get(id);
      if (!record || this.library.isOwn(record)) return;
      const path = besideScript(record.path);
      await work(path).catch((error: unknown) =>
        this.workspace.notify(this.workspace.mask(`${path} ${failing}. ${messageOf(error)}`)),
      );
    }));
  }
}
