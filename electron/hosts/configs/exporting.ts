// A profile as a host's config, with references where the secrets were.
import { isSocketAddress } from '../../../shared/command-line.ts';
import { type ConfigExport, type ConfigHost, hostName } from '../../../shared/configs.ts';
import { MASKED } from '../../../shared/entries.ts';
import { HOSTS, SAFE_DEFAULTS } from '../../../shared/hosts.ts';
import { displayName, type Profile } from '../../../shared/profile.ts';
import { inheritanceTest } from '../../environment/host-policies.ts';
import type { Machine } from '../../environment/machine.ts';
import { envFilesOf, expandHome } from '../../environment/paths.ts';
import { liftSecrets, mapProfileTexts } from '../../storage/profile-texts.ts';
import { DIALECTS } from './dialects.ts';
import { transportModeOf } from './entry.ts';
import { writeHelper } from './headers-helper.ts';
import { HostReferences } from './host-references.ts';
import { describeLaunch } from './importing.ts';
import { userConfigs } from './locations.ts';
import { writeOAuth } from './oauth-entry.ts';
import type { Syntax } from './tree.ts';

type Fields = Record<string, unknown>;

const EXPRESSED =
  /^(id|name|transport|demo|origin|command|arguments|workingDirectory|environment|endpoint|transportMode|additionalHeaders|headerCommands|oauth)$/;
const MODES = { autoDetect: 'detection of the transport', streamableHttp: 'Streamable HTTP alone', sse: 'SSE alone' };
const USUAL_VARIABLES = new Set([...SAFE_DEFAULTS.names.posix, ...SAFE_DEFAULTS.names.windows]);

const listOrNothing = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);
const mapOrNothing = (pairs: [string, unknown][]): Fields | undefined =>
  listOrNothing(pairs) && Object.fromEntries(pairs);

function variablesOf(profile: Profile, id: ConfigHost, to: HostReferences, machine: Machine): Fields {
  const { environment } = profile;
  const { has, fields, references } = DIALECTS[id];
  const rule = HOSTS[id];
  const passes = inheritanceTest(rule.inherits, machine);
  const byName = id === 'codex' ? 'env_vars' : id === 'goose' ? 'env_keys' : undefined;
  const pairs: [string, string | null][] = [];
  const names: string[] = [];
  for (const { name, value, keptValue } of new Map(environment.variables.map((one) => [one.name, one])).values()) {
    // A least environment names even what every host passes by itself.
    const inherited =
      USUAL_VARIABLES.has(name) || (!byName && references.length === 0 && passes(name, '') === 'passed');
    if (name === '' || (environment.base === 'empty' && value === `\${env:${name}}` && inherited)) continue;
    // Leaving out a value that was switched off is enough, unless the host would pass its own.
    if (keptValue !== undefined && !USUAL_VARIABLES.has(name) && passes(name, '') !== 'passed') continue;
    if (value === null && !has?.includes('null')) to.losses.add(`${rule.name} cannot withhold ${name}.`);
    else if (rule.refuses?.includes(name.toUpperCase())) to.losses.add(`${rule.name} refuses to set ${name}.`);
    else if (byName && to.variableFor(value ?? '', name)) names.push(name);
    else pairs.push([name, value && to.text(value)]);
  }
  if (rule.appendsPath && pairs.some(([name]) => name === 'PATH')) to.losses.add(rule.caveat ?? '');
  const files = envFilesOf(profile).map((file) => expandHome(file, machine));
  const envFile = has?.includes('envFile') ? files.shift() : undefined;
  if (files.length > 0) to.losses.add(`${rule.name} cannot read variables from ${files.join(', ')}.`);
  if (environment.base === 'inherit' && rule.inherits.kind !== 'filter')
    to.losses.add(`${rule.name} does not pass your whole environment, as this server's base does.`);
  if (environment.base === 'empty')
    to.losses.add(`${rule.name} also passes variables by its own rule, so the server gets more than these.`);
  return {
    [fields?.env ?? 'env']: mapOrNothing(pairs),
    ...(byName && { [byName]: listOrNothing(names) }),
    envFile: envFile && to.text(envFile),
  };
}

function stdioFields(profile: Profile, id: ConfigHost, to: HostReferences, machine: Machine): Fields {
  const { types, fields, has } = DIALECTS[id];
  const [command, ...args] = [expandHome(profile.command, machine), ...profile.arguments].map((word) => to.text(word));
  const folder = expandHome(profile.workingDirectory ?? '', machine) || undefined;
  if (folder && !has?.includes('cwd')) to.losses.add(`${hostName(id)} cannot set the working directory, ${folder}.`);
  return {
    type: types?.stdio,
    ...(id === 'opencode' ? { command: [command, ...args] } : { [fields?.command ?? 'command']: command, args }),
    cwd: folder && has?.includes('cwd') ? to.text(folder) : undefined,
    ...variablesOf(profile, id, to, machine),
  };
}

