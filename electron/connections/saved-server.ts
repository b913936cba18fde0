// A saved server in the window: its profile, its connection, its tools and this run's capture.
import type { Leak } from '../../shared/entries.ts';
import { cancelled, Failure, toProblem } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import { displayName, type Profile } from '../../shared/profile.ts';
import type { CallOutcome, Preview, ServerState, SessionFacts } from '../../shared/servers.ts';
import type { CaptureLibrary, LiveCapture } from '../capture/capture-library.ts';
import { Masker } from '../capture/masker.ts';
import { Recorder } from '../capture/recorder.ts';
import type { DemoLauncher } from '../demo/launcher.ts';
import type { Host } from '../environment/host.ts';
import type { DetachedSessions } from '../profiles/detached-sessions.ts';
import type { SecretStore } from '../profiles/secret-store.ts';
import type { SavedSession } from '../protocol/open-session.ts';
import type { Session } from '../protocol/session.ts';
import { StdioTransport } from '../transports/stdio/stdio-transport.ts';
import { Connection } from './connection.ts';
import { type LaunchPlan, planLaunch } from './launch-plan.ts';
import { environmentDigest, previewPlan } from './preview.ts';
import { ServerAuthorization } from './server-authorization.ts';
import { Toolbox } from './toolbox.ts';

/** The machine that a server is launched on, and where its environment came from. */
export interface Parent extends Host {
  source: string;
}

export interface Services {
  captures: CaptureLibrary;
  secrets: SecretStore;
  detached: DetachedSessions;
  demo: DemoLauncher;
  dataFolder: string;
  /** Where the built scripts are. */
  programFolder: string;
  /** The app's state has changed. */
  changed: () => void;
  /** Something that the window fetches for itself has changed. */
  announce: (topic: string) => void;
}

interface Live {
  capture: LiveCapture;
  connection: Connection;
}

export class SavedServer {
  readonly masker = new Masker();
  readonly toolbox: Toolbox;
  readonly authorization: ServerAuthorization;
  /** Both exist from the first attempt to connect, and last until the app quits. */
  private live: Live | undefined;
  private starting: Promise<Live> | undefined;
  private launchedAs: string | undefined;
  private needsReconnect = false;
  private readonly leaked = new Set<string>();
  private activity: { step: string; stop: () => Promise<void> } | undefined;

  constructor(
    public profile: Profile,
    public parent: Promise<Parent>,
    private readonly services: Services,
  ) {
    this.toolbox = new Toolbox(this.masker, services.changed);
    this.authorization = new ServerAuthorization(profile.id, services);
  }

  get connection(): Connection | undefined {
    return this.live?.connection;
  }

  async update(profile: Profile): Promise<void> {
    this.profile = profile;
    const plan = await this.plan(profile);
    this.masker.learn(plan.secrets);
    this.needsReconnect = this.launchedAs !== fingerprint(plan);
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
    await this.services.demo.prepare(this.profile);
    const asSaved = await this.plan(this.profile);
    const plan = sessionId === undefined ? asSaved : await this.plan({ ...this.profile, knownSessionId: sessionId });
    this.masker.learn(plan.secrets);
    if (plan.issues.length === 0) {
      this.launchedAs = fingerprint(asSaved);
      this.needsReconnect = false;
    }
    const { connection } = await this.recordTo();
    await connection.connect(plan, this.services.detached.find(plan.profile.knownSessionId ?? '')?.saved);
  }

  refreshTools(): Promise<void> {
    return this.toolbox.refresh(this.connected().session);
  }

  callTool(callId: string, name: string, toolArguments: string): Promise<CallOutcome> {
    const { session, capture } = this.connected();
    return this.toolbox.call(session, capture.bodies, callId, name, toolArguments);
  }

  reveal(name: string): string {
    if (!this.connection?.session)
      throw new Failure('closed', 'A secret can be revealed only while its server is connected.');
    const value = this.masker.reveal(name);
    if (value === undefined) throw new Failure('options', `No secret named ${name} is known on this connection.`);
    return value;
  }

  /** Runs work that launches the server by itself, such as an audit, one at a time. Cancelled work gives nothing. */
  async runActivity<Value>(
    work: (signal: AbortSignal, onStep: (step: string) => void) => Promise<Value>,
  ): Promise<Value | undefined> {
    if (this.activity) throw new Failure('options', 'This server is already being examined.');
    const cancellation = new AbortController();
    const onStep = (step: string): void => {
      activity.step = this.masker.mask(step);
      this.services.changed();
    };
    const running = Promise.resolve().then(() => work(cancellation.signal, onStep));
    const stop = async (): Promise<void> => {
      cancellation.abort(cancelled());
      await running.catch(() => {});
    };
    const activity = (this.activity = { step: 'starting', stop });
    this.services.changed();
    try {
      return await running;
    } catch (error) {
      if (cancellation.signal.aborted) return undefined;
      throw error;
    } finally {
      this.activity = undefined;
      this.services.changed();
    }
  }

