// Scripts of saved calls, and what comes of running them. docs/demoing.md describes the file.
import type { NamedModel } from './chat.ts';
import type { Problem } from './failure.ts';
import type { ProfileSettings } from './profile.ts';
import type { Section } from './reports.ts';

/**
 * The key that makes a step, and the method that it sends. A `request` names its own, an `ask` leaves it to a model,
 * an `app` calls an App's own tool, and a `slide` sends nothing.
 */
export const STEP_METHODS = {
  call: 'tools/call',
  read: 'resources/read',
  prompt: 'prompts/get',
  request: '',
  ask: "a model's call",
  app: 'app: tools/call',
  slide: '',
} as const;
export type StepKind = keyof typeof STEP_METHODS;

export interface Expectations {
  /** The step has to fail; with a text, in those words. */
  error?: boolean | string;
  contains?: string[];
  /** JSON, by path. */
  values?: Record<string, string>;
  within?: number;
  /** The secrets that have to leak. With none named, nothing may. */
  leaks?: string[];
}

export interface Step {
  id?: string;
  title: string;
  /** What the audience sees under the title. */
  note?: string;
  /** What only the presenter sees. */
  speakerNotes?: string;
  /** Empty for a slide. */
  server: string;
  kind: StepKind;
  /** The tool, URI, prompt or method, what a model is asked, or a slide's title. */
  subject: string;
  /** A JSON object, whose strings may hold references. */
  arguments: string;
  /** A call's `_meta`, in the same form. */
  meta?: string;
  /** JSON, one for each question that the server asks. */
  answers: string[];
  dropStreamAfter?: number;
  decoys?: boolean;
  /** For an `ask`: the tool that the model has to call with `arguments`, in `atLeast` of `tries`. */
  tool?: string;
  tries?: number;
  atLeast?: number;
  expect: Expectations;
  /** Stays the same while the step sends the same, so that a rehearsal's answer can be found for it. */
  key: string;
}

/** The steps that are no slides, each after its place in the script. */
export function sendingSteps<Kept extends Step>(steps: Kept[]): [index: number, step: Kept][] {
  return [...steps.entries()].filter(([, { kind }]) => kind !== 'slide');
}

export interface Script {
  title: string;
  /** Words to mask while presenting. */
  hide: string[];
  model?: NamedModel;
  servers: Record<string, ProfileSettings>;
  steps: Step[];
}

/** Masked. */
/** How the failure of a step whose result is an error begins. */
export const TOOL_ERROR = 'The tool reported an error';

export interface StepOutcome {
  /** As sent, with references resolved. */
  subject: string;
  arguments: string;
  took: number;
  /** The number of the capture's entry that holds the result. */
  response?: number;
  /** Where the result is in that entry's message, if it is not simply `result`. */
  path?: string[];
  problem?: Problem;
  /** It has decoys and there is no sandbox, so it needs the user's consent. */
  lacksSandbox?: boolean;
  /** Why the step did not pass. */
  failures: string[];
  /** A digest of the expectations that it was judged by. */
  expected?: string;
  /** An expectation has changed since, and the answer as it is kept cannot tell whether that is met. */
  unchecked?: boolean;
  /** A sentence for each. */
  leaks: string[];
  /** The variables that those tell of. */
  leaked?: string[];
  /** Porthole's own words, such as on a stream that was resumed. */
  remark?: string;
  /** What the model of an `ask` step said in the end, as Markdown. */
  answer?: string;
  /** For the script's author, and never for an audience. */
  advice?: string;
  /** The `ui://` resource that shows the result. */
  view?: string;
}

export interface StepStanding {
  status: 'passed' | 'failed' | 'not checked';
  isAnswered: boolean;
  hasLeaks: boolean;
}

export function standingOfStep({ failures, unchecked, problem, leaks }: StepOutcome): StepStanding {
  return {
    status: failures.length > 0 ? 'failed' : unchecked ? 'not checked' : 'passed',
    isAnswered: !problem || problem.code === 'rpc',
    hasLeaks: leaks.length > 0,
  };
}

export interface ShownStep extends Step {
  /** The rehearsal in use has an answer that does not fail. */
  rehearsed: boolean;
  /** In that rehearsal. */
  standing?: StepStanding;
}

export interface StepForecast {
  /** `unsure` is for a step that looks right but was not tried. */
  verdict: 'passes' | 'unsure' | 'fails';
  reason: string;
  /** Of a step that was sent, a sentence for each. */
  leaks?: string[];
}

export interface ScriptSummary {
  id: string;
  title: string;
  /** When a call was last saved into it. */
  savedIntoAt?: number;
}

/** A script as the window sees it, masked. */
export interface ShownScript extends ScriptSummary {
  path: string;
  /** Whether the file is in Porthole's own folder. */
  own: boolean;
  /** Why the file cannot be read. The rest is then empty. */
  problem?: Problem;
  /** Changes with the file. An edit names the version that it was made to. */
  version: string;
  /** Whether the user has agreed to `launches`. */
  trusted: boolean;
  launches: Section[];
  /** A sentence for each server that is confined because a saved one is. */
  confinements: string[];
  hide: string[];
  steps: ShownStep[];
  /** When the rehearsal in use was made. */
  rehearsedAt?: string;
  rehearsals: number;
  canUndo: boolean;
}

export interface ShownOutcome extends StepOutcome {
  /** The position of `response` in the run's capture. */
  entry?: number;
  /** Set when this is the rehearsal's answer. */
  recordedAt?: string;
  /** The values that differ from the last rehearsal's result. */
  changed?: { count: number; first: [path: string, before: string, after: string][] };
}

/** One use of a script's servers. There is one at a time. */
export interface RunState {
  scriptId: string;
  purpose: 'rehearsal' | 'check' | 'steps' | 'presentation';
  captureId: string;
  title: string;
  steps: ShownStep[];
  /** Whether it has servers to stop. */
  active: boolean;
  running?: { key: string; recorded: boolean; progress?: number; total?: number };
  /** Both by step key. */
  outcomes: Partial<Record<string, ShownOutcome>>;
  forecasts: Partial<Record<string, StepForecast>>;
}

/** The step whose App goes with this one: itself, or for an `app` step the last before it on its server that has one. */
export function viewOfStep(
  steps: Step[],
  outcomes: RunState['outcomes'],
  key: string,
): { key: string; entry: number; isRecorded: boolean } | undefined {
  const index = steps.findIndex((step) => step.key === key);
  const { kind, server } = steps[index] ?? {};
  const owner =
    kind === 'app'
      ? steps.slice(0, index).findLast((step) => step.server === server && outcomes[step.key]?.view)?.key
      : key;
  const { view, entry, recordedAt } = outcomes[owner ?? ''] ?? {};
  return owner && view && entry !== undefined ? { key: owner, entry, isRecorded: recordedAt !== undefined } : undefined;
}

/** A value of an earlier result that a step can use. */
export interface OfferedValue {
  reference: string;
  preview: string;
}
