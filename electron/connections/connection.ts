// One server's connection over time: connect, lose, renew, detach, resume, disconnect.
import { randomUUID } from 'node:crypto';
import { noteEvent, type Timeline, warn } from '../../shared/entries.ts';
import type { Verdict } from '../../shared/environment.ts';
import { asFailure, cancelled, Failure } from '../../shared/failure.ts';
import type { CookieJars } from '../../shared/options.ts';
import type { ConnectionStatus, StreamStatus } from '../../shared/servers.ts';
import { type Deferred, deferred, waitAtMost } from '../base/waiting.ts';
import { type Detected, type Opening, openSession, type SavedSession } from '../protocol/open-session.ts';
import type { Peer } from '../protocol/peer.ts';
import type { Session } from '../protocol/session.ts';
import type { StreamableHttpTransport } from '../transports/http/streamable-http-transport.ts';
import { StdioTransport } from '../transports/stdio/stdio-transport.ts';
import type { Transport } from '../transports/transport.ts';
import { launchable, type Launchable } from './launch-plan.ts';

const KEPT_FOR_OPTIONS = 'The options are invalid, so the running connection was kept.';

/** A renewed session that expires sooner than this is not renewed again, or a broken server would be asked for ever. */
const SHORTEST_RENEWED_LIFE = 5000;

/** A server that exits at once is waited for, so that its last words come before the next one's first. */
const PROMPT_EXIT = 15;

/** A start that follows a save. What was detected before is taken to hold. */
export interface Reload {
  /** The old process has nothing to write as it exits, so the new one need not wait for it. */
  overlaps: boolean;
}

export interface ConnectionListener {
  /** False where nobody would use a fresh session after an expiry. */
  renews?: boolean;
  /** True where a person can retry or resume, so that a call whose stream is cut can wait for that. */
  holdsCalls?: boolean;
  changed?(stream?: StreamStatus): void;
  opened?(session: Session): void;
  /** A session was left alive on its server. */
  detached?(sessionId: string, saved: SavedSession): void;
  /** A session that could have been resumed no longer can. */
  ended?(sessionId: string): void;
}

function knownSessionOf({ target }: Launchable): string | undefined {
  return target && 'http' in target ? target.http.knownSessionId : undefined;
}

export class Connection {
  status: ConnectionStatus = 'disconnected';
  since = Date.now();
  failure: Failure | undefined;
  notice: string | undefined;
  session: Session | undefined;
  transport: Transport | undefined;
  verdict: Verdict | undefined;
  /** The plan of the current or last attempt. */
  plan: Launchable | undefined;
  /** Names the process or session of the current or last attempt. A session that is resumed keeps its name. */
  instance = randomUUID();
  /** Each is waited for before a session is ended on purpose, and can still use it. */
  readonly beforeEnding = new Set<() => Promise<unknown>>();
  private attempt = new AbortController();
  /** Who asked for the latest step, and so cut short the one before it. */
  private askedBy = '';
  /** Steps run one after another, so a server is gone before the next one starts. */
  private steps: Promise<void> = Promise.resolve();
  detected: (Detected & { address: string }) | undefined;
  /** Settles once every process that a reload did not wait for is gone. */
  private overlapped: Promise<unknown> = Promise.resolve();
  private renewedAt = 0;
  /** They last as long as the session, which a balancer may find by them. */
  private cookieJars: CookieJars = new Map();
  /** The session that was last left alive, with the peer that still waits for its replies. */
  private left: { sessionId: string; saved: SavedSession; peer: Peer; resumed: Deferred<Session> } | undefined;

  constructor(
    private readonly timeline: Timeline,
    private readonly listener: ConnectionListener = {},
    private readonly opening: Pick<Opening, 'launcher' | 'answerer'> = {},
  ) {}

  get streamable(): StreamableHttpTransport | undefined {
    return this.transport?.kind === 'streamableHttp' ? (this.transport as StreamableHttpTransport) : undefined;
  }

  /** Resolves once everything asked for so far is done. */
  get settled(): Promise<void> {
    return this.steps;
  }

  requireSession(): Session {
    if (!this.session) throw this.failure ?? new Failure('closed', 'The server is not connected.');
    return this.session;
  }

  /** Ends any current session first. The outcome is in `status` and `failure`. */
  connect(plan: Launchable, saved?: SavedSession, reload?: Reload): Promise<void> {
    this.notice = undefined;
    this.renewedAt = 0;
    return this.startOver(plan, saved, reload);
  }

  /** The options have been mended, so the refusal to restart with them no longer holds. */
  forgetRefusal(): void {
    if (this.notice === KEPT_FOR_OPTIONS) this.notice = undefined;
  }

