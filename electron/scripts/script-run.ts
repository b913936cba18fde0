// One use of a script in the window: a rehearsal, a check, single steps or a presentation.
import { Failure, messageOf } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import { extendPath } from '../../shared/json-paths.ts';
import { JsonNode, tryParseJson } from '../../shared/json.ts';
import {
  type OfferedValue,
  type RunState,
  sendingSteps,
  type ShownOutcome,
  type Step,
  viewOfStep,
} from '../../shared/scripts.ts';
import { Job, type Work } from '../base/job.ts';
import { changesBetweenAnswers, rowOf } from '../capture/answer-changes.ts';
import type { LiveCapture } from '../capture/capture-library.ts';
import { comparableAnswer } from '../capture/comparable-answer.ts';
import { type AppTools, NEEDS_WINDOW, type OpenApp } from './app-steps.ts';
import { allJudgedAgain, type Answer, digestOfExpectations } from './judging-again.ts';
import { OpenRehearsal } from './open-rehearsal.ts';
import { playStep } from './playback.ts';
import { Precheck } from './precheck.ts';
import type { ScriptConnections } from './script-connections.ts';
import { shownSteps } from './script-editor.ts';
import { bestRehearsal, isTrusted, type LoadedScript, requireTrust } from './script-library.ts';
import type { Rehearsal } from './script-records.ts';
import { labelOf, markEnd, markStart, recordedResult } from './step-marks.ts';
import { matchSteps } from './step-matching.ts';
import { type OnProgress, StepRunner } from './step-runner.ts';

const MOST_SHOWN_CHANGES = 5;
const MOST_OFFERED = 200;
const APP_WITHHELD = 'This step has an App, which runs only once you have allowed the script.';

export type Source = 'live' | 'recorded' | 'recorded at once';

