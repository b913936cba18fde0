// Connects, runs one command's work, and leaves nothing behind, whatever interrupts it.
import { resolve } from 'node:path';
import { asFailure, cancelled, Failure } from '../../shared/failure.ts';
import { displayName } from '../../shared/profile.ts';
import { writeCaptureTo } from '../capture/named-capture.ts';
import { Connection } from '../connections/connection.ts';
import type { Session } from '../protocol/session.ts';
import { commandTimeline } from './diagnostics.ts';
import { type Context, TargetServer } from './planning.ts';
import { EXIT } from './terminal.ts';

export async function whileConnected(
  context: Context,
  work: (session: Session, signal: AbortSignal) => Promise<number>,
): Promise<number> {
  const { invocation, terminal } = context;
  const server = new TargetServer(context);
  const checked = server.plan();
  server.warnOfInheritedSecrets(checked);
  const file = invocation.flags.capture;
  const capture =
    file === undefined
      ? undefined
      : await writeCaptureTo(resolve(file), terminal.secrets.mask(displayName(server.profile)));
  const connection = new Connection(commandTimeline(terminal, capture), {
    renews: false,
    detached: (sessionId, saved) =>
      terminal.note(
        `The session was kept. Resume it with --session-id ${sessionId} --protocol ${saved.negotiatedProtocolVersion}`,
      ),
  });
  // The server has its own process group, so the terminal's signals do not reach it.
  const interruption = new AbortController();
  const interrupt = (): void => {
    interruption.abort(cancelled());
    void connection.disconnect();
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, interrupt);

  let status: number;
  let reached = false;
  try {
    await server.demo.prepare(server.profile);
    interruption.signal.throwIfAborted();
    await connection.connect(server.profile.demo ? server.plan() : checked);
    interruption.signal.throwIfAborted();
    const session = connection.requireSession();
    reached = true;
    status = await work(session, interruption.signal);
  } catch (error) {
    terminal.complain(error);
    const { code } = asFailure(error);
    // Resuming sends nothing, so it is the first request that finds out whether the session is there.
    const resumeFailed = server.profile.knownSessionId && ['expired', 'network', 'http'].includes(code);
    status = interruption.signal.aborted
      ? EXIT.interrupted
      : code === 'options'
        ? EXIT.usage
        : reached && !resumeFailed
          ? EXIT.failed
          : EXIT.unreachable;
  }
  await (interruption.signal.aborted ? connection.settled : connection.disconnect());
  await server.demo.stop();
  capture?.close();
  if (!capture?.failure) return status;
  terminal.complain(new Failure('storage', capture.failure));
  return status || EXIT.failed;
}
