// `run --html`: records one run, and writes it as a page.
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Script } from '../../shared/scripts.ts';
import { CaptureWriter } from '../capture/capture-writer.ts';
import { saveExport } from '../capture/exports.ts';
import { currentMachine } from '../environment/machine.ts';
import { OpenRehearsal } from '../scripts/open-rehearsal.ts';
import { pageMaskerFor } from '../sharing/page-masker.ts';
import { scriptPage } from '../sharing/script-page.ts';
import type { Context } from './planning.ts';

export class RunPage {
  readonly writer: CaptureWriter;
  private readonly folder = mkdtempSync(join(tmpdir(), 'porthole-page-'));
  private readonly recording = join(this.folder, 'run.jsonl');
  private readonly startedAt = new Date().toISOString();

  /** A capture that the user names may hold earlier runs, so what is added to it now is copied. */
  constructor(
    private readonly context: Context,
    private readonly path: string,
    named: CaptureWriter | undefined,
  ) {
    process.once('exit', this.discard);
    this.writer = named ?? CaptureWriter.create(this.recording, 'run');
    if (!named) return;
    named.flush();
    writeFileSync(this.recording, `${JSON.stringify(named.header)}\n`);
    named.onWritten = (bytes) => appendFileSync(this.recording, bytes);
  }

  /** Once the writer is closed. */
  async save(script: Script, scriptFolder: string): Promise<void> {
    const { invocation, terminal, programFolder } = this.context;
    const masker = pageMaskerFor(currentMachine(), {
      secrets: terminal.secrets.known(),
      words: [...script.hide, ...(invocation.flags.hide ?? [])],
      folders: [scriptFolder, dirname(programFolder)],
    });
    const rehearsal = await OpenRehearsal.open({ at: this.startedAt, path: this.recording });
    try {
      // If it cannot be made, writing says so.
      await mkdir(dirname(this.path), { recursive: true }).catch(() => {});
      await saveExport(scriptPage(script, [rehearsal], { masker, programFolder }), this.path, this.writer.path);
    } finally {
      rehearsal.capture.close();
      this.discard();
    }
  }

  private readonly discard = (): void => {
    process.off('exit', this.discard);
    rmSync(this.folder, { recursive: true, force: true });
  };
}
