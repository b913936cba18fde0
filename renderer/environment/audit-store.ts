// What the user chose for each server's audit, and which view of the tab is open.
import { create } from 'zustand';
import type { AuditReport, AuditRequest } from '../../shared/audit.ts';
import { ask } from '../bridge.ts';
import { saveDraft } from '../options/draft-store.ts';
import { useChangeCount, useLoaded } from '../ui/hooks.ts';
import { act, openDialog, showServer } from '../workbench/app-store.ts';

export type EnvironmentView = 'variables' | 'hosts' | 'report';

interface Choices {
  view: EnvironmentView;
  request: AuditRequest;
}

const UNTOUCHED: Choices = {
  view: 'variables',
  request: { calls: [], worstCase: true, decoys: [], swapChosen: false, commonDecoys: true, least: false },
};

const useAudits = create<Partial<Record<string, Choices>>>(() => ({}));

function choicesOf(serverId: string): Choices {
  return useAudits.getState()[serverId] ?? UNTOUCHED;
}

export function useChoices(serverId: string): Choices {
  return useAudits((audits) => audits[serverId]) ?? UNTOUCHED;
}

export function showView(serverId: string, view: EnvironmentView): void {
  useAudits.setState({ [serverId]: { ...choicesOf(serverId), view } });
  showServer(serverId, 'environment');
}

export function editRequest(serverId: string, change: Partial<AuditRequest>): void {
  const choices = choicesOf(serverId);
  useAudits.setState({ [serverId]: { ...choices, request: { ...choices.request, ...change } } });
}

export function proposeAudit(serverId: string, least: boolean): void {
  editRequest(serverId, { least });
  showServer(serverId, 'environment');
  openDialog('audit');
}

export async function runAudit(serverId: string, change?: Partial<AuditRequest>): Promise<void> {
  await saveDraft(serverId);
  if (await act('runAudit', { serverId, request: { ...choicesOf(serverId).request, ...change } }))
    useAudits.setState({ [serverId]: { ...choicesOf(serverId), view: 'report' } });
}

export function useReport(serverId: string): AuditReport | undefined {
  const version = useChangeCount('auditChanged', { serverId });
  return useLoaded(`${serverId} ${version}`, () => ask('getAuditReport', { serverId })).value;
}
