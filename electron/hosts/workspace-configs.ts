// Import and export for the window's saved servers.
import type { ConfigExport, ConfigPreview } from '../../shared/configs.ts';
import { Failure } from '../../shared/failure.ts';
import type { Input } from '../../shared/ipc.ts';
import type { Profile } from '../../shared/profile.ts';
import type { ImportSource } from '../../shared/requests/hosts.ts';
import { Auditor } from '../audit/auditor.ts';
import { leastProfile } from '../audit/least-profile.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { escapeReferences } from '../environment/references.ts';
import { withServersLocked } from '../storage/profile-store.ts';
import { planAddition } from './adding.ts';
import type { PlannedChange } from './config-change.ts';
import { exportProfile } from './configs/exporting.ts';
import { type PlannedImport, planImport, previewOf, secretsAtOrigin } from './configs/importing.ts';
import { fillReferences, namesReferredTo, openInputs } from './configs/inputs.ts';
import { findConfigs, locate, readConfigFile } from './configs/locations.ts';
import { type Config, readConfig } from './configs/read-config.ts';

async function plan(
  workspace: Workspace,
  { file, text }: ImportSource,
): Promise<{ configs: Config[]; plans: PlannedImport[] }> {
  const machine = await workspace.parent;
  const named = text === undefined ? file && readConfigFile(locate(file, machine)) : readConfig(text);
  const configs = named ? [await named] : await findConfigs(machine);
  const secretsOf = async (profile: Profile): Promise<Map<string, string>> => {
    const names = namesReferredTo(profile, 'secret');
    const stored = names.flatMap((name) => {
      const value = workspace.services.secrets.get(profile.id, name);
      return value === undefined ? [] : [[name, value] as const];
    });
    const hasAll = stored.length > 0 && stored.length === names.length;
    return new Map([...(hasAll ? [] : await secretsAtOrigin(profile, machine)), ...stored]);
  };
  const saved = workspace.state.servers.map(({ profile }) => profile);
  return {
    configs,
    plans: await planImport(
      configs.flatMap(({ servers }) => servers),
      saved,
      machine,
      secretsOf,
      { storesSecrets: true },
    ),
  };
}

export async function previewImport(workspace: Workspace, source: ImportSource): Promise<ConfigPreview[]> {
  const [{ configs, plans }, machine] = await Promise.all([plan(workspace, source), workspace.parent]);
  return configs.map((config) => previewOf(config, plans, machine));
}

/** Gives the ids of the saved servers. One that was imported before keeps its edits, and gets its secrets again. */
async function saveChosen(workspace: Workspace, source: ImportSource, keys: string[]): Promise<string[]> {
  const wanted = new Set(keys);
  const chosen = (await plan(workspace, source)).plans.filter(({ key }) => wanted.has(key));
  if (chosen.length < wanted.size) throw new Failure('state', 'The config has changed since it was shown.');
  const ids = new Set<string>();
  for (const { profile, given, isSaved } of chosen) {
    if (!isSaved) ids.add((await workspace.add(profile)).profile.id);
    else {
      await workspace.save(profile, given);
      ids.add(profile.id);
    }
  }
  return [...ids];
}

export function importServers(workspace: Workspace, source: ImportSource, keys: string[]): Promise<string[]> {
  return withServersLocked(workspace.services.dataFolder, () => saveChosen(workspace, source, keys));
}

/** Secret answers go to the secret store, and the others into the profile. */
export async function answerInputs(
  workspace: Workspace,
  serverId: string,
  answers: Map<string, string>,
): Promise<void> {
  const { profile } = await workspace.server(serverId);
  const hidden = new Set(openInputs(profile).flatMap(({ id, secret }) => (secret ? [id] : [])));
  const answered = fillReferences(profile, 'input', (id) => {
    const value = answers.get(id);
    return value && hidden.has(id) ? `\${secret:${id}}` : value && escapeReferences(value);
  });
  await workspace.save(answered, new Map([...answers].filter(([id, value]) => value && hidden.has(id))));
}

export async function exportServer(
  workspace: Workspace,
  { serverId, host, least }: Input<'exportServer'>,
): Promise<ConfigExport> {
  const server = await workspace.server(serverId);
  if (server.profile.demo && server.profile.transport === 'http')
    throw new Failure('state', 'The demo over HTTP has a new address each time, so no config can name it.');
  const plan = await server.plan(server.profile);
  server.masker.learn(plan.secrets);
  const needed = (await new Auditor(workspace).currentReport(server))?.leastEnvironment;
  const profile = needed && least ? leastProfile(server.profile, plan, needed) : server.profile;
  const exported = await exportProfile(
    workspace.services.demo.fillIn(profile),
    host,
    await workspace.parent,
    server.masker.mask,
  );
  return { ...exported, hasLeast: Boolean(needed) };
}

export async function additionOf(workspace: Workspace, wanted: Input<'previewAddition'>): Promise<PlannedChange> {
  const exported = await exportServer(workspace, wanted);
  return planAddition({ ...exported, file: wanted.file ?? exported.file }, wanted.host, await workspace.parent);
}

export async function addToConfig(workspace: Workspace, { token, ...wanted }: Input<'addToConfig'>): Promise<void> {
  const change = await additionOf(workspace, wanted);
  if (change.shown.token !== token)
    throw new Failure('state', 'The config or the server has changed since it was shown.');
  await change.apply();
  workspace.services.announce('configsChanged');
}
