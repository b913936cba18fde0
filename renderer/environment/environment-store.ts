// Which view of the tab is open for each server.
import { create } from 'zustand';
import { showServer } from '../workbench/app-store.ts';

export type EnvironmentView = 'variables' | 'hosts';

export const useViews = create<Partial<Record<string, EnvironmentView>>>(() => ({}));

export function showView(serverId: string, view: EnvironmentView): void {
  useViews.setState({ [serverId]: view });
  showServer(serverId, 'environment');
}
