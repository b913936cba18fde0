// What a script borrows from a saved server.
import { displayName } from '../../shared/profile.ts';
import type { SandboxPolicy } from '../../shared/sandbox-policy.ts';
import { parentVariables } from '../environment/machine.ts';
import type { Masker } from '../secrets/masker.ts';
import type { SavedServer } from '../workspace/saved-server.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { LoadedScript } from './script-library.ts';
import { SecretLifter } from './secret-lifter.ts';
import { isSameServer } from './server-settings.ts';

interface LentConfinement {
  server: string;
  lender: string;
  policy: SandboxPolicy;
}

/** The saved server that is a script's server too. It lends its secrets, its sign-in and its confinement. */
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

/** It takes the place of the script's own policy, which may be older or wider. */
export function lentSandbox(lender: SavedServer | undefined): SandboxPolicy | undefined {
  const { transport, sandbox } = lender?.profile ?? {};
  return transport === 'stdio' && sandbox?.confined ? sandbox : undefined;
}

/** The script's servers that are confined because their lenders are. */
export async function lentConfinements(workspace: Workspace, loaded: LoadedScript): Promise<LentConfinement[]> {
  const found: LentConfinement[] = [];
  for (const server of Object.keys(loaded.script.servers)) {
    const lender = await lenderOf(workspace, loaded, server);
    const policy = lentSandbox(lender);
    if (lender && policy) found.push({ server, lender: displayName(lender.profile), policy });
  }
  return found;
}

export function describeConfinement({ server, lender, policy }: LentConfinement): string {
  const hosts = policy.allowHosts.filter(Boolean).join(', ') || 'no host';
  return `${server} runs in the sandbox of the saved server ${lender}, whose secrets it borrows. It may reach ${hosts}.`;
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
