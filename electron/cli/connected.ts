// Connects, runs one command's work, and leaves nothing behind, whatever interrupts it.
import { asFailure, cancelled, Failure } from '../../shared/failure.ts';
import { isRecord } from '../../shared/json.ts';
import { Connection } from '../connections/connection.ts';
import type { Session } from '../protocol/session.ts';
import { terminalAnswerer } from './answering.ts';
import { commandTimeline, leakWarner, openCapture } from './diagnostics.ts';
import { onInterrupt } from './interruption.ts';
import { type Context, TargetServer } from './planning.ts';
import { EXIT, type Terminal } from './terminal.ts';

const LOG = 'notifications/message';

function noteLog(terminal: Terminal, params: unknown): void {
  if (!isRecord(params)) return;
  const label = ['log', params.level, params.logger].filter((word) => typeof word === 'string').join(' ');
  const { data = null } = params;
  terminal.note(terminal.shown.mask(`[${label}] ${typeof data === 'string' ? data : JSON.stringify(data)}`));
}

export async function whileConnected(
  context: Context,
  work: (session: Session, signal: AbortSignal) => Promise<number>,
): Promise<number> {
  const { terminal } = context;
  const { flags } = context.invocation;
  const server = new TargetServer(context);
  const checked = server.plan();
  server.warnOfInheritedSecrets(checked);
  const capture = await openCapture(context, server.profile);
  // A question that cannot be answered ends the command, whatever the server would make of the refusal.
  const stop = new AbortController();
  const connection = new Connection(commandTimeline(terminal, capture, leakWarner(terminal)), {
    renews: false,
    opened({ peer }) {
      peer.client.answerer = terminalAnswerer(terminal, flags.answer ?? [], (failure) => stop.abort(failure));
      if (flags['log-level']) peer.watch((method, params) => method === LOG && noteLog(terminal, params));
    },
    detached: (sessionId, saved) =>
      terminal.note(
        `The session was kept. Resume it with --session-id ${sessionId} --protocol ${saved.negotiatedProtocolVersion}`,
      ),
  });
  const signal = onInterrupt(() => {
    stop.abort(cancelled());
    void connection.disconnect();
  });

  let status: number;
  let reached = false;
  try {
    await server.demo.prepare(server.profile);
    signal.throwIfAborted();
    await connection.connect(server.profile.demo ? server.plan() : checked);
    signal.throwIfAborted();
    const session = connection.requireSession();
    reached = true;
    status = await work(session, stop.signal);
  } catch (error) {
    terminal.complain(error);
    const { code } = asFailure(error);
    // Resuming sends nothing, so it is the first request that finds out whether the session is there.
    const resumeFailed = server.profile.knownSessionId && ['expired', 'network', 'http'].includes(code);
    status = signal.aborted
      ? EXIT.interrupted
      : code === 'options'
        ? EXIT.usage
        : reached && !resumeFailed
          ? EXIT.failed
          : EXIT.unreachable;
  }
  await (signal.aborted ? connection.settled : connection.disconnect());
  await server.demo.stop();
  capture?.close();
  if (!capture?.failure) return status;
  terminal.complain(new Failure('storage', capture.failure));
  return status || EXIT.failed;
}
