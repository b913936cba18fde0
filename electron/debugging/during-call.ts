// Reads out of a capture what a server did and said during one call.
import type { CallSpan, DuringCall, Happening } from '../../shared/debugging.ts';
import { HOOKED, OBSERVED, TRACE } from '../../shared/entries.ts';
import type { Capture } from '../capture/capture.ts';
import { readRow } from '../../shared/capture/rows.ts';

const MOST_SHOWN = 30;
/** What comes late is looked for among this many entries. */
const MOST_LATE = 1000;
/** In a flood, only the end of a call is looked at. */
const MOST_SEARCHED = 200_000;
/** stderr is another pipe than the reply's, so a line may be read this many ms after the reply that it preceded. */
const PIPE_LAG = 10;
const REQUEST_TITLE = /^[A-Z]+ \S+$/;

function happeningAt(capture: Capture, entry: number): Happening | undefined {
  const { kind, note, label, summary, level } = readRow(capture, entry);
  const told = { entry, text: summary, troubled: level !== undefined };
  if (kind === 'stderr' || kind === 'stdout') return { ...told, kind: note === TRACE ? 'exception' : kind };
  if (kind === 'notification') return { ...told, kind: 'log' };
  if (note !== OBSERVED && note !== HOOKED) return undefined;
  const arrow = summary.lastIndexOf(' ⇒ ');
  if (!REQUEST_TITLE.test(label) || arrow === -1) return { ...told, kind: 'sandbox', text: `${label} ${summary}` };
  const outcome = summary.slice(arrow + 3);
  return {
    entry,
    kind: 'request',
    text: label + summary.slice(0, arrow),
    outcome,
    troubled: !/^[123]\d\d$/.test(outcome),
  };
}

/** `traces` are the positions of the exceptions that stand under the call. */
export function duringCall(capture: Capture, { from, to }: CallSpan): DuringCall & { traces: number[] } {
  capture.writer?.flush();
  const { index } = capture;
  const [start, end] = [index.numbers.lowerBound(from), index.numbers.lowerBound(to)];
  const found: number[] = [];
  const traces: number[] = [];
  let [call, overlapped, lateUntil] = [start, false, index.times.get(end - 1) + PIPE_LAG];
  while (call < end && index.kind(call) !== 'request') call++;
  for (let at = Math.max(start, end - MOST_SEARCHED); at < Math.min(index.count, end + MOST_LATE); at++) {
    const [kind, root] = [index.kind(at), index.root(at)];
    if (kind === 'request' && root !== call && index.facts(at).dir === 'out') {
      if (at < end) overlapped = true;
      else lateUntil = 0;
    }
    const isUnder = root === call && at !== call;
    const isMeanwhile = root === at && (at < end || (kind === 'stderr' && index.times.get(at) <= lateUntil));
    const isSaid =
      kind === 'stderr' ||
      kind === 'stdout' ||
      (kind === 'notification' && index.method(at) === 'notifications/message');
    if (isUnder && kind === 'stderr') traces.push(at);
    if (isSaid ? isUnder || isMeanwhile : isUnder && kind === 'event') found.push(at);
  }
  const happenings = found.slice(-MOST_SHOWN).flatMap((at) => happeningAt(capture, at) ?? []);
  return { happenings, earlier: Math.max(0, found.length - MOST_SHOWN), overlapped, traces };
}

/** The exception that the last process ended with: one that no more than a few lines of stderr follow. */
export function lastTrace(capture: Capture): number | undefined {
  capture.writer?.flush();
  const { count } = capture.index;
  for (let at = count - 1; at >= Math.max(0, count - MOST_SHOWN); at--) {
    const { note, label, kind } = readRow(capture, at);
    if (note === TRACE) return at;
    const isEarlierRun =
      kind === 'event' && (label === 'process started' || (label === 'connection failed' && at < count - 3));
    if (kind === 'response' || isEarlierRun) break;
  }
  return undefined;
}
