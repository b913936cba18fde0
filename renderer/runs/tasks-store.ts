// For each server, the task whose result is on view in the Tasks tab.
import { create } from 'zustand';
import { JsonNode } from '../../shared/json.ts';
import type { ServerState } from '../../shared/servers.ts';
import { ask, problemOf } from '../bridge.ts';
import { type RequestRun, withContent } from '../content/run.ts';
import type { Tool } from '../tools/tools-store.ts';
import { act } from '../workbench/app-store.ts';

export const useTaskRuns = create<Partial<Record<string, RequestRun & { taskId: string }>>>(() => ({}));

export function mayRunAsTask({ session }: ServerState, { definition }: Tool): boolean {
  return session?.tasks === 'asked' && JsonNode.of(definition).get('execution', 'taskSupport')?.string === 'optional';
}

/** Stops waiting for the one before, which goes on running. */
export async function awaitTask(serverId: string, taskId: string): Promise<void> {
  const previous = useTaskRuns.getState()[serverId];
  if (previous && !previous.outcome) void act('cancelCall', { serverId, callId: previous.callId });
  const run = { callId: crypto.randomUUID(), startedAt: Date.now(), taskId };
  useTaskRuns.setState({ [serverId]: run });
  const outcome = await ask('getTaskResult', { serverId, taskId, callId: run.callId }).catch((error: unknown) => ({
    took: 0,
    problem: problemOf(error),
  }));
  const finished = await withContent({ ...run, outcome });
  if (useTaskRuns.getState()[serverId] === run) useTaskRuns.setState({ [serverId]: finished });
}