  async stopActivity(): Promise<void> {
    await this.activity?.stop();
  }

  newRecorder(capture: LiveCapture, onLeak?: (leak: Leak) => void): Recorder {
    return new Recorder(capture.writer, this.masker, (leak) => {
      onLeak?.(leak);
      if (leak.decoy || this.leaked.has(leak.variable)) return;
      this.leaked.add(leak.variable);
      this.services.changed();
    });
  }

  async dispose(): Promise<void> {
    await this.stopActivity();
    await this.connection?.disconnect();
    if (this.live) this.services.captures.finish(this.live.capture.id);
    this.live = this.starting = undefined;
  }

  get state(): ServerState {
    const { connection, masker, toolbox, profile } = this;
    const session = connection?.session;
    return {
      profile,
      name: displayName(profile),
      status: connection?.status ?? 'disconnected',
      since: connection?.since ?? 0,
      problem: connection?.failure && toProblem(connection.failure, masker.mask),
      notice: connection?.notice,
      session: session && this.factsOf(session),
      streams: (session && connection.streamable?.streamStatuses) ?? [],
      verdict: session && connection.verdict,
      launchedEnvironment: session && connection.plan && environmentDigest(connection.plan),
      needsReconnect: session !== undefined && this.needsReconnect,
      toolsVersion: toolbox.version,
      toolCount: toolbox.count,
      calls: toolbox.progress,
      leaked: [...this.leaked],
      activity: this.activity?.step,
      captureId: this.live?.capture.id,
      secretsInMemory: this.services.secrets.inMemoryOnly(profile.id),
    };
  }

  connected(): { session: Session; capture: LiveCapture } {
    if (!this.live?.connection.session) throw new Failure('closed', 'The server is not connected.');
    return { session: this.live.connection.session, capture: this.live.capture };
  }

  async plan(profile: Profile): Promise<LaunchPlan> {
    const { demo, secrets } = this.services;
    return planLaunch(
      demo.fillIn(profile),
      await this.parent,
      (name) => secrets.get(profile.id, name),
      this.authorization.hooks,
    );
  }

  private async startRecording(path: string | undefined): Promise<Live> {
    const { captures, detached, changed } = this.services;
    const capture = await captures.create(this.masker.mask(displayName(this.profile)), path);
    const connection = new Connection(this.newRecorder(capture), {
      changed: (stream) => {
        if (stream) this.toolbox.noteStream(stream);
        changed();
      },
      opened: (session) => {
        session.peer.onNotification = (method) =>
          method === 'notifications/tools/list_changed' && void this.toolbox.refresh(session);
        void this.toolbox.refresh(session);
      },
      detached: (sessionId, saved) => {
        const masked = JSON.parse(this.masker.maskJson(JSON.stringify(saved))) as SavedSession;
        detached.add({ serverId: this.profile.id, sessionId, detachedAt: Date.now(), saved: masked });
      },
      ended: (sessionId) => detached.forget(sessionId),
    });
    return { capture, connection };
  }

  private factsOf(session: Session): SessionFacts {
    const { transport } = session.peer;
    const { name, version } = session.details.serverInfo;
    const target = this.connection?.plan?.target;
    const http = target && 'http' in target ? target.http : undefined;
    const sessionId = this.connection?.streamable?.sessionId;
    return {
      transport: transport.kind,
      autoDetected: http?.transportMode === 'autoDetect' && !http.knownSessionId,
      revision: session.details.negotiatedProtocolVersion,
      server: clip(this.masker.mask([name, version].filter((part) => typeof part === 'string').join(' ')), 80),
      sessionId,
      pid: transport instanceof StdioTransport ? transport.pid : undefined,
      resumed: http?.knownSessionId !== undefined,
      declaresTools: session.declares('tools'),
    };
  }
}

/** Two plans with the same fingerprint launch the same thing. */
function fingerprint({ target, options }: LaunchPlan): string {
  const transport = target && ('stdio' in target ? target.stdio : target.http);
  return JSON.stringify([{ ...transport, name: undefined }, options]);
}
