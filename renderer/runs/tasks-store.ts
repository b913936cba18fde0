// For each server, the task whose result is on view in the Tasks tab.
import { create } from 'zustand';
import { JsonNode } from '../../shared/json.ts';
import type { ServerState } from '../../shared/servers.ts';
import { ask } from '../bridge.ts';
import { cancelRun, finishRun, newRun, type RequestRun } from '../content/run.ts';
import type { Tool } from '../tools/tools-store.ts';

export const useTaskRuns = create<Partial<Record<string, RequestRun & { taskId: string }>>>(() => ({}));

export function mayRunAsTask({ session }: ServerState, { definition }: Tool): boolean {
  return session?.tasks === 'asked' && JsonNode.of(definition).get('execution', 'taskSupport')?.string === 'optional';
}

/** Stops waiting for the one before, which goes on running. */
export async function awaitTask(serverId: string, taskId: string): Promise<void> {
  cancelRun(serverId, useTaskRuns.getState()[serverId]);
  const run = { ...newRun(), taskId };
  useTaskRuns.setState({ [serverId]: run });
  const finished = await finishRun(run, ask('getTaskResult', { serverId, taskId, callId: run.callId }));
  if (useTaskRuns.getState()[serverId] === run) useTaskRuns.setState({ [serverId]: finished });
}
