import type { Profile } from '../../shared/profile.ts';
import type { LaunchPlan } from '../connections/launch-plan.ts';
import { parentVariables } from '../environment/machine.ts';

/** The profile that gives its server the `needed` variables and nothing else. */
export function leastProfile(profile: Profile, { assignments, machine }: LaunchPlan, needed: string[]): Profile {
  const typed = profile.environment.variables.filter(({ name, value }) => value !== null && needed.includes(name));
  const fromFiles = assignments.filter(({ file }) => file !== undefined).map(({ name }) => name);
  const files = fromFiles.some((name) => needed.includes(name)) ? profile.environment.files : [];
  const others = needed.filter(
    (name) => !typed.some((variable) => variable.name === name) && !fromFiles.includes(name),
  );
  const variables = [
    ...typed,
    // What a host would have added is not in the parent to refer to.
    ...others.map((name) => ({
      name,
      value:
        (parentVariables(machine).has(name)
          ? undefined
          : assignments.findLast((added) => added.name === name)?.value) ?? `\${env:${name}}`,
    })),
    ...(files.length > 0 ? [...new Set(fromFiles)] : [])
      .filter((name) => !needed.includes(name))
      .map((name) => ({ name, value: null })),
  ];
  return { ...profile, environment: { ...profile.environment, base: 'empty', files, variables } };
}
