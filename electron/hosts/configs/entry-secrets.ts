// Secrets in a host's entry that the rules for a profile's own fields do not find.
import { type Machine, parentVariables } from '../../environment/machine.ts';
import { findSecrets } from '../../secrets/secret-rules.ts';
import { secretsInVariable } from '../../environment/variable-rules.ts';
import { ANY_REFERENCES } from './dialects.ts';
import type { ConfigServer } from './read-config.ts';
import { partsOf } from './templates.ts';

export type NamedValue = [name: string, value: string];

/** A shorter value would turn up by chance. */
export const SHORTEST_COPY = 8;
const judged = new WeakMap<Machine['variables'], NamedValue[]>();

/** The variables of the user's that are secrets, by name. */
export function userSecrets(machine: Machine): NamedValue[] {
  const secrets =
    judged.get(machine.variables) ??
    [...parentVariables(machine)]
      .filter(([name, value]) => secretsInVariable(name, value, undefined).length > 0)
      .toSorted(([a], [b]) => (a < b ? -1 : 1));
  judged.set(machine.variables, secrets);
  return secrets;
}

/** The user's secrets whose values the entry spells out, under whatever name. */
export function copiedSecrets(server: ConfigServer, machine: Machine): NamedValue[] {
  const values = [...server.variables, ...server.headers].map(({ value }) => value);
  const text = [server.command, server.endpoint, ...server.arguments, ...values].join('\n');
  return userSecrets(machine).filter(([, value]) => value.length >= SHORTEST_COPY && text.includes(value));
}

/** Those, and the secrets in other fields, such as the tokens that Cline keeps there. */
export function furtherSecrets(server: ConfigServer, machine: Machine): NamedValue[] {
  const inOtherFields = server.otherFields
    .filter(([, value]) => partsOf(value, [...server.references, ...ANY_REFERENCES]).length === 1)
    .flatMap(([name, value]) => findSecrets(name, value).map((found): NamedValue => [name, found.value]));
  return [...copiedSecrets(server, machine), ...inOtherFields];
}
