// The server that `--server` names, where a host's config has a say in it.
import { basename } from 'node:path';
import { CONFIG_HOSTS, describeProblem, hostName } from '../../shared/configs.ts';
import { Failure } from '../../shared/failure.ts';
import type { ConfigInput } from '../../shared/origin.ts';
import { displayName, type Profile } from '../../shared/profile.ts';
import type { Machine } from '../environment/machine.ts';
import { escapeReferences } from '../environment/references.ts';
import { fillReferences, namesReferredTo, openInputs } from '../hosts/configs/inputs.ts';
import type { Config, ConfigServer } from '../hosts/configs/read-config.ts';
import { dataFolder } from '../storage/data-folder.ts';
import { ProfileStore } from '../storage/profile-store.ts';
import type { Invocation } from './arguments.ts';
import { usageError } from './grammar/command.ts';
import { splitPair } from './grammar/settings.ts';
import type { Terminal } from './terminal.ts';

/** `named` is whose config it is, where its path does not tell. */
export async function namedConfig(file: string, named: string | undefined, machine: Machine): Promise<Config> {
  const { locate, readConfigFile } = await import('../hosts/configs/locations.ts');
  const id = CONFIG_HOSTS.find((known) => known === named);
  if (named !== undefined && !id) throw usageError(`The host of a config is one of ${CONFIG_HOSTS.join(', ')}.`);
  return readConfigFile({ ...locate(file, machine), ...(id && { host: id }) });
}

/** The entry that `--server` names, in `--config` or else in any host on this machine. */
export async function namedEntry(
  { server: name, config: file, host: id }: Invocation['flags'],
  machine: Machine,
): Promise<ConfigServer> {
  if (name === undefined)
    throw usageError('Name a server: --server NAME, with --config FILE if several hosts have it.');
  const { findConfigs } = await import('../hosts/configs/locations.ts');
  const configs = file === undefined ? await findConfigs(machine) : [await namedConfig(file, id, machine)];
  const servers = configs.flatMap((config) => config.servers);
  const named = servers.filter((server) => server.name === name && (id ?? server.host) === server.host);
  // As in Claude Code, the entry for the current folder comes before the user's.
  const local = named.filter(({ path }) => path[0] === 'projects' && path[1] === machine.cwd);
  const general = named.filter(({ path }) => path[0] !== 'projects');
  const [match, another] = [local, general, named].find((group) => group.length > 0) ?? [];
  if (match && !another) return match;
  if (match) {
    throw new Failure('input', `Several entries are named "${name}".`, {
      evidence: named.map((one) => `${hostName(one.host)}: ${one.file}, line ${one.line}`).join('\n'),
      hint: "Choose with --config FILE or --host HOST, or run this in the entry's project folder.",
    });
  }
  for (const config of configs) {
    const problem = config.problems.find(({ server }) => server === name || (file !== undefined && !server));
    if (problem) throw new Failure('input', `${config.file}: ${describeProblem(problem)}`);
  }
  throw new Failure('input', `${file ?? "No host's config"} has ${file ? 'no' : 'a'} server named "${name}".`, {
    hint: servers.length > 0 ? `There are: ${[...new Set(servers.map((one) => one.name))].join(', ')}.` : undefined,
  });
}

export async function askFor({ id, description, secret, options, default: usual }: ConfigInput): Promise<string> {
  const { prompting } = await import('./prompts.ts');
  const choices = options ? ` (${options.join(', ')})` : '';
  const question = `${description ?? id}${choices}${usual && !secret ? ` [${usual}]` : ''}: `;
  return (await prompting((ask) => ask(question, secret))) || (usual ?? '');
}

/** Takes each answer from `--input`, or else from the user. Without a terminal to ask in, a default will do. */
export async function answersTo(
  inputs: ConfigInput[],
  flags: Invocation['flags'],
  machine: Machine,
  terminal: Terminal | undefined,
): Promise<Map<string, string>> {
  const given = (flags.input ?? []).map((pair) => splitPair(pair, '=', '--input takes ID=VALUE.'));
  const stranger = given.find(({ name }) => !inputs.some(({ id }) => id === name));
  if (stranger) throw usageError(`This server has no \${input:${stranger.name}}.`);
  const folders = new Map([
    ['workspaceFolder', machine.cwd],
    ['workspaceFolderBasename', basename(machine.cwd)],
  ]);
  const answers = new Map<string, string>();
  for (const input of inputs) {
    const { id, secret, description } = input;
    let value =
      given.findLast(({ name }) => name === id)?.value ?? (terminal || flags.config ? folders.get(id) : undefined);
    if (value === undefined && !terminal) continue;
    if (secret && !terminal && !value?.startsWith('${'))
      throw usageError(`\${input:${id}} is a secret. Leave it out, and the window will ask for it.`);
    value ??= process.stdin.isTTY ? await askFor(input) : input.default;
    if (value === undefined) {
      throw new Failure('input', `\${input:${id}} needs a value${description ? `: ${description}` : ''}.`, {
        hint: `Give it with --input ${id}=VALUE.`,
      });
    }
    if (secret && !value.startsWith('${')) terminal?.secrets.learn([{ name: id, value }]);
    answers.set(id, value);
  }
  return answers;
}

/** The keyring opens only for the app, so an imported server's secrets are read from its config again. */
async function savedServer(name: string, machine: Machine): Promise<Profile | undefined> {
  const saved = new ProfileStore(dataFolder(machine), () => {}).readAll();
  const [profile, another] = saved.filter((one) => displayName(one) === name || one.id === name);
  if (another || !profile) return undefined;
  if (!profile.origin?.file || namesReferredTo(profile, 'secret').length === 0) return profile;
  const secrets = await (await import('../hosts/configs/importing.ts')).secretsAtOrigin(profile, machine);
  return fillReferences(
    profile,
    'secret',
    (secret) => secrets.get(secret) && escapeReferences(secrets.get(secret) ?? ''),
  );
}

export async function configuredServer(
  { flags, command }: Invocation,
  machine: Machine,
  terminal?: Terminal,
): Promise<Profile | undefined> {
  const profile =
    flags.config === undefined
      ? await savedServer(flags.server ?? '', machine)
      : (await import('../hosts/configs/settings.ts')).profileOf(await namedEntry(flags, machine), machine);
  if (!profile || command?.usage.startsWith('export ')) return profile;
  const answers = await answersTo(openInputs(profile), flags, machine, terminal);
  return fillReferences(profile, 'input', (id) => answers.get(id));
}
