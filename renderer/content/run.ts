import type { Content } from '../../shared/content.ts';
import type { CallOutcome } from '../../shared/servers.ts';
import { ask, problemOf } from '../bridge.ts';
import { act } from '../workbench/app-store.ts';

/** One request whose result is shown: a tool call, a read of a resource, a prompt. */
export interface RequestRun {
  callId: string;
  startedAt: number;
  outcome?: CallOutcome & { path?: string[] };
  content?: Content;
}

export function newRun(): RequestRun {
  return { callId: crypto.randomUUID(), startedAt: Date.now() };
}

export function isRunning(run: RequestRun | undefined): boolean {
  return run !== undefined && !run.outcome;
}

export function cancelRun(serverId: string, run: RequestRun | undefined): void {
  if (run && isRunning(run)) void act('cancelCall', { serverId, callId: run.callId });
}

/** The run as it ends. A request that was refused is an outcome like any other. */
export async function finishRun<Run extends RequestRun>(
  run: Run,
  answer: Promise<RequestRun['outcome']>,
): Promise<Run> {
  const outcome = await answer.catch((error: unknown) => ({ took: 0, problem: problemOf(error) }));
  return withContent({ ...run, outcome });
}

/** Fetches the parts of a finished run, so that its verdict and its content show in the same frame. */
export async function withContent<Run extends RequestRun>(run: Run): Promise<Run> {
  const { outcome } = run;
  if (!outcome?.result) return run;
  const { captureId, entry } = outcome.result;
  try {
    return { ...run, content: await ask('getContent', { captureId, entry, path: outcome.path ?? ['result'] }) };
  } catch (error) {
    return { ...run, outcome: { took: outcome.took, problem: problemOf(error) } };
  }
}