  /** A second call while the first is waiting for the server ends it at once. Traffic shows `by`. */
  disconnect(by = 'by Porthole'): Promise<void> {
    return this.leave(false, by);
  }

  /** Disconnects and leaves the session alive. Calls in flight go on when it is resumed. */
  detach(): Promise<void> {
    if (this.streamable) this.streamable.ownsSession = false;
    return this.leave(this.listener.holdsCalls === true, 'by you');
  }

  private leave(keepCalls: boolean, by: string): Promise<void> {
    if (this.status === 'disconnecting') this.transport?.hurry?.();
    this.notice = undefined;
    return this.enqueue(by, async () => {
      if (this.beforeEnding.size > 0) await this.announceEnd();
      const [kept] = await Promise.all([this.closeSession(by), this.overlapped]);
      if (!keepCalls) this.dropCalls();
      if (kept || this.status !== 'detached') this.enter(kept ? 'detached' : 'disconnected');
    });
  }

  private announceEnd(): Promise<unknown> {
    return Promise.all(Array.from(this.beforeEnding, (finish) => finish()));
  }

  /** The user has given up a session that was left alive. */
  forget(sessionId: string): void {
    if (this.left?.sessionId !== sessionId) return;
    this.dropCalls(new Failure('closed', 'You forgot the session before the reply came.'));
    if (this.status === 'detached') this.enter('disconnected');
  }

  /** Ends the calls that wait for their session to be resumed. */
  private dropCalls(why = new Failure('closed', 'The connection was closed.')): void {
    this.left?.peer.dropKept(why);
    this.left?.resumed.reject(why);
    this.left = undefined;
  }

  private enqueue(by: string, step: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.askedBy = by;
    this.attempt.abort(cancelled());
    const { signal } = (this.attempt = new AbortController());
    return (this.steps = this.steps
      .then(() => step(signal))
      .catch((error: unknown) => this.fail('connection failed', asFailure(error))));
  }

  private startOver(plan: Launchable, saved?: SavedSession, reload?: Reload): Promise<void> {
    const by = reload ? 'by a reload' : 'by you';
    return this.enqueue(by, async (signal) => {
      // Invalid options are refused before a working session is given up.
      if (this.session && plan.issues.length > 0) {
        this.notice = KEPT_FOR_OPTIONS;
        return this.listener.changed?.();
      }
      if (this.session && this.beforeEnding.size > 0) await this.announceEnd();
      if (this.session && reload)
        this.session.peer.whyClosing = new Failure('closed', 'A save restarted the server.', {
          hint: 'The call got no reply, and may have done part of its work. Run it again to try the new code.',
        });
      if (this.session && !reload)
        noteEvent(this.timeline, this.transport?.kind === 'stdio' ? 'restarting' : 'reconnecting', by);
      if (this.streamable?.sessionId && this.streamable.sessionId === knownSessionOf(plan))
        this.streamable.ownsSession = false;
      const open = async (): Promise<void> => (signal.aborted ? undefined : this.open(plan, saved, signal, reload));
      if (reload?.overlaps && (await this.leaveBehind())) return this.openBesideOld(open);
      await this.closeSession(by);
      await open();
    });
  }

  /** The new process may fail for want of what the old one holds, such as a port. It then gets a second start. */
  private async openBesideOld(open: () => Promise<void>): Promise<void> {
    const startedAt = Date.now();
    const goneAt = this.overlapped.then(() => Date.now());
    try {
      await open();
    } catch (error) {
      const halfway = (startedAt + Date.now()) / 2;
      if ((await goneAt) < halfway) throw error;
      await open();
    }
  }

  /** Ends a process without waiting for it. Gives whether it is still there. */
  private async leaveBehind(): Promise<boolean> {
    const peer = this.session?.peer;
    if (peer?.transport.kind !== 'stdio') return false;
    let gone = false;
    this.session = undefined;
    this.enter('disconnecting');
    const closing = peer.transport.close().then(() => (gone = true));
    this.overlapped = Promise.allSettled([this.overlapped, closing]).then(() => {});
    await waitAtMost(PROMPT_EXIT, closing);
    // Its requests end now, since the next process will use their ids.
    if (!gone) peer.closed(undefined);
    return !gone;
  }

