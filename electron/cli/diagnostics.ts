// A command's timeline: stderr, warnings and leaks to the terminal, and everything to `--capture`.
import { resolve } from 'node:path';
import { type EntryHead, type Leak, OBSERVED, type Report, STARTING_AGAIN, TRACE } from '../../shared/entries.ts';
import type { Profile } from '../../shared/profile.ts';
import type { CaptureWriter } from '../capture/capture-writer.ts';
import { writeCaptureTo } from '../capture/named-capture.ts';
import { Recorder } from '../capture/recorder.ts';
import { NOWHERE } from '../connections/server-run.ts';
import { maskedName } from '../storage/profile-texts.ts';
import type { Context } from './planning.ts';
import type { Terminal } from './terminal.ts';

export async function openCapture(
  { invocation: { flags }, terminal }: Context,
  profile: Profile,
): Promise<CaptureWriter | undefined> {
  return flags.capture === undefined
    ? undefined
    : writeCaptureTo(resolve(flags.capture), maskedName(profile, terminal.secrets));
}

export function leakWarner(terminal: Terminal): (leak: Leak) => void {
  const told = new Set<string>();
  return ({ variable, decoy, where }) => {
    const warning = `warning: leak: ${decoy ? 'the decoy of ' : ''}${variable} appeared in ${where}`;
    if (!told.has(warning)) terminal.note(warning);
    told.add(warning);
  };
}

/** How much of a first launch's stderr is kept to be compared with the second's. */
const MOST_REMEMBERED = 200;

/** Prints what a server says beside its messages. `onTrace` follows each stack trace that is printed, masked. */
export function reportPrinter(terminal: Terminal, onTrace?: (trace: string) => void): (report: Report) => void {
  const said: string[] = [];
  // A server that dies at once is launched a second time, and says the same again.
  let saidBefore: string[] = [];
  const print = (line: string): void => {
    const { kind, title, text, note, summary, level } = JSON.parse(line) as EntryHead & { text: string };
    if (kind === 'stderr') {
      const repeated = saidBefore.indexOf(text);
      if (repeated !== -1) return void saidBefore.splice(repeated, 1);
      if (said.length < MOST_REMEMBERED) said.push(text);
      terminal.showsStderr = true;
    }
    terminal.note(
      kind === 'stderr'
        ? `[stderr] ${text.replaceAll('\n', '\n[stderr] ')}`
        : kind === 'stdout'
          ? `[stray stdout] ${text}`
          : `${level ?? 'warning'}: ${title}: ${note === OBSERVED ? summary : text}`,
    );
    if (note === TRACE) onTrace?.(text);
  };
  const toTerminal = new Recorder({ ...NOWHERE, append: print }, terminal.shown);
  return (report) => {
    if (report.kind === 'event' && report.title === STARTING_AGAIN) saidBefore = said.splice(0);
    // Errors other than leaks are left out, because the command itself ends with them.
    const noteworthy =
      report.kind === 'event'
        ? (report.level === 'warning' && report.ends === undefined) || (report.level === 'error' && report.leak)
        : report.kind === 'stderr' || report.kind === 'stdout';
    if (noteworthy) toTerminal.report(report);
  };
}
