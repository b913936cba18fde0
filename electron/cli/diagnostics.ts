// A command's timeline: stderr and warnings to the terminal, and everything to `--capture`.
import type { EntryHead, Timeline } from '../../shared/entries.ts';
import type { CaptureWriter } from '../capture/capture-writer.ts';
import { type LineSink, Recorder } from '../capture/recorder.ts';
import type { Terminal } from './terminal.ts';

export function commandTimeline(terminal: Terminal, capture: CaptureWriter | undefined): Timeline {
  const printer: LineSink = {
    nextNumber: 0,
    elapsed: () => 0,
    append(line) {
      const { kind, title, text } = JSON.parse(line) as EntryHead & { text: string };
      terminal.note(
        kind === 'stderr'
          ? `[stderr] ${text}`
          : kind === 'stdout'
            ? `[stray stdout] ${text}`
            : `warning: ${title}: ${text}`,
      );
    },
  };
  const toTerminal = new Recorder(printer, terminal.shown);
  const toFile = capture && new Recorder(capture, terminal.secrets);
  return {
    message: (message) => toFile?.message(message) ?? 0,
    report(report) {
      // Errors are left out because the command itself ends with them.
      const noteworthy =
        report.kind === 'event'
          ? report.level === 'warning' && report.ends === undefined
          : report.kind === 'stderr' || report.kind === 'stdout';
      if (noteworthy) toTerminal.report(report);
      return toFile?.report(report) ?? 0;
    },
  };
}