  private async open(
    plan: Launchable,
    saved: SavedSession | undefined,
    signal: AbortSignal,
    reload?: Reload,
  ): Promise<void> {
    const known = knownSessionOf(plan);
    if (known === undefined || known !== this.streamable?.sessionId) {
      this.instance = randomUUID();
      this.cookieJars = new Map();
    }
    this.plan = plan;
    this.verdict = undefined;
    const { target, options } = launchable(plan);
    const address =
      'http' in target ? `${target.http.transportMode} ${target.http.endpoint} ${target.http.socketPath}` : '';
    const remembered = this.detected?.address === address && ('http' in target || reload) ? this.detected : undefined;
    if (known !== this.left?.sessionId)
      this.dropCalls(
        new Failure('closed', 'Another session was started before the reply came.', {
          hint: 'The call may still be running. Resume its session, and look in Traffic or in the Tasks tab.',
        }),
      );
    this.enter('connecting');
    let session: Session;
    try {
      session = await openSession(target, {
        ...this.opening,
        options,
        timeline: this.timeline,
        machine: plan.machine,
        signal,
        saved: this.left?.saved ?? saved,
        earlier: this.left?.peer,
        remembered,
        cookieJars: this.cookieJars,
        onTransport: (transport) => this.watch(transport),
      });
    } catch (error) {
      if (known !== undefined && asFailure(error).code === 'expired') {
        this.dropCalls(asFailure(error));
        return this.lost(plan, asFailure(error));
      }
      if (!signal.aborted) throw error;
      return noteEvent(this.timeline, 'connecting cancelled', this.askedBy);
    }
    this.session = session;
    this.left?.resumed.resolve(session);
    this.left = undefined;
    if (!options.protocolVersion)
      this.detected = { address, kind: session.peer.transport.kind, modern: session.modern };
    void session.peer.whenClosed.then((failure) => failure && this.session === session && this.lost(plan, failure));
    this.enter('connected');
    this.listener.opened?.(session);
  }

  private watch(transport: Transport): void {
    this.transport = transport;
    if (this.streamable) {
      this.streamable.onStreamChange = (stream) => this.listener.changed?.(stream);
      this.streamable.holdsCalls = this.listener.holdsCalls === true;
    }
    if (!(transport instanceof StdioTransport)) return;
    transport.debugger.onChange = () => this.listener.changed?.();
    transport.onVerdict = (verdict) => {
      this.verdict = verdict;
      this.listener.changed?.();
    };
  }

  private lost(plan: Launchable, failure: Failure): void {
    this.session = undefined;
    if (failure.code !== 'expired') return this.fail('connection lost', failure);
    this.listener.ended?.(this.streamable?.sessionId ?? '');
    if (this.listener.renews === false || knownSessionOf(plan) || Date.now() - this.renewedAt < SHORTEST_RENEWED_LIFE)
      return this.fail('session expired', failure);
    warn(this.timeline, 'session expired', `${failure.message} Starting a fresh one; no call is repeated.`);
    this.notice = 'The session expired, so a fresh one was started. No call was repeated.';
    this.renewedAt = Date.now();
    void this.startOver(plan);
  }

  /** Whether the session lives on. */
  private async closeSession(by: string): Promise<boolean> {
    const { session, streamable } = this;
    if (!session) return false;
    this.session = undefined;
    this.enter('disconnecting');
    const { peer, details } = session;
    const sessionId = streamable?.sessionId;
    if (!sessionId || streamable.ownsSession) {
      await peer.transport.close();
      const ended = sessionId && !streamable.sessionMayLive;
      noteEvent(this.timeline, 'disconnected', ended ? `session ${sessionId} ended` : by);
      if (ended) this.listener.ended?.(sessionId);
      return false;
    }
    const saved = { ...details, lastEventId: streamable.lastEventId, requests: streamable.requestPositions };
    peer.keep(saved.requests.map(({ id }) => id));
    this.left = { sessionId, saved, peer, resumed: deferred() };
    session.resumed = this.left.resumed.promise;
    // Only a task waits for it, and there may be none.
    session.resumed.catch(() => {});
    await streamable.close();
    noteEvent(this.timeline, 'detached', `session ${sessionId} is left alive, and can be resumed`);
    this.listener.detached?.(sessionId, saved);
    return true;
  }

  private fail(title: string, cause: Failure): void {
    const failure = this.plan?.explain?.(cause) ?? cause;
    noteEvent(
      this.timeline,
      title,
      [failure.message, failure.details.evidence, failure.details.hint].filter(Boolean).join('\n'),
      { level: 'error' },
    );
    this.notice = undefined;
    this.enter('failed', failure);
  }

  private enter(status: ConnectionStatus, failure?: Failure): void {
    this.status = status;
    this.failure = failure;
    this.since = Date.now();
    this.listener.changed?.();
  }
}
