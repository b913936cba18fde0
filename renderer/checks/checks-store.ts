// The latest report of each server's checks. They run while a server is in view, and catch up on what they missed.
import { create } from 'zustand';
import type { CheckReport } from '../../shared/checks.ts';
import type { Problem } from '../../shared/failure.ts';
import type { Probed } from '../../shared/probes.ts';
import type { ReportFormat } from '../../shared/reports.ts';
import { ask, bridge, problemOf } from '../bridge.ts';
import { act, showServer } from '../workbench/app-store.ts';

/** Checks wait for a lull, so that they take the processor from no call and no flood. */
const LULL = 250;
const LONGEST_WAIT = 2000;

interface Checks {
  report?: CheckReport;
  behind?: boolean;
  problem?: Problem;
  savedTo?: string;
  probing?: boolean;
  probed?: Probed;
}

export const useChecks = create<Partial<Record<string, Checks>>>(() => ({}));

function update(serverId: string, change: Checks): void {
  useChecks.setState((all) => ({ [serverId]: { ...all[serverId], ...change } }));
}

const asking = new Map<string, Promise<boolean>>();

/** Says whether there is more to read. A request that is under way serves whoever asks meanwhile. */
export function refreshChecks(serverId: string): Promise<boolean> {
  const request = asking.get(serverId) ?? fetchChecks(serverId);
  asking.set(serverId, request);
  return request;
}

async function fetchChecks(serverId: string): Promise<boolean> {
  try {
    const progress = await ask('getChecks', { serverId }).finally(() => asking.delete(serverId));
    update(serverId, { ...progress, problem: undefined });
    return progress?.behind === true;
  } catch (error) {
    update(serverId, { problem: problemOf(error) });
    return false;
  }
}

/** Keeps the report fresh until the returned function is called. */
export function followChecks(serverId: string, captureId: string): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let dueAt: number | undefined;
  let stopped = false;
  function schedule(delay: number): void {
    dueAt ??= Date.now() + LONGEST_WAIT;
    clearTimeout(timer);
    timer = setTimeout(() => void run(), Math.min(delay, dueAt - Date.now()));
  }
  async function run(): Promise<void> {
    dueAt = undefined;
    // One that is under way may have read the file before its last entry.
    await asking.get(serverId);
    if ((await refreshChecks(serverId)) && !stopped && dueAt === undefined) schedule(2 * LULL);
  }
  schedule(LULL);
  const unsubscribe = bridge.on('traffic', (grown) => grown.includes(captureId) && schedule(LULL));
  return () => {
    stopped = true;
    clearTimeout(timer);
    unsubscribe();
  };
}

export async function surveyServer(serverId: string): Promise<void> {
  showServer(serverId, 'checks');
  await act('surveyServer', { serverId });
  await refreshChecks(serverId);
}

export async function probeServer(serverId: string): Promise<void> {
  showServer(serverId, 'checks');
  update(serverId, { probing: true, probed: undefined });
  update(serverId, { probed: await act('probeServer', { serverId }), probing: false });
}

export async function saveChecks(serverId: string, format: ReportFormat): Promise<void> {
  update(serverId, { savedTo: await act('saveChecks', { serverId, format }) });
}

export function forgetSaving(serverId: string): void {
  update(serverId, { savedTo: undefined });
}
