// Which secrets each host would hand to a server.
import type { AuditReport } from '../../shared/audit.ts';
import { isChosen, type Variable } from '../../shared/environment.ts';
import { HOST_IDS } from '../../shared/hosts.ts';
import { reachByHost } from '../environment/host-policies.ts';
import type { Machine } from '../environment/machine.ts';
import type { Staged } from './decoys.ts';

/** The planted credentials count too, so that a machine without secrets still shows what a host would pass. */
export function exposureByHost(variables: Variable[], staged: Staged, machine: Machine): AuditReport['exposure'] {
  const planted = staged.variables
    .filter(({ name, origin }) => origin === 'added decoy' && !variables.some((real) => real.name === name))
    .map(({ name }) => ({
      name,
      value: staged.environment.get(name) ?? '',
      origin: 'inherited' as const,
      passed: true,
    }));
  const hostsOf = reachByHost({
    ...machine,
    variables: Object.fromEntries(planted.map(({ name, value }) => [name, value])),
  });
  const unchosen = [
    ...variables.filter(({ secret, origin }) => secret && !isChosen(origin)),
    ...planted.map((variable) => ({ name: variable.name, hosts: hostsOf(variable) })),
  ];
  const reaching = (index: number, mark: string): string[] =>
    unchosen.filter(({ hosts }) => hosts[index] === mark).map(({ name }) => name);
  return HOST_IDS.map((host, index) => ({ host, secrets: reaching(index, 'p'), unverified: reaching(index, 'u') }));
}
