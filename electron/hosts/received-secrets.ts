// Which of the user's secrets a configured server would get: unasked, by its config, and past a container's client.
import { resolve } from 'node:path';
import type { AuditedServer } from '../../shared/configs.ts';
import { HOSTS } from '../../shared/hosts.ts';
import type { Profile } from '../../shared/profile.ts';
import {
  type Container,
  containerOf,
  enteringVariables,
  isForClient,
  namesAskedFor,
} from '../environment/container.ts';
import { readEnvFile } from '../environment/env-file.ts';
import { inheritanceTest, whyUnverified } from '../environment/host-policies.ts';
import { type Machine, parentVariables } from '../environment/machine.ts';
import { withDefault } from '../environment/references.ts';
import { secretsInVariable } from '../environment/variable-rules.ts';
import { type NamedValue, userSecrets } from './configs/entry-secrets.ts';
import { fillReferences, namesReferredTo } from './configs/inputs.ts';
import type { ConfigServer } from './configs/read-config.ts';

type Received = Pick<AuditedServer, 'inherits' | 'given' | 'container'>;

const isSecret = ([name, value]: NamedValue): boolean => secretsInVariable(name, value, undefined).length > 0;
const namesOf = (pairs: NamedValue[]): string[] => pairs.map(([name]) => name);

function variablesInFile(file: string): NamedValue[] {
  try {
    return Object.entries(readEnvFile(file));
  } catch {
    return [];
  }
}

function referredSecrets(lifted: Profile, machine: Machine): string[] {
  const secrets = new Set(namesOf(userSecrets(machine)));
  const variables = namesReferredTo(lifted, 'env').map((body) => withDefault(body)[0]);
  return [...variables.filter((name) => secrets.has(name)), ...namesReferredTo(lifted, 'file')];
}

/** The user's variables that the host passes by its own rule, or null where that is unverified. */
function passedByHost({ host, variables }: ConfigServer, all: NamedValue[], machine: Machine): NamedValue[] | null {
  if (!host || whyUnverified(HOSTS[host], machine)) return null;
  const reach = inheritanceTest(HOSTS[host].inherits, machine);
  const own = new Set(variables.map(({ name }) => name));
  return all.filter(([name, value]) => !own.has(name) && reach(name, value) === 'passed');
}

function inContainer(server: ConfigServer, lifted: Profile, container: Container, machine: Machine): Received {
  const { environment } = lifted;
  const fromFiles = environment.files.flatMap(variablesInFile);
  const set = environment.variables.flatMap(({ name, value }): NamedValue[] => (value === null ? [] : [[name, value]]));
  const all = [...parentVariables(machine)];
  const inherited = passedByHost(server, all, machine);
  const entering = enteringVariables(container, [...(inherited ?? []), ...fromFiles, ...set], machine.platform);
  const isForwarded = (name: string): boolean => entering.get(name)?.forwarded === true;
  const asked = namesAskedFor(container);
  const own = new Set(namesOf([...fromFiles, ...set]));
  const secrets = [...entering].filter(([name, { value }]) => isSecret([name, value]));
  const isInherited = (name: string): boolean => isForwarded(name) && !own.has(name);
  const unasked = secrets.flatMap(([name]) => (isInherited(name) && !asked.includes(name) ? name : []));
  const unknown = inherited ? [] : enteringVariables(container, userSecrets(machine), machine.platform);
  const variables = environment.variables.filter(({ name }) => isForwarded(name));
  const given = [
    ...referredSecrets({ ...lifted, environment: { ...environment, variables } }, machine),
    ...secrets.flatMap(([name, { by, forwarded }]) =>
      !forwarded && by.startsWith('--env-file') ? name : isInherited(name) && asked.includes(name) ? name : [],
    ),
    ...namesOf(fromFiles.filter(isSecret)).filter(isForwarded),
  ];
  return {
    inherits: [...unknown].some(([name, { forwarded }]) => forwarded && !own.has(name)) ? null : unasked,
    given: [...new Set(given)],
    container: {
      engine: container.engine,
      enters: [...entering.keys()],
      stops: [...own].filter((name) => !isForwarded(name) && !isForClient(name)),
      problems: container.problems,
    },
  };
}

export function receivedSecrets(server: ConfigServer, lifted: Profile, machine: Machine): Received {
  const given = [
    ...referredSecrets(lifted, machine),
    ...namesOf(lifted.environment.files.flatMap(variablesInFile).filter(isSecret)),
  ];
  if (server.transport === 'http') return { inherits: [], given };
  const parent = parentVariables(machine);
  // A path may start with a variable such as HOME. A secret's value stays out of the report.
  const {
    command,
    arguments: args,
    workingDirectory = '',
  } = fillReferences(lifted, 'env', (body) => {
    const [name, fallback] = withDefault(body);
    return given.includes(name) ? undefined : parent.get(name) || fallback;
  });
  const container = containerOf([command, ...args], { ...machine, cwd: resolve(machine.cwd, workingDirectory) });
  if (container) return inContainer(server, lifted, container, machine);
  const passed = passedByHost(server, userSecrets(machine), machine);
  return { inherits: passed && namesOf(passed).filter((name) => !given.includes(name)), given };
}
