// A saved server in the window: its profile, its connection, its tools and this run's capture.
import { randomUUID } from 'node:crypto';
import { Failure, toProblem } from '../../shared/failure.ts';
import type { Announce } from '../../shared/ipc.ts';
import { JsonNode } from '../../shared/json.ts';
import { displayName, type Profile } from '../../shared/profile.ts';
import type { Copied } from '../../shared/requests/fields.ts';
import type { CallOutcome, Preview, ServerState } from '../../shared/servers.ts';
import type { Stamp } from '../../shared/stamp.ts';
import { Job } from '../base/job.ts';
import type { CaptureLibrary, LiveCapture } from '../capture/capture-library.ts';
import { makeCall, promptCall, resourceCall } from '../connections/call.ts';
import type { Connection, Reload } from '../connections/connection.ts';
import type { DemoLauncher } from '../connections/demo-launcher.ts';
import { type LaunchPlan, planLaunch } from '../connections/launch-plan.ts';
import { environmentDigest, previewPlan, withFaultsOnDisk } from '../connections/preview.ts';
import { type RunSetup, ServerRun } from '../connections/server-run.ts';
import type { Machine } from '../environment/machine.ts';
import type { SecretLookup } from '../environment/references.ts';
import { namesReferredTo } from '../hosts/configs/inputs.ts';
import type { SavedSession } from '../protocol/open-session.ts';
import type { Reply } from '../protocol/peer.ts';
import type { Session } from '../protocol/session.ts';
import type { TaskOptions } from '../protocol/tasks.ts';
import { Masker } from '../secrets/masker.ts';
import type { Placeholders, Provenance } from '../secrets/placeholders.ts';
import type { DetachedSessions } from '../storage/detached-sessions.ts';
import { type RefusedRoute, refusedRoutes } from '../storage/refused-routes.ts';
import { RunHistory } from '../storage/run-history.ts';
import type { SecretStore } from '../storage/secret-store.ts';
import { Calls } from './calls.ts';
import { Catalog } from './catalog.ts';
import { Questions } from './questions.ts';
import { Reloading } from './reloading.ts';
import { ServerAuthorization } from './server-authorization.ts';
import { sessionFacts } from './session-facts.ts';
import { TaskBoard } from './task-board.ts';
import { Toolbox, type ToolCall } from './toolbox.ts';
import { Stamps } from './stamps.ts';

/** The machine that a server is launched on, and where its environment came from. */
export interface Parent extends Machine {
  source: string;
}

export interface Services {
  captures: CaptureLibrary;
  secrets: SecretStore;
  /** Those of every server that has run, since text can be copied from one to another. */
  placeholders: Set<Placeholders>;
  detached: DetachedSessions;
  demo: DemoLauncher;
  dataFolder: string;
  /** Where the built scripts are. */
  programFolder: string;
  /** The app's state has changed. */
  changed: () => void;
  /** Something that the window fetches for itself has changed. */
  announce: Announce;
}

interface Live {
  capture: LiveCapture;
  run: ServerRun;
}

export class SavedServer {
  readonly masker = new Masker();
  readonly catalog: Catalog;
  readonly calls: Calls;
  readonly tasks: TaskBoard;
  readonly questions: Questions;
  readonly toolbox: Toolbox;
  readonly history: RunHistory;
  /** Work that launches the server by itself, such as an audit. */
  readonly activity: Job<string>;
  readonly authorization: ServerAuthorization;
  readonly reloading: Reloading;
  /** From Debug until the next Restart, each start waits for a debugger. */
  debugging = false;
  private historyTrouble: string | undefined;
  /** Both exist from the first attempt to connect, and last until the app quits. */
  private live: Live | undefined;
  private starting: Promise<Live> | undefined;
  /** Settles once the user's last request to connect has been carried out. */
  private connecting: Promise<unknown> | undefined;
  private readonly stamps: Stamps;
  private readonly leaked = new Set<string>();

