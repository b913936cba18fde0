import { switchedOff } from '../../shared/profile-edits.ts';
import type { EnvironmentPolicy, TypedVariable } from '../../shared/profile.ts';
import { applyChange, currentProfile, editDraft } from './draft-store.ts';

export function editPolicy(serverId: string, change: Partial<EnvironmentPolicy>, complete = true): void {
  (complete ? applyChange : editDraft)(serverId, {
    environment: { ...currentProfile(serverId).environment, ...change },
  });
}

/** Changes the rows of that name. If there are none, `added` becomes one. */
function changeRows(
  serverId: string,
  name: string,
  change: (row: TypedVariable) => TypedVariable[],
  added?: TypedVariable,
): void {
  const rows = currentProfile(serverId).environment.variables;
  const variables = rows.flatMap((row) => (row.name === name ? change(row) : row));
  editPolicy(serverId, { variables: added && !rows.some((row) => row.name === name) ? [...rows, added] : variables });
}

export function assign(serverId: string, name: string, value: string): void {
  changeRows(serverId, name, () => [{ name, value }], { name, value });
}

/** A value that was typed for it is kept. */
export function withhold(serverId: string, name: string): void {
  changeRows(serverId, name, (row) => [switchedOff(row)], { name, value: null });
}

/** Brings back the value that was switched off, or else leaves the variable to the base. */
export function revert(serverId: string, name: string): void {
  changeRows(serverId, name, ({ keptValue }) => (keptValue === undefined ? [] : [{ name, value: keptValue }]));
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
