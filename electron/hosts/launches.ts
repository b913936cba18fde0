// A configured server's launch in its host, tapped or modelled, and in the user's terminal.
import { resolve } from 'node:path';
import { type ConfigHost, hostName } from '../../shared/configs.ts';
import { MASKED } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import { HOSTS } from '../../shared/hosts.ts';
import type { EnvironmentBase, Profile } from '../../shared/profile.ts';
import { isUtf16, readBytes } from '../base/user-text.ts';
import { makeDecoy } from '../secrets/decoy.ts';
import type { Masker } from '../secrets/masker.ts';
import { launchable, type LaunchPlan, planLaunch } from '../connections/launch-plan.ts';
import { childEnvironment } from '../environment/child-environment.ts';
import { inheritanceTest, whyUnverified } from '../environment/host-policies.ts';
import { type Machine, parentVariables, VariableMap } from '../environment/machine.ts';
import { envFilesOf } from '../environment/paths.ts';
import { withDefault } from '../environment/references.ts';
import { replaceFindings } from '../secrets/secret-rules.ts';
import { secretsInVariable } from '../environment/variable-rules.ts';
import { DIALECTS } from './configs/dialects.ts';
import { fillReferences, namesReferredTo } from './configs/inputs.ts';
import { savedAsUtf16 } from './configs/locations.ts';
import type { ConfigServer } from './configs/read-config.ts';
import { profileOf } from './configs/settings.ts';
import { isUnfilled, partsOf } from './configs/templates.ts';
import { launchIn, tapCaptures, type TappedLaunch } from '../tap/tap-files.ts';
import type { StdioLaunch } from '../tap/tap-stdio.ts';
import { entryId } from './tapping.ts';

export interface LaunchSetup {
  server: ConfigServer;
  /** The terminal's. */
  machine: Machine;
  masker: Masker;
  tapped: TappedLaunch | undefined;
  answers: Map<string, string>;
  /** The terminal's folder. */
  folder: string | undefined;
  realSecrets: boolean;
}

export interface Launches {
  host: StdioLaunch;
  terminal: StdioLaunch;
  notes: string[];
  /** The variables that were given decoys. */
  decoys: string[];
  /** Files that Porthole reads and the host may not, which no launch here can show. */
  unreadable: string[];
}

const MOST_SEARCHED = 500;

export async function lastTappedLaunch(server: ConfigServer, dataFolder: string): Promise<TappedLaunch | undefined> {
  const id = entryId(server);
  for (const capture of tapCaptures(dataFolder).slice(0, MOST_SEARCHED)) {
    const launch = await launchIn(capture).catch(() => undefined);
    // A tap that was put in by hand has no id.
    const byHand = server.tapped && !launch?.entry && launch?.command === server.command;
    if (launch?.entry === id || (byHand && launch.arguments.join() === server.arguments.join())) return launch;
  }
  return undefined;
}

/** A variable that is not set does not stop a host, as it does Porthole. */
function asHostResolves({ server, answers }: LaunchSetup, machine: Machine, unset: Set<string>): Profile {
  const parent = parentVariables(machine);
  const variables = server.variables.filter(
    ({ name, references }) => !references || parent.has(name) || !unset.add(name),
  );
  const profile = profileOf({ ...server, variables }, machine, {
    verbatim: true,
    instead({ source, name, fallback, written }) {
      if (source !== 'env' || fallback !== undefined || parent.has(name)) return undefined;
      unset.add(name);
      return server.host && DIALECTS[server.host].unset === 'as written' ? written : '';
    },
  });
  return fillReferences(profile, 'input', (id) => answers.get(id));
}

function planUnder(profile: Profile, base: EnvironmentBase, machine: Machine, masker: Masker): LaunchPlan {
  const plan = planLaunch({ ...profile, environment: { ...profile.environment, base } }, machine, () => undefined);
  masker.learn(plan.secrets.filter(({ value }) => !isUnfilled(value)));
  return plan;
}

function launchOf(plan: LaunchPlan, usualFolder: string): StdioLaunch {
  const { target } = launchable(plan);
  if (!('stdio' in target)) throw new Failure('input', 'A remote server has no launch to compare.');
  const { command, arguments: args, workingDirectory } = target.stdio;
  const variables = childEnvironment(target.stdio, plan.machine).toRecord();
  return { command, arguments: args, cwd: resolve(usualFolder, workingDirectory ?? ''), variables };
}

/** What is not known of the host is taken to be as in the terminal, so that a guess is never found to be the cause. */
function modelled(setup: LaunchSetup, terminal: StdioLaunch, notes: string[]): StdioLaunch {
  const { server, machine, masker } = setup;
  if (!server.host || whyUnverified(HOSTS[server.host], machine)) {
    const who = server.host ? hostName(server.host) : "this config's host";
    throw new Failure('state', `What ${who} passes to a server is not known, and no tap has recorded it yet.`, {
      hint: 'Tap the server (porthole add-tap), start it once in the host, and ask again.',
    });
  }
  const unset = new Set<string>();
  const profile = asHostResolves(setup, machine, unset);
  notes.push(
    `This is ${hostName(server.host)}'s rule applied to your terminal's variables. A tap shows the real launch.`,
  );
  if (!profile.workingDirectory) notes.push(`The config names no folder. ${folderRule(server.host)}`);
  if (unset.size > 0) notes.push(`The config refers to variables that are not set: ${[...unset].join(', ')}.`);
  const cwd = profile.workingDirectory ? machine.cwd : terminal.cwd;
  const launch = launchOf(planUnder(profile, server.host, { ...machine, cwd }, masker), cwd);
  const reach = inheritanceTest(HOSTS[server.host].inherits, machine);
  const unverified = [...parentVariables(machine)].filter(([name, value]) => reach(name, value) === 'unverified');
  if (unverified.length > 0)
    notes.push(`Taken to be passed, which only some versions do: ${unverified.map(([name]) => name).join(', ')}.`);
  return { ...launch, variables: { ...Object.fromEntries(unverified), ...launch.variables } };
}