  constructor(
    public profile: Profile,
    public parent: Promise<Parent>,
    private readonly services: Services,
  ) {
    const { masker } = this;
    const { changed, announce } = services;
    const stamps = (this.stamps = new Stamps(() => this.connection, changed));
    const catalog = (this.catalog = new Catalog(masker, changed));
    const calls = (this.calls = new Calls(masker, stamps, changed));
    const tasks = (this.tasks = new TaskBoard(masker, stamps, () =>
      announce('tasksChanged', { serverId: profile.id }),
    ));
    const history = (this.history = new RunHistory(services.dataFolder, profile.id, (message) => {
      this.historyTrouble = message;
      changed();
    }));
    const onRun = (): void => announce('pastRunsChanged', { serverId: profile.id });
    this.toolbox = new Toolbox({ tools: catalog.lists.tools, calls, tasks, history, masker, onRun });
    this.activity = new Job(changed);
    this.questions = new Questions(masker, changed, services.placeholders);
    this.authorization = new ServerAuthorization(profile.id, services);
    this.reloading = new Reloading(this, services);
  }

  get connection(): Connection | undefined {
    return this.live?.run.connection;
  }

  async update(profile: Profile): Promise<void> {
    this.profile = profile;
    const plan = await this.plan(profile);
    this.masker.learn(plan.secrets);
    this.stamps.review(profile, plan);
    void this.reloading.sync();
    const session = this.connection?.session;
    if (!session || !plan.options) return;
    if (plan.issues.length === 0) this.connection?.forgetRefusal();
    session.changeRoots(plan.options.roots);
    if (plan.options.logLevel !== session.options.logLevel) session.askForLogs(plan.options.logLevel);
  }

  /** Reads the settings and their files afresh. Gives the stamp for work that launches the server by itself. */
  async review(): Promise<Stamp> {
    const { profile } = this;
    const plan = await this.plan(profile);
    return profile === this.profile ? this.stamps.review(profile, plan) : this.review();
  }

  async preview(draft: Profile): Promise<Preview> {
    // Only what is saved is learned: a draft holds every half-typed form of a secret.
    this.masker.learn((await this.plan(this.profile)).secrets);
    return previewPlan(await this.plan(draft), this.masker, (await this.parent).source);
  }

  /** With a path, ends the current capture and goes on in that file. */
  async recordTo(path?: string): Promise<Live> {
    if (path !== undefined) await this.dispose();
    this.starting ??= this.startRecording(path);
    try {
      return (this.live = await this.starting);
    } catch (error) {
      this.starting = undefined;
      throw error;
    }
  }

  /** With `sessionId`, resumes that session whatever the profile says. */
  async connect(sessionId?: string): Promise<void> {
    const connecting = (this.connecting = this.reloading.start(() => this.launch(sessionId)));
    await connecting.finally(() => {
      if (this.connecting === connecting) this.connecting = undefined;
    });
  }

  /** A call that is made while the server is being connected is meant for the new connection, so it waits for it. */
  async whenConnected(callId: string = randomUUID()): Promise<void> {
    while (this.connecting || this.reloading.underWay || this.connection?.status === 'connecting') {
      const settled = Promise.allSettled([this.connecting, this.reloading.underWay, this.connection?.settled]);
      await this.calls.waitFor(
        callId,
        settled.then(() => this.catalog.toolsListed),
      );
    }
  }

  /** Starts the server as it is saved, with no build before it. */
  async launch(sessionId: string | undefined, reload?: Reload): Promise<void> {
    await this.services.demo.prepare(this.profile);
    const asSaved = await this.plan(this.profile);
    let plan = sessionId === undefined ? asSaved : await this.plan({ ...this.profile, knownSessionId: sessionId });
    if (this.connection?.session) plan = await withFaultsOnDisk(plan, this.masker);
    if (plan.issues.length === 0) this.stamps.noteLaunch(this.profile, asSaved);
    // The capture is named after the server, whose name may hold a secret.
    this.masker.learn(plan.secrets);
    const { run } = await this.recordTo();
    await run.connect(plan, this.services.detached.find(plan.profile.knownSessionId ?? '')?.saved, reload);
  }

