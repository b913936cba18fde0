// Connects, runs one command's work, and leaves nothing behind, whatever interrupts it.
import { asFailure, Failure } from '../../shared/failure.ts';
import { Connection } from '../connections/connection.ts';
import type { Session } from '../protocol/session.ts';
import { commandTimeline, leakWarner, openCapture } from './diagnostics.ts';
import { onInterrupt } from './interruption.ts';
import { type Context, TargetServer } from './planning.ts';
import { EXIT } from './terminal.ts';

export async function whileConnected(
  context: Context,
  work: (session: Session, signal: AbortSignal) => Promise<number>,
): Promise<number> {
  const { terminal } = context;
  const server = new TargetServer(context);
  const checked = server.plan();
  server.warnOfInheritedSecrets(checked);
  const capture = await openCapture(context, server.profile);
  const connection = new Connection(commandTimeline(terminal, capture, leakWarner(terminal)), {
    renews: false,
    detached: (sessionId, saved) =>
      terminal.note(
        `The session was kept. Resume it with --session-id ${sessionId} --protocol ${saved.negotiatedProtocolVersion}`,
      ),
  });
  const signal = onInterrupt(() => void connection.disconnect());

  let status: number;
  let reached = false;
  try {
    await server.demo.prepare(server.profile);
    signal.throwIfAborted();
    await connection.connect(server.profile.demo ? server.plan() : checked);
    signal.throwIfAborted();
    const session = connection.requireSession();
    reached = true;
    status = await work(session, signal);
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
