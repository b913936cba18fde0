// Every server's verdict, the options that the user is editing, and which part of each report is open.
import { useEffect } from 'react';
import { create } from 'zustand';
import { grantsOf } from '../../shared/audit-grants.ts';
import { type Standing, standingOf } from '../../shared/audit-summary.ts';
import type { Problem } from '../../shared/failure.ts';
import type { AuditOccasion, AuditOptions, AuditOverview } from '../../shared/requests/audit.ts';
import type { ServerState } from '../../shared/servers.ts';
import { whyOld } from '../../shared/stamp.ts';
import { ask, bridge, problemOf } from '../bridge.ts';
import { currentProfile, saveAllDrafts, saveDraft } from '../options/draft-store.ts';
import { act, openDialog, show, showServer, useApp } from '../workbench/app-store.ts';

export type Part = 'findings' | 'hosts' | 'files' | 'programs' | 'tools' | 'least' | 'changes';

interface Choices {
  part: Part;
  /** The id of the finding whose evidence is shown, or null for the audit's limits. */
  finding?: string | null;
  /** As edited in this run of the app. */
  options?: AuditOptions;
  /** Whether the options are open for a search of the least environment. */
  least: boolean;
  /** Why the last attempt made no report. */
  problem?: Problem;
  savedTo?: string;
  /** Typed for a decision that has not been made yet. */
  remark?: string;
}

const UNTOUCHED: Choices = { part: 'findings', least: false };

const useAllChoices = create<Partial<Record<string, Choices>>>(() => ({}));
export const useOverview = create<AuditOverview>(() => ({ servers: {} }));

export function useChoices(serverId: string): Choices {
  return useAllChoices((all) => all[serverId]) ?? UNTOUCHED;
}

export function choose(serverId: string, change: Partial<Choices>): void {
  useAllChoices.setState((all) => ({ [serverId]: { ...UNTOUCHED, ...all[serverId], ...change } }));
}

/** Keeps the overview current. Only the newest answer counts. */
export function useOverviewLoader(): void {
  const ids = useApp(({ servers }) => servers.map(({ profile }) => profile.id).join());
  // Looking at another server or tab reads the files afresh too.
  const view = useApp(({ viewing, tabs }) => JSON.stringify([viewing, tabs]));
  // So does each start of a server, since a reload or a restart follows an edit.
  const starts = useApp(({ servers }) => servers.map(({ launched }) => launched?.instance).join());
  useEffect(() => {
    if (!ids) return undefined;
    let turn = 0;
    async function load(): Promise<void> {
      const mine = ++turn;
      const overview = await ask('getAuditOverview', undefined).catch(() => undefined);
      if (overview && mine === turn) useOverview.setState(overview, true);
    }
    const reload = (): void => void load();
    reload();
    const stopListening = bridge.on('auditsChanged', reload);
    // A .env file, or a server's code, is edited in another window.
    window.addEventListener('focus', reload);
    return () => {
      turn++;
      stopListening();
      window.removeEventListener('focus', reload);
    };
  }, [ids, view, starts]);
}

/** Nothing for a server that has never been audited. */
export function useStanding({ profile, now }: ServerState): Standing | undefined {
  const { summary, stamp, notRun } = useOverview(({ servers }) => servers[profile.id]) ?? {};
  return summary && stamp && standingOf(summary, { notRun, outOfDate: whyOld(stamp, now) });
}

/** Why this server would run without a sandbox, if it would. */
export async function whyUnconfined({ profile }: ServerState): Promise<string | undefined> {
  return profile.transport === 'http' ? undefined : (await ask('getSandbox', { serverId: profile.id })).whyNone;
}

export function openAuditDialog(serverId: string, dialog: 'options' | 'decision' | 'save', least = false): void {
  choose(serverId, { least });
  showServer(serverId, 'audit');
  openDialog(`audit-${dialog}`);
}

export async function runAudit(
  serverId: string,
  options: AuditOptions,
  occasion: Partial<AuditOccasion>,
): Promise<void> {
  const { least = false, unconfined = false } = occasion;
  choose(serverId, { problem: undefined, savedTo: undefined });
  await saveDraft(serverId);
  try {
    if (await ask('runAudit', { serverId, options, least, unconfined }))
      choose(serverId, { part: least ? 'least' : 'findings', finding: undefined });
  } catch (error) {
    choose(serverId, { problem: problemOf(error) });
  }
}

/** Starts at once while nothing real is within the server's reach. Otherwise the user sees first what would be done. */
export async function startAudit(server: ServerState, least = false): Promise<void> {
  const serverId = server.profile.id;
  showServer(serverId, 'audit');
  await saveDraft(serverId);
  const options = useAllChoices.getState()[serverId]?.options ?? (await act('getAudit', { serverId }))?.options;
  if (!options) return;
  const callsForReal =
    server.profile.transport === 'http'
      ? options.calls.length > 0
      : grantsOf(currentProfile(serverId), options).allowHosts.length > 0;
  if (callsForReal || (!server.profile.demo && (await whyUnconfined(server))))
    openAuditDialog(serverId, 'options', least);
  else await runAudit(serverId, options, { least });
}

export function showAllAudits(): void {
  show('audits', '');
}

export async function auditAll(unconfined = false): Promise<void> {
  showAllAudits();
  saveAllDrafts();
  for (const serverId of Object.keys(useAllChoices.getState())) choose(serverId, { problem: undefined });
  if (useOverview.getState().progress) return;
  if (unconfined || !(await act('getSandbox', {}))?.whyNone) await act('auditAll', { unconfined });
}
