// Edits to profiles. Each keystroke is previewed; a field is saved when the user leaves it.
import { useEffect } from 'react';
import { create } from 'zustand';
import type { Profile } from '../../shared/profile.ts';
import type { Preview, ServerState } from '../../shared/servers.ts';
import { ask } from '../bridge.ts';
import { act, refreshState, useApp } from '../workbench/app-store.ts';

const useDrafts = create<Partial<Record<string, Profile>>>(() => ({}));
const usePreviews = create<Partial<Record<string, Preview>>>(() => ({}));

export function currentProfile(serverId: string): Profile {
  const profile =
    useDrafts.getState()[serverId] ??
    useApp.getState().servers.find((server) => server.profile.id === serverId)?.profile;
  if (!profile) throw new Error('This server has been removed.');
  return profile;
}

export function editDraft(serverId: string, change: Partial<Profile>): void {
  useDrafts.setState({ [serverId]: { ...currentProfile(serverId), ...change } });
}

export async function saveDraft(serverId: string): Promise<void> {
  const draft = useDrafts.getState()[serverId];
  if (!draft || !(await act('saveProfile', draft))) return;
  await refreshState();
  if (useDrafts.getState()[serverId] === draft) useDrafts.setState({ [serverId]: undefined });
}

/** For controls with nothing to type: the change is complete at once. */
export function applyChange(serverId: string, change: Partial<Profile>): void {
  editDraft(serverId, change);
  void saveDraft(serverId);
}

export function saveAllDrafts(): void {
  for (const serverId of Object.keys(useDrafts.getState())) void saveDraft(serverId);
}

export interface Draft {
  profile: Profile;
  preview: Preview | undefined;
  faultsOf: (field: string) => string[];
}

function useDraftProfile({ profile }: ServerState): Profile {
  return useDrafts((drafts) => drafts[profile.id]) ?? profile;
}

/** Keeps the preview of a server's draft current. */
export function usePreviewLoader(server: ServerState): void {
  const { id } = server.profile;
  const profile = useDraftProfile(server);
  const text = JSON.stringify(profile);
  const isSaved = profile === server.profile;
  useEffect(() => {
    let current = true;
    const load = (): void =>
      void ask('previewProfile', JSON.parse(text) as Profile).then(
        (next) => current && usePreviews.setState({ [id]: next }),
        () => {},
      );
    load();
    // A .env file or a command may have changed while the user was elsewhere.
    window.addEventListener('focus', load);
    return () => {
      current = false;
      window.removeEventListener('focus', load);
    };
  }, [id, text, isSaved, server.status]);
}

export function useDraft(server: ServerState): Draft {
  const { id } = server.profile;
  const profile = useDraftProfile(server);
  const preview = usePreviews((previews) => previews[id]);
  useEffect(() => () => void saveDraft(id), [id]);
  return {
    profile,
    preview,
    faultsOf: (field) => preview?.issues.filter((issue) => issue.field === field).map(({ message }) => message) ?? [],
  };
}
