// What importing a server would do, given those that are saved already.
import { realpath } from 'node:fs/promises';
import { joinCommandLine } from '../../../shared/command-line.ts';
import { type ConfigPreview, entryKey, hostName, type ImportState } from '../../../shared/configs.ts';
import { placeholderFor } from '../../../shared/entries.ts';
import { switchedOff } from '../../../shared/profile-edits.ts';
import { displayName, type EnvironmentPolicy, type Profile } from '../../../shared/profile.ts';
import type { SettingChange } from '../../../shared/undo.ts';
import { type Machine, parentVariables } from '../../environment/machine.ts';
import { withDefault } from '../../environment/references.ts';
import { secretsInVariable } from '../../environment/variable-rules.ts';
import { describeChanges } from '../../storage/profile-changes.ts';
import { liftSecrets } from '../../storage/profile-texts.ts';
import { ANY_REFERENCES } from './dialects.ts';
import { updatedCommands } from './headers-helper.ts';
import { fillReferences, namesReferredTo, openInputs } from './inputs.ts';
import { locate, readConfigFile } from './locations.ts';
import type { Config, ConfigServer } from './read-config.ts';
import { profileOf } from './settings.ts';
import { isUnfilled, partsOf } from './templates.ts';

export interface PlannedImport {
  key: string;
  server: ConfigServer;
  state: ImportState;
  /** Whether `profile` has the id of a saved server. If not, it may repeat another of the same import. */
  isSaved: boolean;
  /** What to save, with literal secrets still in it. */
  profile: Profile;
  /** The same for showing. */
  lifted: Profile;
  secrets: Map<string, string>;
  /** For a saved server: the secrets to store under the names that `profile` refers to, and what would change. */
  given?: Map<string, string>;
  changes?: SettingChange[];
  /** What the user had withheld from a saved server, and it would get again. */
  regained?: string[];
}

/** The literal secrets of the entry that a server was imported from, unless that has become another server. */
export async function secretsAtOrigin({ origin }: Profile, machine: Machine): Promise<Map<string, string>> {
  const source = origin?.file && { ...locate(origin.file, machine), host: origin.host };
  const { servers } = source ? await readConfigFile(source) : { servers: [] };
  const server = origin && servers.find((one) => entryKey(one) === entryKey(origin));
  const current = server && profileOf(server, machine);
  return current && current.origin?.digest === origin?.digest ? liftSecrets(current).added : new Map();
}

/** What the entry does not name is switched off, not deleted. */
function updatedEnvironment(saved: EnvironmentPolicy, fresh: EnvironmentPolicy): EnvironmentPolicy {
  // An empty base was right for the entry as it was. The variables that were let through to go with it stay.
  const wasLeast = saved.base === 'empty';
  const others = saved.variables
    .filter(({ name }) => !fresh.variables.some((variable) => variable.name === name))
    .map((variable) => (wasLeast && variable.value === `\${env:${variable.name}}` ? variable : switchedOff(variable)));
  const base = wasLeast ? fresh.base : saved.base;
  return { ...saved, base, files: fresh.files, variables: [...fresh.variables, ...others] };
}

function regainedBy(saved: EnvironmentPolicy, later: EnvironmentPolicy): string[] {
  const given = new Set(later.variables.flatMap(({ name, value }) => (value === null ? [] : name)));
  const wasGiven = new Map(saved.variables.map(({ name, value }) => [name, value !== null]));
  return [
    ...(saved.base === later.base ? [] : ['the safe defaults']),
    ...[...given].filter((name) => wasGiven.get(name) === false),
  ];
}

/** What the user added to the entry's client stays, such as the secret that Claude Code keeps elsewhere. */
function updatedOAuth({ oauth: saved }: Profile, { oauth: fresh }: Profile): Profile['oauth'] {
  if (!fresh || saved?.clientId !== fresh.clientId) return fresh ?? saved;
  return { ...saved, ...Object.fromEntries(Object.entries(fresh).filter(([, value]) => value !== undefined)) };
}

