// Compiles a policy to transport options, and explains the outcome variable by variable.
import type { Origin, Variable } from '../../shared/environment.ts';
import { hostRule } from '../../shared/hosts.ts';
import type { EnvironmentBase } from '../../shared/profile.ts';
import { childEnvironment, type EnvironmentOptions, getDefaultEnvironmentVariables } from './child-environment.ts';
import { inheritanceTest } from './host-policies.ts';
import { type Machine, parentVariables, VariableMap } from './machine.ts';

/** A set or, with a null value, a removal. References are already resolved. */
export interface Assignment {
  name: string;
  value: string | null;
  note?: string;
  /** The .env file that it is from. */
  file?: string;
  addedByHost?: boolean;
}

export type PlacedVariable = Omit<Variable, 'secret' | 'secretKind' | 'risk' | 'hosts'>;

// Packagers and launchers set these for Porthole's own runtime; in a server they load the wrong code.
const LAUNCHER_VARIABLE = /^(PYTHONHOME|PYTHONPATH|ELECTRON_\w+|APPIMAGE|APPDIR|ARGV0|OWD)$/;
// A host would have the user's Python variables, and passes them by its rule like any other.
const isPortholesOwn = (name: string): boolean => LAUNCHER_VARIABLE.test(name) && !name.startsWith('PYTHON');
const WINDOWS_EXTRAS = ['COMSPEC', 'ProgramData'];

export function compilePolicy(base: EnvironmentBase, assignments: Assignment[], machine: Machine): EnvironmentOptions {
  const variables = new VariableMap<string | null>(machine.platform);
  if (base === 'defaults')
    for (const [name, value] of Object.entries(getDefaultEnvironmentVariables(machine))) variables.set(name, value);
  if (base === 'inherit')
    for (const name of Object.keys(machine.variables)) if (LAUNCHER_VARIABLE.test(name)) variables.set(name, null);
  const rule = hostRule(base);
  const reach = rule && inheritanceTest(rule.inherits, machine);
  for (const [name, value] of reach ? parentVariables(machine) : [])
    if (reach?.(name, value) === 'passed' && !isPortholesOwn(name)) variables.set(name, value);
  for (const { name, value } of assignments) variables.set(name, value);
  return { inheritEnvironmentVariables: base === 'inherit', environmentVariables: variables.toRecord() };
}

function withheldBecause(name: string, base: EnvironmentBase): string {
  const rule = hostRule(base);
  if (rule ? isPortholesOwn(name) : LAUNCHER_VARIABLE.test(name))
    return 'Launchers set this for their own runtime, so it is passed only when you set it.';
  if (rule) return `${rule.name} is not known to pass this on.`;
  return base === 'empty' ? 'The base is empty.' : 'Not one of the safe defaults.';
}

/** Every variable that the child gets, then every one withheld, each group sorted by name. */
export function placeVariables(base: EnvironmentBase, assignments: Assignment[], machine: Machine): PlacedVariable[] {
  const parent = parentVariables(machine);
  const child = childEnvironment(compilePolicy(base, assignments, machine), machine);
  const baseline = childEnvironment(compilePolicy(base, [], machine), machine);
  const defaults = VariableMap.from(
    base === 'defaults' ? getDefaultEnvironmentVariables(machine) : {},
    machine.platform,
  );
  const chosen = new VariableMap<Assignment>(machine.platform);
  for (const assignment of assignments) chosen.set(assignment.name, assignment);

  const placed = new VariableMap<PlacedVariable>(machine.platform);
  for (const [name, value] of parent)
    placed.set(name, { name, value, origin: 'inherited', passed: false, note: withheldBecause(name, base) });
  for (const [name, { value, note }] of chosen) {
    if (value === null)
      placed.set(name, { name, value: parent.get(name) ?? null, origin: 'removed', passed: false, note });
  }
  for (const [name, value] of child) {
    const assignment = chosen.get(name);
    if (typeof assignment?.value === 'string') {
      const replaces = baseline.get(name);
      placed.set(name, {
        name,
        value,
        origin: replaces === undefined ? 'set' : 'overridden',
        passed: true,
        replaces,
        note: assignment.note,
        addedByHost: assignment.addedByHost,
      });
      continue;
    }
    const origin: Origin = defaults.has(name) ? 'default' : 'inherited';
    const restored = assignment !== undefined || ((base === 'defaults' || base === 'empty') && origin === 'inherited');
    placed.set(name, {
      name,
      value,
      origin,
      passed: true,
      note: restored ? 'Windows gives this to every process.' : undefined,
    });
  }
  return Array.from(placed, ([, variable]) => variable).toSorted(
    (a, b) => Number(b.passed) - Number(a.passed) || (a.name < b.name ? -1 : 1),
  );
}

/** Withheld variables that servers on this platform often turn out to need. */
export function suggestedAdditions(variables: PlacedVariable[], machine: Machine): string[] {
  const withheld = new Set(
    variables.filter(({ passed, origin }) => !passed && origin !== 'removed').map(({ name }) => name.toUpperCase()),
  );
  return machine.platform === 'win32' ? WINDOWS_EXTRAS.filter((name) => withheld.has(name.toUpperCase())) : [];
}