  /** A call that the user makes. */
  async callTool(
    callId: string,
    name: string,
    toolArguments: string,
    asTask?: boolean,
    meta?: string,
  ): Promise<CallOutcome> {
    const call = { callId, name, toolArguments, asTask, meta };
    const outcome = await this.sendToolCall(call);
    this.reloading.reruns.noteCall(call, outcome);
    return outcome;
  }

  sendToolCall(call: ToolCall): Promise<CallOutcome> {
    const { run, capture } = this.connected();
    return this.reloading.during(call, () => this.toolbox.call(run, capture, call));
  }

  /** As this run's capture holds it, masked. */
  resultOf({ result, path = ['result'] }: CallOutcome): JsonNode | undefined {
    const capture = this.live?.capture;
    return result && result.captureId === capture?.id
      ? capture.bodies.line(result.entry).get('message', ...path)
      : undefined;
  }

  pastOutcome(callId: string): Promise<CallOutcome> {
    return this.toolbox.pastOutcome(callId, this.services.captures);
  }

  /** With `variables`, `uri` is a template. */
  readResource(callId: string | undefined, uri: string, variables?: [string, string][]): Promise<CallOutcome> {
    const call = resourceCall(this.catalog.uriOf(this.connected().run, { uri, variables }));
    return this.follow(callId, (run, options) => makeCall(run, call, options));
  }

  getPrompt(callId: string | undefined, name: string, promptArguments: string): Promise<CallOutcome> {
    const call = promptCall(this.catalog.lists.prompts.realKey(name), promptArguments);
    return this.follow(callId, (run, options) => makeCall(run, call, options));
  }

  /** Runs a request whose progress the window can follow, and which it can cancel. */
  follow(
    callId: string | undefined,
    work: (run: ServerRun, options: TaskOptions) => Promise<Reply>,
  ): Promise<CallOutcome> {
    const { run, capture } = this.connected();
    return this.calls.run(callId ?? randomUUID(), capture.bodies, (options) => work(run, options));
  }

  /** For a call that is to be kept rather than sent: gives its params with real values, and learns their secrets. */
  admit(params: string, provenance: Provenance): string {
    const run = this.live?.run ?? new ServerRun({ masker: this.masker });
    const schemas = this.toolbox.schemasFor(JsonNode.of(params).get('name')?.string ?? '');
    return run.admit(params, { ...provenance, schemas });
  }

  /** What the user answered to the server's questions when this call was last made. */
  answersTo(method: string, params: string): string[] {
    return this.live?.run.answers.of(method, params) ?? [];
  }

  /** How text that the window took from a capture counts for this server. */
  provenanceOf({ captureId, supplied = [] }: Copied): Provenance {
    const origin =
      captureId === undefined ? 'unknown' : captureId === this.live?.capture.id ? 'this capture' : 'another capture';
    return { origin, supplied: new Map(supplied), others: origin === 'unknown' ? this.services.placeholders : [] };
  }

  reveal(name: string): string {
    if (!this.connection?.session)
      throw new Failure('closed', 'A secret can be revealed only while its server is connected.');
    const value = this.masker.reveal(name);
    if (value === undefined) throw new Failure('state', `No secret named ${name} is known on this connection.`);
    return value;
  }

  /** For any run of this server that is recorded in `capture`, as an audit's is. */
  runSetup(capture: LiveCapture): RunSetup {
    return {
      masker: this.masker,
      sink: capture.writer,
      answerer: this.questions.answerer(capture),
      onLeak: ({ decoy, variable }) => {
        if (decoy || this.leaked.has(variable)) return;
        this.leaked.add(variable);
        this.services.changed();
      },
    };
  }

  async dispose(): Promise<void> {
    await Promise.all([this.reloading.stop(), this.activity.stop()]);
    await this.live?.run.dispose();
    this.history.flush();
    if (this.live) this.services.captures.finish(this.live.capture.id);
    this.live = this.starting = undefined;
  }