function updated(saved: Profile, fresh: Profile): Profile {
  const { origin, transport, command, workingDirectory, endpoint, transportMode, additionalHeaders } = fresh;
  return {
    ...saved,
    origin,
    transport,
    command,
    workingDirectory,
    endpoint,
    transportMode,
    additionalHeaders,
    arguments: fresh.arguments,
    oauth: updatedOAuth(saved, fresh),
    headerCommands: updatedCommands(saved, fresh),
    environment: updatedEnvironment(saved.environment, fresh.environment),
    requestTimeout: fresh.requestTimeout ?? saved.requestTimeout,
    startupTimeout: fresh.startupTimeout ?? saved.startupTimeout,
  };
}

/** Importing an entry again, over the server that has the secrets `held`. */
function planUpdate(
  saved: Profile,
  held: Map<string, string>,
  fresh: Profile,
  storesSecrets: boolean,
): Pick<PlannedImport, 'state' | 'profile' | 'given' | 'changes' | 'regained'> {
  // An entry whose secrets alone have changed leaves the user's edits as they are.
  const isSame = saved.origin?.digest === fresh.origin?.digest;
  const profile = isSame ? saved : updated(saved, fresh);
  const later = liftSecrets(profile);
  const inEntry = [...liftSecrets(fresh).added].filter(([name, value]) => !(held.has(name) && isUnfilled(value)));
  const given = isSame ? new Map(inEntry) : later.added;
  const isReplaced = (name: string): boolean => held.has(name) && given.has(name) && held.get(name) !== given.get(name);
  const isRestored = (name: string): boolean => {
    const value = given.get(name);
    return storesSecrets && !held.has(name) && value !== undefined && !isUnfilled(value);
  };
  const changes = describeChanges(saved, later.profile, isReplaced, isRestored);
  const regained = regainedBy(saved.environment, profile.environment);
  return { state: isSame && changes.length === 0 ? 'imported' : 'changed', profile, given, changes, regained };
}

/** The same for every path that leads to the entry's file. */
async function placeOf({ file, path }: { file?: string; path: string[] }): Promise<string> {
  return entryKey({ file: file && (await realpath(file).catch(() => file)), path });
}

/**
 * `secretsOf` gives a saved server's secrets, since two entries may differ in nothing else. With `storesSecrets`,
 * giving back one that the server has lost is a change.
 */
export async function planImport(
  servers: ConfigServer[],
  saved: Profile[],
  machine: Machine,
  secretsOf: (profile: Profile) => Promise<Map<string, string>>,
  { storesSecrets = false } = {},
): Promise<PlannedImport[]> {
  const plans: PlannedImport[] = [];
  const byPlace = new Map<string, Profile>();
  for (const one of saved) if (one.origin?.file) byPlace.set(await placeOf(one.origin), one);
  const pastedEarlier = new Set(saved.filter(({ origin }) => !origin?.file));
  const names = new Set(saved.map(displayName));
  const keys = new Set<string>();
  const alike = new Map<string | undefined, Profile[]>();
  const remember = (profile: Profile): void =>
    void alike.set(profile.origin?.digest, [...(alike.get(profile.origin?.digest) ?? []), profile]);
  saved.forEach(remember);
  const planned = new Map<Profile, Map<string, string>>();

  for (const server of servers) {
    const fresh = profileOf(server, machine);
    const { profile: lifted, added: secrets } = liftSecrets(fresh);
    let same = byPlace.get(await placeOf(server));
    for (const candidate of same ? [] : (alike.get(fresh.origin?.digest) ?? [])) {
      const known = planned.get(candidate) ?? (secrets.size > 0 ? await secretsOf(candidate) : secrets);
      if ([...secrets].every(([name, value]) => (known.get(name) ?? value) === value)) same ??= candidate;
    }
    // Pasted text has no file to be known by, so the only sign of a new token is that all else is the same.
    if (!server.file) same ??= alike.get(fresh.origin?.digest)?.find((one) => pastedEarlier.has(one));
    if (same) pastedEarlier.delete(same);
    // A README may give one name several times.
    const key = keys.has(entryKey(server)) ? `${entryKey(server)} ${keys.size}` : entryKey(server);
    keys.add(key);
    const common = { key, server, lifted, secrets };
    if (same) {
      plans.push(
        planned.has(same)
          ? { ...common, state: 'repeated', isSaved: false, profile: same }
          : {
              ...common,
              isSaved: true,
              ...planUpdate(same, secrets.size > 0 ? await secretsOf(same) : secrets, fresh, storesSecrets),
            },
      );
      continue;
    }
    for (let copy = server.host ? 1 : 2; names.has(displayName(fresh)); copy++)
      fresh.name = `${server.name} (${copy === 1 ? hostName(server.host) : copy})`;
    names.add(displayName(fresh));
    remember(fresh);
    planned.set(fresh, secrets);
    plans.push({ ...common, state: 'new', isSaved: false, profile: fresh });
  }
  return plans;
}