function httpFields(profile: Profile, id: ConfigHost, to: HostReferences): Fields {
  const { types, fields } = DIALECTS[id];
  const mode = transportModeOf(profile.transportMode) ?? 'autoDetect';
  const type = types?.[mode] ?? types?.autoDetect ?? (id === 'gemini' ? undefined : types?.streamableHttp);
  if (mode === 'sse' && (id === 'codex' || id === 'goose')) to.losses.add(`${hostName(id)} does not support SSE.`);
  else if (transportModeOf(type) !== mode) to.losses.add(`${hostName(id)} has no setting for ${MODES[mode]}.`);
  if (id === 'claude-desktop')
    to.losses.add('Claude Desktop is not known to read remote servers from this file. Add the URL in its settings.');
  if (isSocketAddress(profile.endpoint))
    to.losses.add(`${hostName(id)} is not known to read this form of a socket's address.`);
  const headers: [string, string][] = [];
  const named: [string, string][] = [];
  let token: string | undefined;
  for (const { name, value } of profile.additionalHeaders.filter((header) => header.name !== '')) {
    const bearer = /^authorization$/i.test(name) && value.startsWith('Bearer ');
    const variable = id === 'codex' && to.variableFor(bearer ? value.slice('Bearer '.length) : value);
    if (variable && bearer) token = variable;
    else if (variable) named.push([name, variable]);
    else headers.push([name, to.text(value, id === 'goose' ? ['${X}', '$X'] : undefined)]);
  }
  const keys = id === 'goose' ? headers.flatMap(([, value]) => value.match(/(?<=\$\{)\w+(?=\})/g) ?? []) : [];
  return {
    type,
    [fields?.url ?? 'url']: to.text(profile.endpoint.trim()),
    bearer_token_env_var: token,
    [fields?.headers ?? 'headers']: mapOrNothing(headers),
    env_http_headers: mapOrNothing(named),
    env_keys: listOrNothing([...new Set(keys)]),
    ...writeHelper(profile, id, to),
    ...writeOAuth(profile.oauth, id, to),
  };
}

function otherOptions(profile: Profile, id: ConfigHost, to: HostReferences): Fields {
  const fields: Fields = {};
  const lost: string[] = [];
  for (const [option, value] of Object.entries(profile)) {
    if (EXPRESSED.test(option) || value === undefined || value === '') continue;
    const [key, unit] = (option === 'requestTimeout' || option === 'startupTimeout' ? DIALECTS[id][option] : []) ?? [];
    if (key && unit && Number.isInteger(Number(value) / unit) && Number(value) > 0) fields[key] = Number(value) / unit;
    else lost.push(option);
  }
  if (lost.length > 0) to.losses.add(`These options are left out: ${lost.join(', ')}.`);
  return fields;
}

async function serialize(document: Fields, syntax: Syntax): Promise<string> {
  if (syntax === 'toml') return (await import('./toml-tree.ts')).toToml(document);
  if (syntax === 'yaml') return (await import('./yaml-tree.ts')).toYaml(document);
  return `${JSON.stringify(document, null, 2)}\n`;
}

/** `mask` finds the known secrets that stand where no rule expects one. They become references too. */
export async function exportProfile(
  typed: Profile,
  id: ConfigHost,
  machine: Machine,
  mask = (text: string): string => text,
): Promise<ConfigExport> {
  const profile = mapProfileTexts(liftSecrets(typed).profile, ({ text }) =>
    text.replace(/\$\{[^{}]*\}|(?:(?!\$\{)[^])+/g, (part) =>
      part.startsWith('${') ? part : mask(part).replace(MASKED, '$${secret:$1}'),
    ),
  );
  const name =
    profile.name ||
    (profile.transport === 'http' && URL.parse(describeLaunch(profile))?.hostname) ||
    displayName(profile);
  const partlySecret = profile.environment.variables
    .filter(({ name: own, value }) => value?.includes(`\${secret:${own}}`) && value !== `\${secret:${own}}`)
    .map((variable) => variable.name);
  const to = new HostReferences(id, name, profile.origin?.inputs, partlySecret);
  const entry = {
    ...(id === 'goose' && { name, enabled: true }),
    ...(profile.transport === 'http' ? httpFields(profile, id, to) : stdioFields(profile, id, to, machine)),
    ...otherOptions(profile, id, to),
  };
  const inputs = Array.from(to.inputs.values(), ({ secret, ...input }) => ({
    type: input.options ? 'pickString' : 'promptString',
    ...input,
    ...(secret && { password: true, default: undefined }),
  }));
  // These two refuse other characters in a server's name.
  const key = id === 'codex' || id === 'claude-code' ? name.replace(/[^\w-]+/g, '-') : name;
  if (key !== name) to.losses.add(`The name became ${key}, to suit ${hostName(id)}.`);
  return {
    text: await serialize({ inputs: listOrNothing(inputs), [DIALECTS[id].key]: { [key]: entry } }, DIALECTS[id].syntax),
    file: userConfigs(machine).find(({ host }) => host === id)?.file ?? '',
    needs: [...to.needs],
    losses: [...to.losses],
  };
}