function* scalarsOf(node: JsonNode, path: string): Generator<[path: string, value: JsonNode]> {
  const text = node.string ?? '';
  const value = /^\s*[{[]/.test(text) && tryParseJson(text) !== undefined ? JsonNode.of(text) : node;
  if (value.type !== 'object' && value.type !== 'array') return yield [path, value];
  for (const child of value.children())
    if (!['_meta', 'resultType', 'type'].includes(String(child.key)))
      yield* scalarsOf(child, extendPath(path, child.key));
}

export class ScriptRun {
  private readonly stepRunner: StepRunner;
  private outcomes: RunState['outcomes'] = {};
  /** As they came, to be judged again when the expectations are edited. */
  private answers: Partial<Record<string, Answer<ShownOutcome>>> = {};
  private forecasts: RunState['forecasts'] = {};
  private readonly job: Job<RunState['running']>;
  private readonly opened = new Map<string, Promise<OpenRehearsal>>();
  private shown: { loaded: LoadedScript; steps: RunState['steps'] } | undefined;
  private ended = false;

  constructor(
    /** Replaced when the steps are edited while their servers run. */
    public loaded: LoadedScript,
    readonly purpose: RunState['purpose'],
    readonly connections: ScriptConnections,
    readonly capture: LiveCapture,
    private readonly positionOf: (entry: number) => number,
    private readonly changed: () => void,
    private readonly openApp?: OpenApp,
  ) {
    this.stepRunner = new StepRunner(connections, (step, signal) => this.appOf(step, signal));
    this.job = new Job(changed);
  }

  get isOver(): boolean {
    return this.ended;
  }

  get state(): RunState {
    const { loaded, purpose, outcomes, forecasts } = this;
    const { masker } = this.connections.setup;
    if (this.shown?.loaded !== loaded) this.shown = { loaded, steps: shownSteps(loaded, masker) };
    return {
      scriptId: loaded.id,
      purpose,
      captureId: this.capture.id,
      title: masker.mask(loaded.script.title),
      steps: this.shown.steps,
      active: !this.ended,
      running: this.job.progress,
      outcomes,
      forecasts,
    };
  }

  /** Takes over edits to the steps. Each result stays with its own step, and is judged by what that expects now. */
  follow(loaded: LoadedScript): void {
    const earlier = this.loaded;
    this.loaded = loaded;
    if (loaded.version === earlier.version) return;
    const matches = [...matchSteps(loaded.script.steps, earlier.script.steps)];
    const carried = <Value>(byKey: Partial<Record<string, Value>>): Partial<Record<string, Value>> =>
      Object.fromEntries(matches.filter(([, was]) => was in byKey).map(([key, was]) => [key, byKey[was]]));
    const { steps } = loaded.script;
    const { mask } = this.connections.setup.masker;
    this.answers = carried(this.answers);
    this.outcomes = Object.fromEntries(allJudgedAgain(steps, ({ key }) => this.answers[key], mask));
    this.forecasts = carried(this.forecasts);
    // A check keeps no answers, so its verdict goes with the expectations that it had.
    const expected = carried(
      Object.fromEntries(earlier.script.steps.map((step) => [step.key, digestOfExpectations(step)])),
    );
    for (const step of steps)
      if (expected[step.key] !== digestOfExpectations(step)) this.forecasts[step.key] = undefined;
    this.changed();
  }

  /** For when the masker has learned something that the steps hold. */
  maskAgain(): void {
    this.shown = undefined;
    this.changed();
  }

  stepOf(key: string): { step: Step; index: number; outcome: ShownOutcome | undefined } {
    const index = this.loaded.script.steps.findIndex((step) => step.key === key);
    const step = this.loaded.script.steps[index];
    if (!step) throw new Failure('state', 'The script no longer has this step.');
    return { step, index, outcome: this.outcomes[key] };
  }

  /** Starts the servers while the presenter is still talking. A failure shows when a step needs them. */
  warmUp(): void {
    const { connections } = this;
    const warm = async (name: string, steps: Step[]): Promise<void> => {
      const server = connections.server(name);
      await server.session(connections.closing);
      for (const step of steps)
        if (step.kind === 'call' && step.arguments !== '{}') await server.tool(step, connections.closing);
    };
    const live = this.loaded.script.steps.filter(({ kind, decoys }) => kind !== 'slide' && !decoys);
    for (const name of new Set(live.map(({ server }) => server)))
      warm(
        name,
        live.filter(({ server }) => server === name),
      ).catch(() => {});
  }

  /** Gives the outcomes by step key. */
  async rehearse(): Promise<Map<string, ShownOutcome>> {
    await this.exclusively(async (signal, report) => {
      for (const [index, step] of sendingSteps(this.loaded.script.steps))
        if (!this.connections.server(step.server).unreachable) await this.perform(step, index, 'live', signal, report);
    });
    return new Map(Object.entries(this.outcomes).flatMap(([key, outcome]) => (outcome ? [[key, outcome]] : [])));
  }

  check(): Promise<void> {
    return this.exclusively(async (signal, report) => {
      const precheck = new Precheck(this.stepRunner, signal);
      for (const [index, step] of sendingSteps(this.loaded.script.steps)) {
        report({ key: step.key, recorded: false });
        this.forecasts[step.key] = await precheck.forecast(step, index);
      }
    });
  }

  /** Cancels the step that is running. */
  runStep(key: string, source: Source): Promise<void> {
    const { step, index } = this.stepOf(key);
    if (step.kind === 'slide') throw new Failure('state', 'A slide sends nothing.');
    if (source === 'live') requireTrust(this.loaded);
    return this.exclusively((signal, report) => this.perform(step, index, source, signal, report));
  }

  offeredValues(steps: Step[], key: string): OfferedValue[] {
    const { masker } = this.connections.setup;
    const offered: OfferedValue[] = [];
    for (const { id = '' } of steps
      .slice(
        0,
        steps.findIndex((step) => step.key === key),
      )
      .toReversed()) {
      const result = this.stepRunner.results.get(id);
      for (const [path, value] of result ? scalarsOf(JsonNode.of(masker.maskJson(result.raw)), id) : []) {
        if (offered.push({ reference: `\${step:${path}}`, preview: clip(value.preview(61), 60) }) === MOST_OFFERED)
          return offered;
      }
    }
    return offered;
  }

  rehearsal(): Promise<OpenRehearsal> {
    const best = bestRehearsal(this.loaded);
    if (!best) throw new Failure('state', 'This script has not been rehearsed, so there is no recording.');
    return this.open(best);
  }

  /** The one in use, then the others from the newest on. Each is opened when it is reached. */
  async *rehearsals(): AsyncGenerator<OpenRehearsal> {
    const inUse = await this.rehearsal();
    yield inUse;
    for (const rehearsal of this.loaded.record.rehearsals.toReversed()) {
      const other = await this.open(rehearsal).catch(() => inUse);
      if (other !== inUse) yield other;
    }
  }

  async end(): Promise<void> {
    this.ended = true;
    await Promise.all([this.job.stop(), this.connections.close()]);
    await Promise.allSettled(Array.from(this.opened.values(), async (opening) => (await opening).capture.close()));
    this.opened.clear();
    this.changed();
  }

  private open(rehearsal: Rehearsal): Promise<OpenRehearsal> {
    const opening = this.opened.get(rehearsal.path) ?? OpenRehearsal.open(rehearsal);
    this.opened.set(rehearsal.path, opening);
    return opening;
  }

  private async exclusively(work: Work<RunState['running'], void>): Promise<void> {
    if (!this.ended) await this.job.run(work);
  }

  private async perform(
    step: Step,
    index: number,
    source: Source,
    signal: AbortSignal,
    report: (running: RunState['running']) => void,
  ): Promise<void> {
    const recordedApp = source === 'live' ? this.recordedAppOf(step) : undefined;
    const running = { key: step.key, recorded: source !== 'live' || recordedApp !== undefined };
    const onProgress: OnProgress = ({ progress, total }) =>
      report({
        ...running,
        progress: typeof progress === 'number' ? progress : undefined,
        total: typeof total === 'number' ? total : undefined,
      });
    report(running);
    const outcome: ShownOutcome =
      source === 'live'
        ? await this.stepRunner.perform(step, labelOf(step, index), signal, onProgress)
        : await this.play(step, index, source === 'recorded at once', signal, onProgress);
    // The model may have shown that its prompt holds a password, and any answer that a later step holds a credential.
    if (step.kind === 'ask' || this.purpose === 'presentation') this.maskAgain();
    this.capture.writer.flush();
    const changed = source === 'live' ? await this.changesSinceRehearsal(step, outcome) : undefined;
    const { lastResult } = this.stepRunner;
    const shown = {
      ...outcome,
      ...recordedApp,
      changed,
      entry: outcome.response === undefined ? undefined : this.positionOf(outcome.response),
    };
    this.outcomes[step.key] = shown;
    // Masked, so that it is judged as its recording is.
    const read = (): JsonNode | undefined =>
      lastResult && JsonNode.of(this.connections.setup.masker.maskJson(lastResult.raw));
    this.answers[step.key] = { outcome: shown, read };
  }

  /** An App that came from the recording has the recording for its server, so a call of it is not live. */
  private recordedAppOf({ kind, key }: Step): Pick<ShownOutcome, 'recordedAt' | 'remark'> | undefined {
    const view = kind === 'app' ? viewOfStep(this.loaded.script.steps, this.outcomes, key) : undefined;
    if (!view?.isRecorded) return undefined;
    return {
      recordedAt: this.outcomes[view.key]?.recordedAt,
      remark: `The recording answers this App's calls to its server. For a live App, send step ${this.stepOf(view.key).index + 1} again.`,
    };
  }

  /** An audience is not told, and a rehearsal that cannot be read says nothing. */
  private async changesSinceRehearsal({ key }: Step, outcome: ShownOutcome): Promise<ShownOutcome['changed']> {
    const last = this.purpose === 'presentation' ? undefined : this.loaded.record.rehearsals.at(-1);
    const rehearsal = last && (await this.open(last).catch(() => undefined));
    const recorded = rehearsal?.stepFor(key, this.loaded.script.steps);
    const before = rehearsal && recorded && recordedResult(rehearsal.capture, recorded.outcome);
    const after = before && this.stepRunner.lastResult;
    if (!before || !after || outcome.response === undefined) return undefined;
    const { masker } = this.connections.setup;
    const now = JsonNode.of(masker.maskJson(after.raw));
    const changes = changesBetweenAnswers(comparableAnswer(before), comparableAnswer(now), [], masker);
    return changes.length > 0
      ? { count: changes.length, first: changes.slice(0, MOST_SHOWN_CHANGES).map(rowOf) }
      : undefined;
  }

  private async play(
    step: Step,
    index: number,
    instant: boolean,
    signal: AbortSignal,
    onProgress: OnProgress,
  ): Promise<ShownOutcome> {
    const rehearsal = await this.rehearsal();
    const { at, capture } = rehearsal;
    const recorded = rehearsal.stepFor(step.key, this.loaded.script.steps);
    if (!recorded) throw new Failure('state', 'The rehearsal has no answer to this step.');
    const [sink, { masker }] = [this.capture.writer, this.connections.setup];
    markStart(sink, step, `${masker.mask(labelOf(step, index))} (a recording)`);
    const judged = rehearsal.outcomesFor(this.loaded.script.steps, masker.mask).get(step.key) ?? recorded.outcome;
    const outcome = await playStep(
      capture,
      { ...recorded, outcome: judged },
      { sink, masker, instant, signal, onProgress },
    );
    markEnd(sink, step, outcome);
    const result = recordedResult(capture, recorded.outcome);
    this.stepRunner.lastResult = result;
    if (result && step.id !== undefined) this.stepRunner.results.set(step.id, result);
    const remark = step.kind === 'app' && result ? await this.repeatInApp(step, outcome, signal) : undefined;
    // An App is code, and may reach the network.
    const withheld = outcome.view !== undefined && !isTrusted(this.loaded);
    return {
      ...outcome,
      remark: [remark ?? outcome.remark, withheld && APP_WITHHELD].filter(Boolean).join('\n\n') || undefined,
      recordedAt: at,
      ...(withheld && { view: undefined }),
    };
  }

  private async appOf({ key }: Step, signal: AbortSignal): Promise<AppTools> {
    const view = viewOfStep(this.loaded.script.steps, this.outcomes, key);
    if (!this.openApp) throw new Failure('state', NEEDS_WINDOW);
    if (!view)
      throw new Failure('state', 'No earlier step on this server has shown an App.', {
        hint: 'Run the step that calls the tool with the App first.',
      });
    const { loaded, capture } = this;
    return this.openApp({ scriptId: loaded.id, key: view.key, captureId: capture.id, entry: view.entry }, signal);
  }

  /**
   * Makes a recorded call again in a recorded App, which then looks as it did. A live one is left alone, since it could
   * call its server. Gives a remark where the App does not show the call.
   */
  private async repeatInApp(step: Step, sent: ShownOutcome, signal: AbortSignal): Promise<string | undefined> {
    if (!viewOfStep(this.loaded.script.steps, this.outcomes, step.key)?.isRecorded)
      return 'This answer is from the recording. The App was not called.';
    try {
      await (await this.appOf(step, signal)).call(sent.subject, sent.arguments, signal);
      return undefined;
    } catch (error) {
      signal.throwIfAborted();
      return this.connections.setup.masker.mask(`The App did not follow the recording. ${messageOf(error)}`);
    }
  }
}
