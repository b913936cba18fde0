// A tap's capture. Whatever goes wrong in it ends the recording, and never the connection.
import { join } from 'node:path';
import { noteEvent, type Timeline, type WireMessage } from '../../shared/entries.ts';
import { messageOf } from '../../shared/failure.ts';
import { FileInUse } from '../base/file-lock.ts';
import { automaticPath, CaptureFolder, isWrittenByAnother } from '../capture/capture-folder.ts';
import { CaptureWriter } from '../capture/capture-writer.ts';
import { Recorder } from '../capture/recorder.ts';
import type { Masker } from '../secrets/masker.ts';
import { captureNotes } from '../storage/capture-notes.ts';
import { keptSizeNow, loadLimits } from '../storage/stored-limits.ts';
import { HostSecrets } from './host-secrets.ts';
import { hasEnded, TAP_ENDED, TAP_SUFFIX } from './tap-files.ts';

export interface TapPlace {
  name: string;
  dataFolder: string;
  /** In place of an automatic capture. */
  file?: string;
  warn: (message: string) => void;
}

/** Taps run for weeks without the window, so each makes room itself. It keeps its `own` capture. */
function pruneAround(own: string, dataFolder: string): void {
  try {
    const folder = new CaptureFolder(
      join(dataFolder, 'captures'),
      captureNotes(dataFolder, () => {}),
    );
    folder.prune(
      keptSizeNow(dataFolder),
      ({ path, header }) => path === own || (isWrittenByAnother(header) && !hasEnded(path)),
    );
  } catch {
    // The next tap tries again.
  }
}

export class TapCapture {
  readonly timeline: Timeline;
  private readonly secrets: HostSecrets;
  private stopped = false;

  private constructor(
    readonly writer: CaptureWriter,
    readonly masker: Masker,
    private readonly onFinished = (): void => {},
  ) {
    this.secrets = new HostSecrets(masker);
    this.timeline = this.newTimeline();
  }

  static async open({ name, dataFolder, file, warn }: TapPlace, masker: Masker): Promise<TapCapture> {
    loadLimits(dataFolder, () => {});
    const title = masker.mask(name);
    const automatic = automaticPath(join(dataFolder, 'captures'), title).replace(/\.jsonl$/, TAP_SUFFIX);
    try {
      const named = file && (await (await import('../capture/named-capture.ts')).writeCaptureTo(file, title));
      if (named) return new TapCapture(named, masker);
    } catch (error) {
      // A host may start one entry twice.
      if (!(error instanceof FileInUse)) throw error;
      warn(`warning: ${error.message} Recording to ${automatic}`);
    }
    const prune = (): void => pruneAround(automatic, dataFolder);
    prune();
    return new TapCapture(CaptureWriter.create(automatic, title), masker, prune);
  }

  /** Each session numbers its own requests, so each needs its own. */
  newTimeline(): Timeline {
    const recorder = new Recorder(this.writer, this.masker);
    return {
      report: (report) => recorder.report(report),
      message: (message: WireMessage) => {
        this.secrets.note(message);
        return recorder.message(message);
      },
    };
  }

  /** Runs a piece of recording, unless recording has stopped. */
  record<Value>(work: () => Value): Value | undefined {
    if (this.stopped) return undefined;
    try {
      const refusal = this.writer.refusal();
      if (refusal) throw refusal;
      return work();
    } catch (error) {
      this.finish(`${messageOf(error)} The connection goes on unrecorded.`, 'warning');
      return undefined;
    }
  }

  finish(text: string, level?: 'warning' | 'error'): void {
    if (this.stopped) return;
    this.stopped = true;
    try {
      noteEvent(this.timeline, TAP_ENDED, text, { level });
      this.writer.close();
      this.onFinished();
    } catch {
      // There is nowhere left to tell of it.
    }
  }
}
