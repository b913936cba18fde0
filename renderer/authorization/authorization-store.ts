import { create } from 'zustand';
import type { Offer } from '../../shared/failure.ts';
import type { OAuthSettings } from '../../shared/oauth-options.ts';
import type { Profile } from '../../shared/profile.ts';
import { currentProfile, editDraft, saveDraft } from '../options/draft-store.ts';
import { act, showServer } from '../workbench/app-store.ts';

export type AuthorizationView = 'steps' | 'tokens' | 'settings';

/** By server. */
export const useAuthorizationView = create<Partial<Record<string, AuthorizationView>>>(() => ({}));

export function usesOAuth({ oauth }: Profile): boolean {
  return oauth !== undefined && !oauth.off;
}

export function canSignIn({ transport, demo }: Profile): boolean {
  return transport === 'http' && !demo;
}

export function showAuthorization(serverId: string, view: AuthorizationView): void {
  useAuthorizationView.setState({ [serverId]: view });
  showServer(serverId, 'authorization');
}

async function signIn(serverId: string): Promise<void> {
  await saveDraft(serverId);
  await act('signIn', { serverId });
}

/** Adds the settings that an error offers, and signs in with them. */
export async function takeOffer(serverId: string, { settings }: Pick<Offer, 'settings'>): Promise<void> {
  const { oauth } = currentProfile(serverId);
  const { additionalAuthorizationParameters: added, ...others } = settings as OAuthSettings;
  const kept = oauth?.additionalAuthorizationParameters?.filter((own) => !added?.some(({ name }) => name === own.name));
  const additionalAuthorizationParameters = added ? [...(kept ?? []), ...added] : kept;
  if (Object.keys(settings).length > 0)
    editDraft(serverId, { oauth: { ...oauth, ...others, additionalAuthorizationParameters } });
  await signIn(serverId);
}

/** Runs a flow with its steps in view. */
export async function runFlow(serverId: string, flow: 'signIn' | 'refreshTokens' | 'signOut'): Promise<void> {
  showAuthorization(serverId, 'steps');
  await (flow === 'signIn' ? signIn(serverId) : act(flow, { serverId }));
}
