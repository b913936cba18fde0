// A rehearsal's capture, read for a script that may have been edited since.
import { type Step, STEP_METHODS, type StepOutcome } from '../../shared/scripts.ts';
import { JsonNode, tryParseJson } from '../../shared/json.ts';
import { Capture } from '../capture/capture.ts';
import { questionOf } from '../../shared/capture/question.ts';
import { readableHead } from '../../shared/capture/rows.ts';
import { Recording } from '../capture/recording.ts';
import { allJudgedAgain, type Answer } from './judging-again.ts';
import type { Rehearsal } from './script-records.ts';
import { endMark, labelOf, markIn, recordedResult, type RecordedStep, recordedSteps } from './step-marks.ts';
import { matchSteps } from './step-matching.ts';

export class OpenRehearsal {
  private readonly steps: Map<string, RecordedStep>;
  private readonly recordings = new Map<string | undefined, Recording>();
  private matched: { steps: Step[]; keys: Map<string, string> } | undefined;

  private constructor(
    readonly at: string,
    readonly capture: Capture,
  ) {
    this.steps = recordedSteps(capture);
  }

  static async open({ at, path }: Pick<Rehearsal, 'at' | 'path'>): Promise<OpenRehearsal> {
    return new OpenRehearsal(at, await Capture.open(path));
  }

  /** Those of `rehearsals` that can be read. */
  static async openAll(rehearsals: Rehearsal[]): Promise<OpenRehearsal[]> {
    const opened = await Promise.all(rehearsals.map((rehearsal) => OpenRehearsal.open(rehearsal).catch(() => [])));
    return opened.flat();
  }

  get outcomes(): StepOutcome[] {
    return Array.from(this.steps.values(), ({ outcome }) => outcome);
  }

  /** That of all its servers together. */
  get recording(): Recording {
    return this.recordingOfServer(undefined);
  }

  /** That of the server which answered a step. The step's own name for it may have changed, or been hidden. */
  recordingFor(key: string, steps: Step[]): Recording {
    const { index } = this.capture;
    const position = index.positionOf(this.stepFor(key, steps)?.outcome.response ?? 0);
    return this.recordingOfServer(position === undefined ? undefined : index.server(position));
  }

  /** What was recorded of the one among `steps` that has this key. */
  stepFor(key: string, steps: Step[]): RecordedStep | undefined {
    if (this.matched?.steps !== steps) {
      // A mark's title starts with the step's number.
      const earlier = Array.from(this.steps, ([was, { title }]) => ({ key: was, title: title.replace(/^\d+\. /, '') }));
      this.matched = { steps, keys: matchSteps(steps, earlier) };
    }
    return this.steps.get(this.matched.keys.get(key) ?? '');
  }

  /** By the keys of `steps`, and by what they expect now. `mask` is for what a failure quotes. */
  outcomesFor(steps: Step[], mask: (text: string) => string): Map<string, StepOutcome> {
    const answerOf = ({ key }: Step): Answer | undefined => {
      const outcome = this.stepFor(key, steps)?.outcome;
      return outcome && { outcome, read: () => recordedResult(this.capture, outcome) };
    };
    return allJudgedAgain(steps, answerOf, mask);
  }

  /** Gives a reader of its entries, in which each step has the number, title and verdict that it now has in `steps`. */
  updatedFor(steps: Step[], mask: (text: string) => string): Pick<Capture, 'line'> {
    const judged = this.outcomesFor(steps, mask);
    const outcomes = new Map(steps.map(({ key }) => [this.stepFor(key, steps)?.last, judged.get(key)]));
    const labels = new Map(steps.map((step, index) => [this.stepFor(step.key, steps), labelOf(step, index)]));
    return {
      line: (position) => {
        const line = this.capture.line(position);
        const step = markIn(line)?.step;
        const outcome = outcomes.get(position);
        if (step && outcome) return JSON.stringify({ ...readableHead(line), ...endMark(step.key, outcome) });
        if (!step || step.outcome) return line;
        const recorded = this.steps.get(step.key);
        return JSON.stringify({ ...readableHead(line), text: (recorded && labels.get(recorded)) ?? '', step });
      },
    };
  }

  /** Those that have been removed from the script since, or now send something else. */
  stepsMissingFrom(steps: Step[]): RecordedStep[] {
    const kept = new Set(steps.map(({ key }) => this.stepFor(key, steps)));
    return [...this.steps.values()].filter((step) => !kept.has(step));
  }

  /**
   * From this position on, what Apps did may tell of a step that the script no longer has: one that showed an App, or
   * called one. No entry says which App it is of, so that holds for all of them.
   */
  appsOutdatedFrom(steps: Step[]): number {
    const callsApp = ({ first, last }: RecordedStep): boolean => {
      for (let position = first + 1; position < last; position++) {
        const { note, dir, method } = readableHead(this.capture.line(position));
        if (note === 'app' && dir === 'out' && method === STEP_METHODS.app) return true;
      }
      return false;
    };
    const outdated = this.stepsMissingFrom(steps).filter((step) => step.outcome.view !== undefined || callsApp(step));
    return Math.min(...outdated.map(({ first }) => first));
  }

  /** Read on first use: only a view asks for anything but a step. */
  private recordingOfServer(name: string | undefined): Recording {
    const server = name === undefined ? undefined : { name, stretches: [] };
    const recording = this.recordings.get(name) ?? new Recording(this.capture, server);
    this.recordings.set(name, recording);
    return recording;
  }
}

/** What the views of a rehearsal asked of their servers, as the user clicked in them. */
export function viewRequestsOf(capture: Capture): string[] {
  const asked: string[] = [];
  for (const { line } of capture.lines()) {
    if (!line.includes('"note":"app"') || tryParseJson(line) === undefined) continue;
    const entry = JsonNode.of(line);
    const method = entry.get('message', 'method')?.string;
    if (entry.get('dir')?.string === 'in' && (method === 'tools/call' || method === 'resources/read'))
      asked.push(questionOf(method, entry.get('message', 'params')).key);
  }
  return asked;
}

export async function viewRequestsIn({ path }: Rehearsal): Promise<string[]> {
  const capture = await Capture.open(path).catch(() => undefined);
  const asked = capture ? viewRequestsOf(capture) : [];
  capture?.close();
  return asked;
}