/** A command line or URL, with its secrets masked. */
export function describeLaunch(lifted: Profile): string {
  const { transport, endpoint, command, arguments: args } = fillReferences(lifted, 'secret', placeholderFor);
  return transport === 'http' ? endpoint : joinCommandLine([command, ...args]);
}

/** What the user should know before agreeing. Above all, what of theirs the server would be handed. */
function notesOn({ server, lifted, secrets, regained = [] }: PlannedImport, machine: Machine): string[] {
  const parent = parentVariables(machine);
  const variables = namesReferredTo(lifted, 'env').map(withDefault);
  const unset = (fallback: string | undefined): string[] =>
    variables.flatMap(([name, own]) => (own === fallback && !parent.has(name) ? name : []));
  const isSecret = (name: string): boolean => secretsInVariable(name, parent.get(name) ?? '', undefined).length > 0;
  const texts = [
    server.endpoint,
    ...server.arguments,
    ...[...server.variables, ...server.headers].flatMap(({ value, references }) => (references ? [] : (value ?? []))),
  ];
  const leftAsText = texts
    .flatMap((text) => partsOf(text, server.references))
    .flatMap((part) => (typeof part === 'string' ? partsOf(part, ANY_REFERENCES) : []))
    .flatMap((part) => (typeof part === 'string' ? [] : part.written));
  const notes: [string, string[]][] = [
    ['Secrets in the config', [...secrets].flatMap(([name, value]) => (isUnfilled(value) ? [] : name))],
    [`Stays as text, since ${hostName(server.host)} is not known to resolve it`, leftAsText],
    ['Is given again what you had withheld', regained],
    ['Is given your secrets', variables.map(([name]) => name).filter(isSecret)],
    [
      'Runs, once you allow it',
      fillReferences(lifted, 'secret', placeholderFor).headerCommands?.map(({ command }) => command) ?? [],
    ],
    ['Reads', [...namesReferredTo(lifted, 'file'), ...lifted.environment.files]],
    ['Needs variables that are not set', unset(undefined)],
    ['Goes without variables that are not set', unset('')],
    ['Not imported', server.oauth?.unread ?? []],
    ['Asks for', openInputs(lifted).map(({ id }) => id)],
  ];
  const lines = notes.filter(([, names]) => names.length > 0).map(([label, names]) => `${label}: ${names.join(', ')}`);
  return server.unreadable ? [server.unreadable, ...lines] : lines;
}

export function previewOf(config: Config, plans: PlannedImport[], machine: Machine): ConfigPreview {
  const own = new Set(config.servers);
  return {
    host: config.host,
    file: config.file,
    problems: config.problems,
    servers: plans
      .filter(({ server }) => own.has(server))
      .map((plan) => ({
        key: plan.key,
        name: plan.state === 'new' ? displayName(plan.profile) : plan.server.name,
        launch: describeLaunch(plan.lifted),
        state: plan.state,
        disabled: plan.server.disabled,
        notes: notesOn(plan, machine),
        changes: plan.changes ?? [],
      })),
  };
}
