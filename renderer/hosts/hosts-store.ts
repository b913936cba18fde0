import { create } from 'zustand';
import type { ConfigHost, EntryPlace } from '../../shared/configs.ts';
import type { ImportSource } from '../../shared/requests/hosts.ts';
import { ask } from '../bridge.ts';
import { closeDialog, openDialog, refreshState, show, showServer } from '../workbench/app-store.ts';

interface HostsState {
  source: ImportSource;
  /** The key of the one server that the import was opened for. */
  wanted?: string;
  exportHost: ConfigHost;
  tapping?: EntryPlace;
}

export const useHosts = create<HostsState>(() => ({ source: {}, exportHost: 'claude-code' }));

export function openImport(source: ImportSource, wanted?: string): void {
  useHosts.setState({ source, wanted });
  openDialog('import');
}

/** Pasted text may hold secrets, so it is not kept. */
export function closeImport(): void {
  useHosts.setState({ source: {}, wanted: undefined });
  closeDialog();
}

export async function importAndShow(source: ImportSource, keys: string[]): Promise<void> {
  const [first] = (await ask('importServers', { ...source, keys })).serverIds;
  await refreshState();
  if (first) showServer(first);
  closeImport();
}

export function openTap({ file, path }: EntryPlace): void {
  useHosts.setState({ tapping: { file, path } });
  openDialog('tap');
}

export function showWhy({ file, path }: EntryPlace): void {
  show('why', JSON.stringify({ file, path }));
}
