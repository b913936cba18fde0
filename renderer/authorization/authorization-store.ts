import { create } from 'zustand';
import type { Profile } from '../../shared/profile.ts';
import { saveDraft } from '../options/draft-store.ts';
import { act, showServer } from '../workbench/app-store.ts';

export type AuthorizationView = 'steps' | 'tokens' | 'settings';

/** By server. */
export const useAuthorizationView = create<Partial<Record<string, AuthorizationView>>>(() => ({}));

export function usesOAuth({ oauth }: Profile): boolean {
  return oauth !== undefined && !oauth.off;
}

export function showAuthorization(serverId: string, view: AuthorizationView): void {
  useAuthorizationView.setState({ [serverId]: view });
  showServer(serverId, 'authorization');
}

export async function signIn(serverId: string): Promise<void> {
  await saveDraft(serverId);
  await act('signIn', { serverId });
}

/** Runs a flow with its steps in view. */
export async function runFlow(serverId: string, flow: 'signIn' | 'refreshTokens' | 'signOut'): Promise<void> {
  showAuthorization(serverId, 'steps');
  await (flow === 'signIn' ? signIn(serverId) : act(flow, { serverId }));
}
