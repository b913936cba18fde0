// The server under test: sends it one input, says what became of it, and starts it again when it has to.
import { asFailure, type Failure } from '../../shared/failure.ts';
import { formatDuration } from '../../shared/format.ts';
import { pipesRead, waitAtMost } from '../base/waiting.ts';
import { makeCall, toolCall } from '../connections/call.ts';
import type { Launchable } from '../connections/launch-plan.ts';
import type { ServerRun } from '../connections/server-run.ts';
import type { Reply } from '../protocol/peer.ts';
import type { Listed, Session } from '../protocol/session.ts';

/** A call that keeps sending progress is given up after this many time limits. */
const PROGRESS_FACTOR = 2;
/** These say nothing of the input, and more calls would not help. */
const TURNED_AWAY = new Set<number | undefined>([401, 429]);

export type Outcome =
  | { kind: 'accepted'; reply: Reply }
  | { kind: 'refused' | 'busy' }
  | { kind: 'crash' | 'hang' | 'invalid-reply'; message: string; evidence?: string };

function crashOf({ message, details }: Failure): Outcome {
  return { kind: 'crash', message: message.replace(/ \(pid \d+\)/, ''), evidence: details.evidence };
}

export class Subject {
  calls = 0;
  /** Set while a process is taken to be running. */
  private session: Session | undefined;

  constructor(
    private readonly run: ServerRun,
    private plan: Launchable,
    readonly timeout: number,
    private readonly signal: AbortSignal,
  ) {}

  async start(): Promise<Session> {
    if (this.session) return this.session;
    const session = (this.session = await this.run.open(this.plan, this.signal));
    // A restart need not find out the revision again.
    const options = { ...session.options, protocolVersion: session.details.negotiatedProtocolVersion };
    if (session.peer.transport.kind === 'stdio') this.plan = { ...this.plan, options };
    return session;
  }

  /** Waits for a crash that comes after the reply. */
  async lateCrash(ms: number): Promise<Outcome | undefined> {
    const { session, signal, timeout } = this;
    if (!session) return undefined;
    await waitAtMost(ms, session.peer.whenClosed);
    // On a busy machine an exit is seen late, but a process that is on its way out answers nothing.
    if (this.run.connection.status === 'connected')
      await session
        .request(session.modern ? 'server/discover' : 'ping', undefined, { signal, timeout })
        .catch(() => {});
    await pipesRead();
    const { failure } = this.run.connection;
    if (failure) await this.stop();
    return failure && crashOf(failure);
  }

  async send(tool: Listed, json: string): Promise<Outcome> {
    const { timeout, signal } = this;
    const { options } = await this.start();
    // A task has no limit but the session's.
    options.maxRequestDuration = timeout * PROGRESS_FACTOR;
    this.calls++;
    const startedAt = performance.now();
    let progressed = false;
    const onProgress = (): void => void (progressed = performance.now() - startedAt > (PROGRESS_FACTOR - 1) * timeout);
    const limits = { signal, timeout, onProgress, onTask: (): void => void (progressed = true) };
    try {
      const reply = await makeCall(this.run, { ...toolCall(String(tool.value.name), json), tool }, limits);
      return reply.result.isError === true ? { kind: 'refused' } : { kind: 'accepted', reply };
    } catch (error) {
      signal.throwIfAborted();
      const outcome = this.outcomeOf(asFailure(error), progressed);
      // Left running, it could block the next call, or have its doings put down to it.
      if (outcome.kind !== 'refused' && outcome.kind !== 'invalid-reply') await this.stop();
      return outcome;
    }
  }

  private outcomeOf(failure: Failure, progressed: boolean): Outcome {
    const { code, message, details } = failure;
    if (code === 'authorization' || TURNED_AWAY.has(details.status)) throw failure;
    if (code === 'timeout')
      return progressed ? { kind: 'busy' } : { kind: 'hang', message: `No reply in ${formatDuration(this.timeout)}.` };
    if (code === 'limit' || code === 'expired') return { kind: 'busy' };
    const broke = ['exited', 'network', 'stream'].includes(code) || (code === 'http' && (details.status ?? 0) >= 500);
    if (broke || this.run.connection.status !== 'connected') return crashOf(failure);
    return code === 'protocol' && !details.rpc ? { kind: 'invalid-reply', message } : { kind: 'refused' };
  }

  private async stop(): Promise<void> {
    this.session = undefined;
    await Promise.all([this.run.dispose(false, 'to start it afresh'), this.run.dispose(true)]);
  }
}
