// Plays a rehearsed step into another capture, entry by entry, so that its traffic and its result show as they did.
import { setTimeout as sleep } from 'node:timers/promises';
import { BODY_KEY } from '../../shared/entries.ts';
import { JsonNode, tryParseJson } from '../../shared/json.ts';
import { STEP_METHODS, type StepOutcome } from '../../shared/scripts.ts';
import { summarizeMessage } from '../../shared/summary.ts';
import type { Capture } from '../capture/capture.ts';
import type { Masker } from '../secrets/masker.ts';
import type { LineSink } from '../capture/recorder.ts';
import { readableHead } from '../../shared/capture/rows.ts';
import type { OnProgress } from './step-runner.ts';
import type { RecordedStep } from './step-marks.ts';

/** The window gets its turn this often while a flood is played. */
const BATCH = 2000;
export const LINKS = ['re', 'via', 'under'] as const;
const LABELS = ['server', 'method', 'tool', 'summary', 'eventId'] as const;

export interface Playback {
  sink: LineSink;
  masker: Masker;
  instant: boolean;
  signal: AbortSignal;
  onProgress: OnProgress;
}

export function maskedOutcome({ problem, ...outcome }: StepOutcome, masker: Masker): StepOutcome {
  const { mask } = masker;
  return {
    ...outcome,
    subject: mask(outcome.subject),
    arguments: masker.maskJson(outcome.arguments),
    problem: problem && {
      code: problem.code,
      message: mask(problem.message),
      hint: problem.hint && mask(problem.hint),
      evidence: problem.evidence && mask(problem.evidence),
    },
    failures: outcome.failures.map(mask),
    leaks: outcome.leaks.map(mask),
    leaked: outcome.leaked?.map(mask),
    remark: outcome.remark && mask(outcome.remark),
    answer: outcome.answer && mask(outcome.answer),
  };
}

/** Plays what is between the step's marks. The outcome names the response by its new number. */
export async function playStep(
  rehearsal: Capture,
  { first, last, outcome }: RecordedStep,
  { sink, masker, instant, signal, onProgress }: Playback,
): Promise<StepOutcome> {
  const numbers = new Map<number | undefined, number>();
  const offset = performance.now() - (readableHead(rehearsal.line(first)).t ?? 0);
  for (const { position, line } of rehearsal.lines(first + 1)) {
    if (position >= last) break;
    const head = readableHead(line);
    const { n, t = 0, kind, method } = head;
    // An App that is shown holds its own conversation again. Only a step's call of it is the recording's to show.
    const isAppsOwn = head.note === 'app' && !(head.dir === 'out' ? method === STEP_METHODS.app : numbers.has(head.re));
    if (!kind || isAppsOwn || tryParseJson(line) === undefined) continue;
    const wait = instant ? 0 : offset + t - performance.now();
    if (wait >= 1 || position % BATCH === 0) await sleep(Math.max(wait, 0), undefined, { signal });
    const entry = JsonNode.of(line);
    const bodyKey = BODY_KEY.exec(line)?.[1] ?? 'text';
    numbers.set(n, sink.nextNumber);
    // In place: a spread of so many shapes of head takes a fifth of a flood's time.
    head.n = sink.nextNumber;
    head.t = sink.elapsed();
    for (const link of LINKS) if (head[link] !== undefined) head[link] = numbers.get(head[link]);
    head.leak &&= head.leak.map(masker.mask);
    const body = masker.maskJson(entry.get(bodyKey)?.raw ?? 'null');
    // The stored one may end in the middle of what is now masked.
    if (head.summary && bodyKey === 'message') head.summary = summarizeMessage(JsonNode.of(body));
    for (const label of LABELS) if (head[label]) head[label] = masker.mask(head[label]);
    sink.append(`${JSON.stringify(head).slice(0, -1)},"${bodyKey}":${body}}`, kind);
    if (method === 'notifications/progress')
      onProgress?.(JSON.parse(entry.get('message', 'params')?.raw ?? '{}') as Record<string, unknown>);
  }
  return { ...maskedOutcome(outcome, masker), response: numbers.get(outcome.response) };
}
