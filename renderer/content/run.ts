import type { Content } from '../../shared/content.ts';
import type { CallOutcome } from '../../shared/servers.ts';
import { ask, problemOf } from '../bridge.ts';

/** One request whose result is shown: a tool call, a read of a resource, a prompt. */
export interface RequestRun {
  callId: string;
  startedAt: number;
  outcome?: CallOutcome & { path?: string[] };
  content?: Content;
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
