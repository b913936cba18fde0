import type { EnvironmentPolicy } from '../../shared/profile.ts';
import { applyChange, currentProfile, editDraft } from './draft-store.ts';

export function editPolicy(serverId: string, change: Partial<EnvironmentPolicy>, complete = true): void {
  (complete ? applyChange : editDraft)(serverId, {
    environment: { ...currentProfile(serverId).environment, ...change },
  });
}

/** Sets a variable, withholds it with null, or with undefined leaves it to the base. */
export function assign(serverId: string, name: string, value: string | null | undefined): void {
  const others = currentProfile(serverId).environment.variables.filter((variable) => variable.name !== name);
  editPolicy(serverId, { variables: value === undefined ? others : [...others, { name, value }] });
}

/** By reference, so that the value is never stored. */
export function allow(serverId: string, name: string): void {
  assign(serverId, name, `\${env:${name}}`);
}

/** Says whether a variable is a secret, or with undefined leaves that to the rules. */
export function correct(serverId: string, name: string, secret: boolean | undefined): void {
  const others = (currentProfile(serverId).environment.corrections ?? []).filter(
    (correction) => correction.name !== name,
  );
  editPolicy(serverId, { corrections: secret === undefined ? others : [...others, { name, secret }] });
}
