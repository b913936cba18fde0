// What a script borrows from a saved server.
import { parentVariables } from '../environment/machine.ts';
import type { Masker } from '../secrets/masker.ts';
import type { SavedServer } from '../workspace/saved-server.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { LoadedScript } from './script-library.ts';
import { SecretLifter } from './secret-lifter.ts';
import { isSameServer } from './server-settings.ts';

/** The saved server that is a script's server too. It lends its secrets and its sign-in. */
export async function lenderOf(
  workspace: Workspace,
  { script, folder }: LoadedScript,
  name: string,
): Promise<SavedServer | undefined> {
  const settings = script.servers[name];
  const alike = workspace.state.servers.filter(({ profile }) => settings && isSameServer(profile, settings, folder));
  const chosen = alike.find((server) => server.name === name) ?? alike[0];
  return chosen && workspace.server(chosen.profile.id);
}

/** `unsaved` holds the script's secrets that are not stored yet. */
export async function lifterFor(
  workspace: Workspace,
  loaded: LoadedScript,
  server: SavedServer | string,
  masker: Masker,
  unsaved?: ReadonlyMap<string, string>,
): Promise<SecretLifter> {
  const { secrets } = workspace.services;
  const lender = typeof server === 'string' ? await lenderOf(workspace, loaded, server) : server;
  const variables = parentVariables(await (lender ?? workspace).parent);
  const lent = await lender?.secretLookup();
  return new SecretLifter(
    masker,
    (name) => lent?.(name) ?? unsaved?.get(name) ?? secrets.get(loaded.id, name) ?? variables.get(name),
    new Set(Array.from(loaded.text.matchAll(/\$\{secret:([^{}:]+)/g), ([, name = '']) => name)),
  );
}