  get state(): ServerState {
    const { connection, masker, catalog, profile } = this;
    const session = connection?.session;
    const watched = connection?.transport?.debugger?.current;
    return {
      profile,
      name: displayName(profile),
      status: connection?.status ?? 'disconnected',
      since: connection?.since ?? 0,
      problem: connection?.failure && toProblem(connection.failure, masker.mask),
      notice: connection?.notice ?? this.historyTrouble,
      session: session && sessionFacts(connection, session, masker.mask),
      streams: (session && connection.streamable?.streamStatuses) ?? [],
      debugger: watched && (JSON.parse(masker.maskJson(JSON.stringify(watched))) as typeof watched),
      verdict: session && connection.verdict,
      launchedEnvironment: session && connection.plan && environmentDigest(connection.plan),
      ...this.stamps.state,
      toolsVersion: catalog.lists.tools.version,
      toolCount: catalog.lists.tools.items.size,
      lists: catalog.figures,
      calls: this.calls.progress,
      subscriptions: catalog.watched.states,
      questions: this.questions.ids,
      leaked: [...this.leaked],
      activity: this.activity.progress && masker.mask(this.activity.progress),
      captureId: this.live?.capture.id,
      secretsInMemory: this.services.secrets.inMemoryOnly(profile.id),
    };
  }

  connected(): Live & { session: Session } {
    const session = this.connection?.session;
    if (!this.live || !session) throw new Failure('closed', 'The server is not connected.');
    return { ...this.live, session };
  }

  async plan(profile: Profile): Promise<LaunchPlan> {
    const [parent, secret] = await Promise.all([this.parent, this.secretLookup(profile)]);
    const plan = planLaunch(this.services.demo.fillIn(profile), parent, secret, this.authorization.hooks);
    return { ...plan, refused: this.refused };
  }

  /** Its Audit tab tells of a record that cannot be read. */
  readonly refused = (): RefusedRoute[] => refusedRoutes(this.services.dataFolder, this.profile.id, () => {});

  /** What its `${secret:NAME}` stand for. An imported one that the store lacks is read again from its config. */
  async secretLookup(profile = this.profile): Promise<SecretLookup> {
    const stored: SecretLookup = (name) => this.services.secrets.get(profile.id, name);
    if (!profile.origin?.file || namesReferredTo(profile, 'secret').every((name) => stored(name) !== undefined))
      return stored;
    const { secretsAtOrigin } = await import('../hosts/configs/importing.ts');
    const atOrigin = await secretsAtOrigin(profile, await this.parent);
    return (name) => stored(name) ?? atOrigin.get(name);
  }

  private async startRecording(path: string | undefined): Promise<Live> {
    const { captures, detached, changed } = this.services;
    const capture = await captures.create(this.masker.mask(displayName(this.profile)), path);
    const hooks: RunSetup['hooks'] = () =>
      this.debugging ? 'debugging' : this.profile.reload ? 'stack traces' : undefined;
    const run = new ServerRun(
      { ...this.runSetup(capture), hooks },
      {
        holdsCalls: true,
        changed: (stream) => {
          if (stream) this.calls.noteStream(stream);
          changed();
        },
        opened: (session) => {
          session.peer.watch((method, params) => {
            if (method.startsWith('notifications/tasks')) this.tasks.note(params);
            else if (method === 'notifications/elicitation/complete') this.questions.completed(params);
          });
          this.catalog.follow(session);
        },
        detached: (sessionId, saved) => {
          const masked = JSON.parse(this.masker.maskJson(JSON.stringify(saved))) as SavedSession;
          detached.add({ serverId: this.profile.id, sessionId, detachedAt: Date.now(), saved: masked });
        },
        ended: (sessionId) => detached.forget(sessionId),
      },
    );
    for (const { toolArguments = '', meta = '' } of this.history.runs)
      run.placeholders.noteEarlier(toolArguments + meta);
    this.services.placeholders.add(run.placeholders);
    return { capture, run };
  }
}
