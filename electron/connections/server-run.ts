// The one way to run a server. The window, every command, scripts, audits and trials each make one of these.
import type { EntryHead, Leak, Report, Timeline } from '../../shared/entries.ts';
import type { OwnVariables } from '../../shared/environment.ts';
import { Failure } from '../../shared/failure.ts';
import type { Question } from '../../shared/questions.ts';
import { unlessAborted } from '../base/waiting.ts';
import { type LineSink, Recorder } from '../capture/recorder.ts';
import { Recovery } from '../debugging/recovery.ts';
import { type Launcher, startProcess } from '../process/launcher.ts';
import { type Answerer, nobody } from '../protocol/client-side.ts';
import type { SavedSession } from '../protocol/open-session.ts';
import type { Session } from '../protocol/session.ts';
import type { Masker } from '../secrets/masker.ts';
import { type Schemas, secretsInMessage } from '../secrets/password-fields.ts';
import { Placeholders, type Provenance } from '../secrets/placeholders.ts';
import { Confinement } from './confinement.ts';
import { refuseUnconfined } from './refusals.ts';
import { Connection, type ConnectionListener, type Reload } from './connection.ts';
import { KeptAnswers } from './kept-answers.ts';
import type { Launchable } from './launch-plan.ts';

export const NOWHERE: LineSink = { nextNumber: 0, elapsed: () => 0, append: () => {} };

export type RunAnswerer = (question: Question, signal: AbortSignal, run: ServerRun) => Promise<string>;

export interface RunSetup {
  /** Several runs may share one, so that each masks what another has learned. */
  masker: Masker;
  /** The capture. Without one, leaks are still found. */
  sink?: LineSink;
  /** Tells its entries from those of a connection in the same capture. */
  by?: EntryHead['by'];
  /** The server's name in each entry, where several share the capture. */
  label?: string;
  /** Who answers the server's questions. */
  answerer?: RunAnswerer;
  /** Starts a stdio server in some other way, as in an audit's sandbox. Without one, its own policy decides. */
  launcher?: Launcher;
  /** Asked at each start what Porthole's hooks are to do in a Node or Python server, if anything. */
  hooks?: () => OwnVariables['purpose'] | undefined;
  onLeak?: (leak: Leak) => void;
  /** Told of everything but messages, before it is masked. */
  onReport?: (report: Report, plan: Launchable | undefined) => void;
  /** A long message is recorded in one go, which takes less time in all where nothing else is waiting. */
  inOneGo?: boolean;
}

export class ServerRun {
  readonly masker: Masker;
  readonly placeholders = new Placeholders();
  readonly answers = new KeptAnswers();
  readonly timeline: Timeline;
  readonly connection: Connection;
  /** May be replaced at any time, as for each step of a script. */
  answerer: RunAnswerer;
  private confinement: Confinement | undefined;
  private recovery: Recovery | undefined;

  constructor(
    private readonly setup: RunSetup,
    listener: ConnectionListener = {},
  ) {
    this.masker = setup.masker;
    this.answerer = setup.answerer ?? nobody;
    this.timeline = this.newTimeline();
    this.connection = new Connection(this.timeline, listener, {
      launcher: setup.launcher ?? this.launch,
      answerer: this.answer,
    });
  }

  /** Throws why there is none. */
  get session(): Session {
    return this.connection.requireSession();
  }

  /** Ends any current session first. The outcome is in the connection's `status` and `failure`. */
  connect(plan: Launchable, saved?: SavedSession, reload?: Reload): Promise<void> {
    this.masker.learn(plan.secrets);
    return this.connection.connect(plan, saved, reload);
  }

  /** Connects, or throws why it could not. The signal ends only the wait. */
  async open(plan: Launchable, signal: AbortSignal, reload?: Reload): Promise<Session> {
    signal.throwIfAborted();
    await unlessAborted(this.connect(plan, undefined, reload), signal);
    return this.session;
  }

  /**
   * Makes JSON from the user, a script or an App ready to send: its placeholders become real values or are refused,
   * and its secrets are known before anything records them.
   */
  admit(json: string, { schemas, ...provenance }: Provenance & { schemas?: Schemas } = {}): string {
    const resolved = this.placeholders.resolve(json, provenance);
    this.learn(resolved, provenance, schemas);
    return resolved;
  }

  /** The second half of `admit`, for JSON whose placeholders had to be resolved before its schema could be found. */
  learn(resolved: string, { supplied = new Map() }: Provenance, schemas?: Schemas): void {
    const given = Array.from(supplied, ([name, value]) => ({ name, value, role: 'quiet' as const }));
    this.masker.learn([...given, ...secretsInMessage(resolved, schemas)]);
  }

  /** For a conversation that numbers its own requests, as an App's page does. */
  newTimeline(): Timeline {
    const { sink = NOWHERE, masker, by, label, onLeak, onReport } = this.setup;
    const recorder = new Recorder(sink, masker, onLeak, this.placeholders, { by, server: label });
    return {
      message: (message) => {
        const entry = recorder.message(message);
        if (message.note === 'app') return entry;
        this.confinement?.noteMessage(message);
        this.recovery?.noteMessage(message);
        return entry;
      },
      prepare: this.setup.inOneGo ? undefined : (message, value) => recorder.prepare(message, value),
      refusal: () => recorder.refusal(),
      report: (report) => {
        onReport?.(report, this.connection.plan);
        if (report.kind === 'event' && report.ends !== undefined) this.confinement?.noteEnd();
        return recorder.report(report);
      },
    };
  }

  /** Leaves nothing running. A second call, or `atOnce`, cuts the wait for the server short. */
  dispose(atOnce = false, why = 'at the end of the run'): Promise<void> {
    if (atOnce) this.connection.transport?.hurry?.();
    return this.connection.disconnect(`by Porthole, ${why}`);
  }

  private readonly launch: Launcher = async (launch, machine) => {
    const { target, envFiles } = this.connection.plan ?? {};
    const policy = target && 'stdio' in target ? target.stdio.sandbox : undefined;
    const refused = this.connection.plan?.refused?.() ?? [];
    if (!policy) refuseUnconfined(refused);
    const start = (given: typeof launch, ...readable: string[]): ReturnType<Launcher> => {
      this.confinement =
        policy &&
        new Confinement(
          { ...policy, envFiles, refused, mounts: [...policy.mounts, ...readable] },
          this.timeline,
          this.masker,
        );
      return this.confinement?.launch(given, machine) ?? startProcess(given, machine);
    };
    const purpose = this.setup.hooks?.();
    this.recovery = purpose && new Recovery(this.timeline);
    if (!purpose || !this.recovery) return start(launch);
    if (purpose === 'debugging' && policy)
      throw new Failure('state', 'No debugger can reach a confined server, so it was not started.', {
        hint: 'Switch off Confine in the Connection tab, or press Restart to run it without a debugger.',
      });
    const onRecord = this.recovery.readRecord;
    const { launchWithHooks } = await import('../debugging/hooks.ts');
    return launchWithHooks(launch, machine, { purpose, onRecord, confined: policy !== undefined, start });
  };

  private readonly answer: Answerer = (question, signal) =>
    this.answers.note(question, async () =>
      this.admit(await this.answerer(question, signal, this), {
        schemas: [question.params.get('requestedSchema')],
        origin: 'this capture',
      }),
    );
}
