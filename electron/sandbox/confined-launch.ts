// Starts the server of an ordinary connection in a sandbox of its own, which lasts as long as the server.
import { dirname } from 'node:path';
import type { SecretRoute } from '../../shared/audit.ts';
import type { GivenAway } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import type { Observation, SecretHost } from '../../shared/observations.ts';
import { keyOf, type LaunchPolicy, namesFile } from '../../shared/sandbox-policy.ts';
import { isOneHost, withinReach, withPort } from '../base/host-rules.ts';
import { type Machine, VariableMap } from '../environment/machine.ts';
import { secretsInVariable } from '../environment/variable-rules.ts';
import type { Launch } from '../process/launch.ts';
import type { RunningProcess } from '../process/launcher.ts';
import { makeDecoy } from '../secrets/decoy.ts';
import type { Masker } from '../secrets/masker.ts';
import { findInArgument } from '../secrets/secret-rules.ts';
import { dataFolder } from '../storage/data-folder.ts';
import { isLaunchersOwn, secretsCarried } from './carriers.ts';
import { withFileName } from './reach.ts';
import { findConfinement, Sandbox } from './sandbox.ts';

export { recordObservation } from './record.ts';

/** A shorter secret is replaced only where it is named, since it turns up elsewhere by chance. */
const SHORTEST_DISTINCT = 8;

export interface ConfinedSetup {
  policy: LaunchPolicy;
  masker: Masker;
  observe: (seen: Observation, gaveAway?: GivenAway) => void;
}

const argumentsNamed = ({ arguments: words }: Launch): ReturnType<typeof findInArgument>[] =>
  words.map((word, index) => findInArgument(word, words[index - 1]));

/** The secrets in the variable or the argument of this name. */
function secretsNamed(name: string, launch: Launch): string[] {
  const variable = launch.environment.get(name);
  const findings = variable
    ? secretsInVariable(name, variable, [])
    : argumentsNamed(launch).flatMap((argument) => (argument.name === name ? argument.findings : []));
  if (findings.length > 0) return findings.map(({ value }) => value);
  return variable ? [variable] : [];
}

/** Those that the masker knows, and those that are too short for it, which only their place gives away. */
function secretsIn(text: string, byPlace: { value: string }[], masker: Masker): string[] {
  const known = masker.settle(text, masker.find(text) ?? []).map(({ start, end }) => text.slice(start, end));
  return [...known, ...byPlace.map(({ value }) => value).filter(({ length }) => length < SHORTEST_DISTINCT)];
}

/** Puts a decoy in place of each secret that has a host, and of each that the policy does not let the server hold. */
function withDecoys(
  launch: Launch,
  { platform }: Machine,
  { policy, masker }: ConfinedSetup,
): { decoyed: Launch; secretHosts: SecretHost[]; refused: Omit<SecretHost, 'decoy'>[] } {
  const decoys = new Map<string, string>();
  const decoyOf = (name: string, real: string): string => {
    const decoy = decoys.get(real) ?? makeDecoy(real);
    decoys.set(real, decoy);
    masker.learn([
      { name, value: real },
      { name, value: decoy, role: 'decoy' },
    ]);
    return decoy;
  };
  const secretHosts = policy.secretHosts
    .filter((route) => !namesFile(route))
    .flatMap(({ name, host }) =>
      secretsNamed(name, launch).map((real) => ({ name, host, real, decoy: decoyOf(name, real) })),
    );
  const refused = policy.refused.flatMap(({ name, host }) =>
    secretsNamed(keyOf(name) ?? name, launch).map((real) => ({ name, host, real })),
  );
  // A server that held one of these could send it to the host that was refused.
  const neverHeld = [...secretHosts, ...withinReach(refused, policy.allowHosts)];
  const swap = (owner: string, text: string, byPlace: { value: string }[]): string => {
    const routed = neverHeld.filter(({ name, real }) => name === owner || real.length >= SHORTEST_DISTINCT);
    const withheld = policy.realSecrets?.includes(owner) === false ? secretsIn(text, byPlace, masker) : [];
    return [...new Set([...routed.map(({ real }) => real), ...withheld])].reduce(
      (swapped, real) => swapped.replaceAll(real, () => decoyOf(owner, real)),
      text,
    );
  };
  const environment = new VariableMap(platform);
  for (const [name, value] of launch.environment)
    environment.set(name, swap(name, value, secretsInVariable(name, value, [])));
  const words = argumentsNamed(launch).map(({ name, findings }, index) =>
    swap(name, launch.arguments[index] ?? '', findings),
  );
  return { decoyed: { ...launch, environment, arguments: words }, secretHosts, refused };
}

/** The decoys that it sent, or tried to send, anywhere but to their secret hosts. */
function strayDecoys(
  seen: Observation,
  routes: SecretRoute[],
  refused: SecretRoute[],
  masker: Masker,
): GivenAway | undefined {
  if (seen.kind !== 'request' && seen.kind !== 'bytes' && seen.kind !== 'lookup') return undefined;
  const place = seen.kind === 'lookup' ? undefined : withPort(seen.host, seen.port);
  const isAmong = (some: SecretRoute[], variable: string): boolean =>
    some.some(({ name, host }) => name === variable && place !== undefined && isOneHost(host, place));
  const isExpected = (variable: string): boolean => isAmong(routes, variable) && !isAmong(refused, variable);
  const secrets = secretsCarried(seen, masker)
    .filter((secret) => secret.decoy && !isExpected(secret.variable) && !isLaunchersOwn(seen, secret))
    .map(({ variable, decoy, encoding }) => ({ variable, decoy, encoding }));
  return { secrets, where: place ? `${seen.kind === 'request' ? 'a request' : 'bytes'} for ${place}` : 'a DNS lookup' };
}

export async function launchConfined(
  launch: Launch,
  machine: Machine,
  setup: ConfinedSetup,
): Promise<RunningProcess & Pick<Sandbox, 'settle'>> {
  const { policy, masker, observe } = setup;
  const { decoyed, secretHosts, refused } = withDecoys(launch, machine, setup);
  const { confinement, whyNone } = await findConfinement(machine, launch.executable);
  if (confinement === 'none')
    throw new Failure('input', `The server is to be confined, but cannot be, so it was not started. ${whyNone}`, {
      hint: 'To run it with your own files and network, leave out --confine or switch off Confine in the Connection tab.',
    });
  // Two variables with one value share a decoy, which is sighted under one of their names.
  const routes = secretHosts.map(({ name, decoy, host }) => ({
    name: masker.sightingsIn(decoy)[0]?.variable ?? name,
    host,
  }));
  const sandbox: Sandbox = await Sandbox.create({
    ...policy,
    secretHosts,
    withheld: refused,
    routes: policy.secretHosts.map((route) => withFileName(route, machine)),
    refusesOthers: true,
    confinement,
    machine,
    masker,
    observe: (seen) => observe(seen, strayDecoys(seen, [...routes, ...sandbox.fileRoutes], policy.refused, masker)),
    dataFolder: dataFolder(machine),
    // This module is loaded on demand, so it is built into the program's chunks/ folder.
    programFolder: dirname(__dirname),
  });
  try {
    const child = await sandbox.launcher(decoyed, machine);
    const end: RunningProcess['end'] = (patience, hurry) => child.end(patience, hurry).finally(() => sandbox.dispose());
    return { ...child, end, settle: () => sandbox.settle() };
  } catch (error) {
    await sandbox.dispose();
    throw error;
  }
}
