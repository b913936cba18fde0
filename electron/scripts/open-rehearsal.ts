// A rehearsal's capture, read for a script that may have been edited since.
import type { Step } from '../../shared/scripts.ts';
import { JsonNode, tryParseJson } from '../../shared/json.ts';
import { Capture } from '../capture/capture.ts';
import { questionOf } from '../../shared/capture/question.ts';
import { Recording } from '../capture/recording.ts';
import type { Rehearsal } from './script-records.ts';
import { type RecordedStep, recordedSteps } from './step-marks.ts';
import { matchSteps } from './step-matching.ts';

export class OpenRehearsal {
  private readonly steps: Map<string, RecordedStep>;
  private read: Recording | undefined;
  private matched: { steps: Step[]; keys: Map<string, string> } | undefined;

  private constructor(
    readonly at: string,
    readonly capture: Capture,
  ) {
    this.steps = recordedSteps(capture);
  }

  static async open({ at, path }: Rehearsal): Promise<OpenRehearsal> {
    return new OpenRehearsal(at, await Capture.open(path));
  }

  /** Read on first use: only a view asks for anything but a step. */
  get recording(): Recording {
    return (this.read ??= new Recording(this.capture));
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
