import type { AuditedVariable } from '../../shared/audit.ts';
import { isChosen } from '../../shared/environment.ts';
import { switchedOff } from '../../shared/profile-edits.ts';
import type { Profile } from '../../shared/profile.ts';
import type { LeastQuestion } from '../../shared/undo.ts';
import type { LaunchPlan } from '../connections/launch-plan.ts';
import { parentVariables } from '../environment/machine.ts';

/** The needed variables that the user never gave to this server, and for which the search used a decoy. */
export function leastQuestions(
  { assignments, machine }: LaunchPlan,
  needed: string[],
  audited: AuditedVariable[],
): LeastQuestion[] {
  const wasUnchosen = ({ decoy, origin }: AuditedVariable): boolean =>
    decoy && (origin === 'added decoy' || !isChosen(origin));
  const isGiven = (name: string): boolean =>
    typeof assignments.findLast((one) => one.name === name)?.value === 'string';
  return audited
    .filter((variable) => needed.includes(variable.name) && wasUnchosen(variable) && !isGiven(variable.name))
    .map(({ name }) => ({ name, isSet: parentVariables(machine).has(name) }));
}

/**
 * The profile that gives its server the `needed` variables and nothing else. What else was typed is switched off.
 * `answers` has the user's own value for a variable, or null to leave it out after all.
 */
export function leastProfile(
  profile: Profile,
  { assignments, machine }: LaunchPlan,
  needed: string[],
  answers: ReadonlyMap<string, string | null> = new Map(),
): Profile {
  const given = needed.filter((name) => answers.get(name) !== null);
  const fromFiles = new Set(assignments.filter(({ file }) => file !== undefined).map(({ name }) => name));
  const files = given.some((name) => fromFiles.has(name)) ? profile.environment.files : [];
  const valueOf = (name: string): string =>
    answers.get(name) ??
    // What a host would have added is not in the parent to refer to.
    (parentVariables(machine).has(name) ? undefined : assignments.findLast((added) => added.name === name)?.value) ??
    `\${env:${name}}`;
  const typed = profile.environment.variables.map((variable) => {
    const { name, value, keptValue } = variable;
    if (!given.includes(name)) return switchedOff(variable);
    return { name, value: value ?? answers.get(name) ?? keptValue ?? valueOf(name) };
  });
  const isNew = (name: string): boolean => !typed.some((variable) => variable.name === name);
  const variables = [
    ...typed,
    ...given.filter((name) => isNew(name) && !fromFiles.has(name)).map((name) => ({ name, value: valueOf(name) })),
    ...(files.length > 0 ? [...fromFiles] : [])
      .filter((name) => isNew(name) && !given.includes(name))
      .map((name) => ({ name, value: null })),
  ];
  return { ...profile, environment: { ...profile.environment, base: 'empty', files, variables } };
}
