// Each server's reloads and reruns, as the main process last told of them.
import { create } from 'zustand';
import type { ReloadState, Rerun } from '../../shared/reload.ts';
import type { ServerState } from '../../shared/servers.ts';
import { ask } from '../bridge.ts';
import { isRunning } from '../content/run.ts';
import { applyChange, editDraft, saveDraft } from '../options/draft-store.ts';
import { callInputOf, keyOf, loadCall, selectTool, showRun, type Tool, useTools } from '../tools/tools-store.ts';
import { act, openDialog, show, showServer } from '../workbench/app-store.ts';
import { requestConnection } from '../workbench/connecting.ts';

export const useReloads = create<Partial<Record<string, ReloadState>>>(() => ({}));

export const OPTIONS_DIALOG = 'reload';
export const compareDialogOf = ({ key }: Rerun): string => `rerun ${key}`;

const latestLoads = new Map<string, symbol>();

function showResult(serverId: string, { tool: name, toolArguments, callIds: [callId], outcome }: Rerun): unknown {
  const startedAt = outcome?.stamp?.at ?? Date.now();
  return callId && showRun({ serverId, name }, { callId, startedAt, toolArguments, outcome });
}

export async function loadReload(serverId: string): Promise<void> {
  const load = Symbol();
  latestLoads.set(serverId, load);
  // It fails only for a server that has been removed.
  const state = await ask('getReload', { serverId }).catch(() => undefined);
  if (latestLoads.get(serverId) !== load) return;
  useReloads.setState({ [serverId]: state });
  // A new result takes the place of an earlier one of the same call, and of no other.
  const filled = new Set<string>();
  for (const rerun of state?.reruns ?? []) {
    const shown = useTools.getState().runs[keyOf({ serverId, name: rerun.tool })];
    const follows = shown ? !isRunning(shown) && rerun.callIds.indexOf(shown.callId) > 0 : !filled.has(rerun.tool);
    if (follows) void showResult(serverId, rerun);
    filled.add(rerun.tool);
  }
}

/** Shows a call's tool, arguments and latest result. */
export async function openRerun(serverId: string, rerun: Rerun): Promise<void> {
  showServer(serverId, 'tools');
  await selectTool(serverId, rerun.tool);
  const tool = useTools.getState().selected[serverId];
  if (tool?.name !== rerun.tool) return;
  const shown = useTools.getState().runs[keyOf(tool)];
  if (shown && (isRunning(shown) || rerun.callIds.includes(shown.callId))) return;
  loadCall(tool, rerun.toolArguments, rerun.meta);
  await showResult(serverId, rerun);
}

export function markCall(tool: Tool): void {
  const input = callInputOf(tool);
  if (input) void act('markCall', { serverId: tool.serverId, name: tool.name, ...input });
}

/** Where Porthole found nothing to watch, the user is asked. */
export function toggleReload({ profile: { id, reload } }: ServerState): void {
  if (reload || useReloads.getState()[id]?.offered) applyChange(id, { reload: reload ? undefined : true });
  else openDialog(OPTIONS_DIALOG);
}

/** The hooks are loaded only as a server starts. A marked call may change things, so it waits for a save. */
export async function restartWithHooks(serverId: string): Promise<void> {
  editDraft(serverId, { reload: true });
  await requestConnection(serverId, saveDraft(serverId), () => act('connect', { serverId }));
  const { reruns } = await ask('getReload', { serverId });
  if (reruns.length > 0 && !reruns.some(({ marked }) => marked)) await act('rerunCalls', { serverId });
}

export async function saveAsScript(serverId: string): Promise<void> {
  const id = await act('saveReruns', { serverId });
  if (id) show('script', id);
}