function folderRule(host: ConfigHost): string {
  const assumed = "That is taken to be your terminal's.";
  if (host === 'gemini') return `Gemini CLI starts a server in the folder in which it runs itself. ${assumed}`;
  if (host === 'vscode') return `VS Code uses the open workspace's folder, or else your home folder. ${assumed}`;
  return `Only a tap can show in which one ${hostName(host)} starts it. ${assumed}`;
}

/** The config may have been changed since the tap, so what it now spells out counts over what was recorded. */
function replayed(setup: LaunchSetup, tapped: TappedLaunch, notes: string[]): StdioLaunch {
  const { server, machine, masker } = setup;
  const unknown = new Map<string, string>();
  const unmask = (text: string): string =>
    text.replace(MASKED, (_, name: string) => {
      if (masker.reveal(name) === undefined && !unknown.has(name)) unknown.set(name, makeDecoy('Zz0'.repeat(10)));
      return masker.reveal(name) ?? unknown.get(name) ?? '';
    });
  const recorded = Object.fromEntries(Object.entries(tapped.environment).map(([name, value]) => [name, unmask(value)]));
  const variables = VariableMap.from(recorded, machine.platform);
  const inHost = { ...machine, variables: recorded, cwd: unmask(tapped.cwd) };
  const now = planUnder(asHostResolves(setup, inHost, new Set()), 'empty', inHost, masker).profile;
  const isPlain = (text: string, forms = server.references): boolean => partsOf(text, forms).length === 1;
  const rule = server.host && HOSTS[server.host];
  for (const { name, value, references } of server.variables) {
    const resolved = now.environment.variables.find((one) => one.name === name)?.value;
    const overruled = rule?.refuses?.includes(name) || (name === 'PATH' && rule?.appendsPath);
    if (value === null) variables.delete(name);
    else if (!overruled && typeof resolved === 'string' && (isPlain(value, references) || !variables.has(name)))
      variables.set(name, resolved);
  }
  const [written, seen] = [[server.command, ...server.arguments], [tapped.command, ...tapped.arguments].map(unmask)];
  const [command = '', ...args] = [now.command, ...now.arguments].map((word, at) =>
    isPlain(written[at] ?? '') || seen.length !== written.length ? word : (seen[at] ?? word),
  );
  masker.learn(Array.from(unknown, ([name, value]) => ({ name, value, role: 'decoy' as const })));
  if (JSON.stringify(tapped).includes('[masked:'))
    notes.push("A tap keeps no secret, so the host's are taken to equal those of the config and your terminal.");
  if (unknown.size > 0)
    notes.push(`Decoys stand in for secrets that only the host has: ${[...unknown.keys()].join(', ')}.`);
  const cwd = (server.workingDirectory && isPlain(server.workingDirectory) && now.workingDirectory) || inHost.cwd;
  return { command, arguments: args, cwd: resolve(inHost.cwd, cwd), variables: variables.toRecord() };
}

/** Secrets that the config does not ask for get the same decoy on both sides. */
function withDecoys(
  launches: StdioLaunch[],
  isChosen: (name: string, value: string) => boolean,
  masker: Masker,
): string[] {
  const decoys = new Map<string, string>();
  const names = new Set<string>();
  for (const { variables } of launches) {
    for (const [name, value = ''] of Object.entries(variables)) {
      const findings = isChosen(name, value) || isUnfilled(value) ? [] : secretsInVariable(name, value, undefined);
      variables[name] = replaceFindings(value, findings, (secret) => {
        if (masker.nameOf(secret)?.startsWith('decoy.')) return secret;
        const decoy = decoys.get(secret) ?? makeDecoy(secret);
        decoys.set(secret, decoy);
        names.add(name);
        masker.learn([{ name, value: decoy, role: 'decoy' }]);
        return decoy;
      });
    }
  }
  return [...names].toSorted();
}

function unreadableFiles({ server, machine }: LaunchSetup, { profile }: LaunchPlan): string[] {
  const envFiles = envFilesOf(profile).filter((file) => isUtf16(readBytes(resolve(machine.cwd, file))));
  return [server.unreadable ?? [], envFiles.map((file) => savedAsUtf16(file, server.host))].flat();
}

export function launchesOf(setup: LaunchSetup): Launches {
  const { machine, masker, tapped, folder } = setup;
  const profile = asHostResolves(setup, machine, new Set());
  const plan = planUnder(profile, 'inherit', machine, masker);
  const configured = launchOf(plan, machine.cwd);
  // In a terminal nobody reads the config's variables, so the terminal's own come first.
  const variables = VariableMap.from(configured.variables, machine.platform);
  for (const [name, value] of parentVariables(machine)) if (!name.startsWith('ELECTRON_')) variables.set(name, value);
  const terminal = {
    ...configured,
    variables: variables.toRecord(),
    cwd: resolve(machine.cwd, folder ?? configured.cwd),
  };

  const unreadable = unreadableFiles(setup, plan);
  const notes = [...unreadable];
  const host = tapped ? replayed(setup, tapped, notes) : modelled(setup, terminal, notes);
  const referred = namesReferredTo(profile, 'env').map((body) => withDefault(body)[0]);
  const isChosen = (name: string, value: string): boolean =>
    referred.includes(name) || plan.assignments.some((given) => given.name === name && given.value === value);
  const decoys = setup.realSecrets ? [] : withDecoys([terminal, host], isChosen, masker);
  return { host, terminal, notes, decoys, unreadable };
}
