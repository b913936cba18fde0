// From a script's server to a profile that can be launched here, and to words that say what it would start.
import { joinCommandLine } from '../../shared/command-line.ts';
import { namedValues, textOf } from '../../shared/json-values.ts';
import type { EnvironmentBase, Profile, ProfileSettings } from '../../shared/profile.ts';
import type { Section } from '../../shared/reports.ts';
import type { Script } from '../../shared/scripts.ts';
import { fromFolder } from '../environment/paths.ts';
import { secretsInArguments } from '../secrets/argument-secrets.ts';
import type { Masker } from '../secrets/masker.ts';
import type { NamedSecret } from '../secrets/secret-rules.ts';
import { newProfile } from '../storage/profile-store.ts';
import { mapProfileTexts, maskedProfile, referencesIn, secretsOfProfile } from '../storage/profile-texts.ts';
import { referencesOf } from './references.ts';

/** Relative paths start from the script's folder, so that it works from any checkout. */
export function profileOfServer(name: string, settings: ProfileSettings, folder: string): Profile {
  const profile = newProfile({ ...settings, name });
  const inFolder = (path: string): string => fromFolder(folder, path);
  for (const field of ['caFile', 'clientCertificateFile', 'clientKeyFile', 'replays'] as const)
    profile[field] &&= inFolder(profile[field]);
  return {
    ...profile,
    workingDirectory: inFolder(profile.workingDirectory || '.'),
    roots: profile.roots?.map(inFolder),
    sandbox: profile.sandbox && { ...profile.sandbox, mounts: profile.sandbox.mounts.map(inFolder) },
    environment: { ...profile.environment, files: profile.environment.files.map(inFolder) },
  };
}

/** Every `${env:…}`, `${secret:…}` and `${file:…}` of a script, with the server that gets its value. */
function outsideReferences({ servers, steps }: Script): [reference: string, server: string][] {
  const found = steps.flatMap((step) =>
    referencesOf(step).map(({ source, body }): [string, string] => [`\${${source}:${body}}`, step.server]),
  );
  for (const [server, settings] of Object.entries(servers)) {
    mapProfileTexts(newProfile(settings), ({ text }) => {
      for (const { source, name } of referencesIn(text)) found.push([`\${${source}:${name}}`, server]);
      return text;
    });
  }
  const outside = found.filter(([reference]) => !reference.startsWith('${step:'));
  return [...new Map(outside.map((pair) => [JSON.stringify(pair), pair])).values()];
}

function describeBase(base: EnvironmentBase): string {
  if (base === 'defaults' || base === 'empty') return base;
  return base === 'inherit'
    ? 'inherit: all your variables, secrets included'
    : `that of ${base}, which may include your secrets`;
}

function describeServer(profile: Profile): string[][] {
  const { id: _id, name: _name, transport, demo, command, arguments: args, endpoint, ...rest } = profile;
  const { workingDirectory = '', environment, additionalHeaders, headerCommands = [], ...options } = rest;
  const processRows = [
    ['Starts', demo ? "Porthole's built-in server" : joinCommandLine([command, ...args])],
    ['In the folder', workingDirectory],
    ['Environment', describeBase(environment.base)],
    ...environment.files.map((file) => ['Reads variables from', file]),
    ...environment.variables.map(({ name, value }) =>
      value === null ? ['Unsets', name] : ['Sets', `${name}=${value}`],
    ),
    ...(environment.corrections ?? []).map(({ name, secret }) => [secret ? 'Masks' : 'Does not mask', name]),
  ];
  const httpRows = [
    ['Connects to', demo ? "Porthole's built-in server, on loopback" : endpoint],
    ...additionalHeaders.map(({ name, value }) => ['Sends the header', `${name}: ${value}`]),
    ...headerCommands.map((header) => [`Runs, for ${header.name || 'headers'}`, header.command]),
    ...(headerCommands.length > 0 ? [['In the folder', workingDirectory]] : []),
  ];
  return [
    ...(transport === 'stdio' ? processRows : httpRows),
    ...Object.entries(options).flatMap(([option, value]) =>
      value === undefined ? [] : [[option, JSON.stringify(value)]],
    ),
  ];
}

/** Unmasked without `masker`. It starts nothing and reads nothing. */
export function describeLaunches(script: Script, folder: string, masker?: Masker): Section[] {
  const shown = (profile: Profile): Profile => (masker ? maskedProfile(profile, masker) : profile);
  const references = outsideReferences(script);
  const servers = Object.entries(script.servers).map(([name, settings]) => ({
    title: name,
    rows: [
      ...describeServer(shown(profileOfServer(name, settings, folder))),
      ...references.flatMap(([reference, server]) => (server === name ? [['Is given your', reference]] : [])),
    ],
  }));
  if (!script.model) return servers;
  const { name, url, key } = script.model;
  const rows = [
    ['Sends prompts, tools and results to', url],
    ['Asks for', name],
    ['Is given your', key ?? 'key for that address, if the Chat page has one'],
  ];
  return [...servers, { title: 'The model', rows: rows.map((row) => row.map((text) => masker?.mask(text) ?? text)) }];
}

/** As opposed to a reference or a placeholder, which stands where a secret belongs. */
export function isTypedOut({ value }: NamedSecret): boolean {
  return !/\$\{(step|env|secret):|\[masked:/.test(value);
}

/** The texts in `json`, at any depth, that are under one of `names`. */
export function valuesNamed(json: string, names: string[] = []): NamedSecret[] {
  return (names.length > 0 ? namedValues(json) : []).flatMap(({ name, node }) => {
    const value = names.includes(name) && textOf(node);
    return value ? { name, value, role: 'quiet' } : [];
  });
}

/** The secrets that somebody typed into the file, where a reference belongs. */
export function secretsTypedIn({ servers, steps }: Script, passwordFields?: string[]): NamedSecret[] {
  return [
    ...Object.values(servers).flatMap((settings) => secretsOfProfile(newProfile(settings))),
    ...steps.flatMap(({ subject, arguments: json, meta = '{}', answers }) => [
      ...[JSON.stringify(subject), json, meta, ...answers].flatMap(secretsInArguments),
      ...valuesNamed(json, passwordFields),
    ]),
  ].filter(isTypedOut);
}
