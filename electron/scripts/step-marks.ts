// The entries that tell where each step begins and ends in a capture, which make it a rehearsal.
import * as z from 'zod';
import type { Problem } from '../../shared/failure.ts';
import { formatDuration } from '../../shared/format.ts';
import { JsonNode, tryParseJson } from '../../shared/json.ts';
import { standingOfStep, type Step, type StepOutcome } from '../../shared/scripts.ts';
import type { Capture } from '../capture/capture.ts';
import type { LineSink } from '../capture/recorder.ts';
import { readableHead } from '../../shared/capture/rows.ts';

const MARK = /^step( passed| failed| not checked)?$/;

const storedOutcome = z.object({
  subject: z.string(),
  arguments: z.string().refine((json) => tryParseJson(json) !== undefined),
  took: z.number(),
  response: z.number().optional(),
  path: z.array(z.string()).optional(),
  problem: z
    .object({
      code: z.string().transform((code) => code as Problem['code']),
      message: z.string(),
      hint: z.string().optional(),
      evidence: z.string().optional(),
    })
    .optional(),
  failures: z.array(z.string()),
  expected: z.string().optional(),
  unchecked: z.boolean().optional(),
  leaks: z.array(z.string()),
  leaked: z.array(z.string()).optional(),
  remark: z.string().optional(),
  answer: z.string().optional(),
  view: z.string().optional(),
});
const storedMark = z.object({
  text: z.string(),
  step: z.object({ key: z.string(), outcome: storedOutcome.optional() }),
});

export interface RecordedStep {
  title: string;
  /** The positions of its two marks. */
  first: number;
  last: number;
  outcome: StepOutcome;
}

function append(sink: LineSink, fields: object): void {
  sink.append(JSON.stringify({ n: sink.nextNumber, t: sink.elapsed(), kind: 'event', ...fields }), 'event');
}

export function labelOf({ title }: Step, index: number): string {
  return `${index + 1}. ${title}`;
}

/** `text` is masked already. */
export function markStart(sink: LineSink, { key }: Step, text: string): void {
  append(sink, { title: 'step', text, step: { key } });
}

/** The advice stays out, since an audience may see the capture. */
export function endMark(key: string, { advice: _advice, ...outcome }: StepOutcome): object {
  const failed = outcome.failures.length > 0;
  return {
    level: failed ? 'error' : undefined,
    title: `step ${standingOfStep(outcome).status}`,
    text: failed ? outcome.failures.join('\n') : `in ${formatDuration(outcome.took)}`,
    step: { key, outcome },
  };
}

export function markEnd(sink: LineSink, { key }: Step, outcome: StepOutcome): void {
  append(sink, endMark(key, outcome));
}

export function markIn(line: string): z.output<typeof storedMark> | undefined {
  const isMark = line.includes('"title":"step') && MARK.test(readableHead(line).title ?? '');
  return isMark ? storedMark.safeParse(tryParseJson(line)).data : undefined;
}

/** By key. Of a step that ran more than once, the last run counts, unless it failed where an earlier one passed. */
export function recordedSteps(capture: Capture): Map<string, RecordedStep> {
  const steps = new Map<string, RecordedStep>();
  let open: { key: string; title: string; first: number } | undefined;
  capture.writer?.flush();
  for (let position = 0; position < capture.index.count; position++) {
    const line = capture.index.kind(position) === 'event' ? capture.line(position) : '';
    const { text = '', step } = markIn(line) ?? {};
    if (step && !step.outcome) open = { key: step.key, title: text, first: position };
    if (!step?.outcome || open?.key !== step.key) continue;
    if (step.outcome.failures.length === 0 || steps.get(step.key)?.outcome.failures.length !== 0)
      steps.set(step.key, { title: open.title, first: open.first, last: position, outcome: step.outcome });
  }
  return steps;
}

export function recordedResult(capture: Capture, { response, path = ['result'] }: StepOutcome): JsonNode | undefined {
  const position = response === undefined ? undefined : capture.index.positionOf(response);
  const line = position === undefined ? '' : capture.line(position);
  return tryParseJson(line) === undefined ? undefined : JsonNode.of(line).get('message', ...path);
}
