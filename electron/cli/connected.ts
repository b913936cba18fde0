// Connects, runs one command's work, and leaves nothing behind, whatever interrupts it.
import { asFailure, cancelled, Failure, isRefusal } from '../../shared/failure.ts';
import { JsonNode } from '../../shared/json.ts';
import { waitAtMost } from '../base/waiting.ts';
import { type RunSetup, ServerRun } from '../connections/server-run.ts';
import { terminalAnswerer } from './answering.ts';
import { leakWarner, openCapture } from './diagnostics.ts';
import { FailingLines } from './failing-lines.ts';
import { onInterrupt } from './interruption.ts';
import { type Context, TargetServer } from './planning.ts';
import { asJson } from './printing.ts';
import { EXIT, type Terminal } from './terminal.ts';

const LOG = 'notifications/message';

/** How long interrupted work has to tell the server, as by cancelling its task. */
const PARTING_TIME = 1000;

function noteLog(terminal: Terminal, notification: string): void {
  const params = JsonNode.of(terminal.shown.maskJson(notification)).get('params');
  const label = ['log', params?.get('level')?.string, params?.get('logger')?.string].filter(Boolean).join(' ');
  const data = params?.get('data');
  terminal.note(`[${label}] ${data?.string ?? data?.raw ?? ''}`);
}

/** `typed` is JSON that the work will send. A server may print its secrets as it starts, so they are learned first. */
export async function whileConnected(
  context: Context,
  typed: string[],
  work: (run: ServerRun, signal: AbortSignal) => Promise<number>,
  failingLines = new FailingLines(context.terminal),
): Promise<number> {
  const { terminal, round } = context;
  const { flags } = context.invocation;
  const server = new TargetServer(context);
  const checked = server.plan();
  server.warnOfInheritedSecrets(checked);
  const capture = await openCapture(context, server.profile);
  // A question that cannot be answered ends the command, whatever the server would make of the refusal.
  const stop = new AbortController();
  const setup: RunSetup = {
    masker: terminal.secrets,
    sink: capture,
    answerer: terminalAnswerer(terminal, flags.answer ?? [], (failure) => stop.abort(failure)),
    onLeak: leakWarner(terminal),
    hooks: () => (flags.reload ? 'stack traces' : undefined),
    onReport: failingLines.note,
    inOneGo: true,
  };
  const run = new ServerRun(setup, {
    renews: false,
    opened({ peer }) {
      if (flags['log-level']) peer.watch((method, _, text) => method === LOG && noteLog(terminal, text));
    },
    detached: (sessionId, saved) =>
      terminal.note(
        `The session was kept. Resume it with --session-id ${sessionId} --protocol ${saved.negotiatedProtocolVersion}`,
      ),
  });
  let working: Promise<number> | undefined;
  let leaving: Promise<void> | undefined;
  const signal = onInterrupt(() => {
    stop.abort(cancelled());
    const parting = leaving || !working ? undefined : waitAtMost(PARTING_TIME, Promise.allSettled([working]));
    leaving = parting?.then(() => run.dispose()) ?? run.dispose();
  });
  run.connection.detected = round?.detected;

  let status: number;
  try {
    for (const json of [...typed, ...(flags.answer ?? []).map(asJson)]) run.admit(json);
    await server.demo.prepare(server.profile);
    await run.open(server.profile.demo ? server.plan() : checked, signal, round && { overlaps: false });
    if (round) round.detected = run.connection.detected;
    status = await (working = work(run, stop.signal));
  } catch (error) {
    if (!round || !signal.aborted) terminal.complain(error);
    const { code } = asFailure(error);
    status = signal.aborted
      ? EXIT.interrupted
      : isRefusal({ code })
        ? EXIT.usage
        : working
          ? EXIT.failed
          : EXIT.unreachable;
  }
  await (leaving ?? run.dispose());
  await failingLines.printed;
  await server.demo.stop();
  capture?.close();
  if (!capture?.failure) return status;
  terminal.complain(new Failure('storage', capture.failure));
  return status || EXIT.failed;
}
