// Applies the hosts' rules to this machine's variables.
import { isChosen, type Reach } from '../../shared/environment.ts';
import { HOST_IDS, type HostRule, HOSTS, type Inheritance } from '../../shared/hosts.ts';
import { type Machine, parentVariables } from './machine.ts';
import type { Assignment, PlacedVariable } from './policy.ts';

export type ReachTest = (name: string, value: string) => Reach;

export function inheritanceTest(inherits: Inheritance, machine: Machine): ReachTest {
  if (inherits.kind === 'unverified') return () => 'unverified';
  const windows = machine.platform === 'win32';
  if (inherits.kind === 'list') {
    const names = new Set(windows ? inherits.names.windows : inherits.names.posix);
    return (name, value) => {
      // A value that starts with "()" is an exported shell function.
      if (names.has(windows ? name.toUpperCase() : name))
        return inherits.skipsFunctions && value.startsWith('()') ? 'withheld' : 'passed';
      return inherits.perhaps?.test(name) ? 'unverified' : 'withheld';
    };
  }
  const holds = (condition: string): boolean => {
    const [name = '', value] = condition.split('=');
    const actual = parentVariables(machine).get(name);
    return value === undefined ? Boolean(actual) : actual === value;
  };
  const steps = inherits.steps.filter(({ when }) => when?.some(holds) ?? true);
  return (name, value) =>
    steps.find((step) => (step.name?.test(name) ?? true) && (step.value?.test(value) ?? true))?.outcome ?? 'passed';
}

/** Why a server cannot be launched as this host would, if it cannot. */
export function whyUnverified(rule: HostRule, machine: Machine): string | undefined {
  const anyName = inheritanceTest(rule.inherits, machine)('ANY', '');
  return anyName === 'unverified'
    ? `what ${rule.name} passes is unverified, and Porthole does not guess. ${rule.caveat ?? ''}`.trim()
    : undefined;
}

/** The user's assignments as this host would apply them, after its own additions. */
export function assignmentsUnder(
  rule: HostRule,
  assignments: Assignment[],
  machine: Machine,
  cwd: string,
): Assignment[] {
  const added = Object.entries(rule.adds ?? {}).map(([name, value]) => ({
    name,
    value: value.replace('{cwd}', () => cwd),
    note: `${rule.name} adds this.`,
    addedByHost: true,
  }));
  const inheritedPath = rule.appendsPath ? parentVariables(machine).get('PATH') : undefined;
  const own = assignments
    .filter(({ name, value }) => value === null || !rule.refuses?.includes(name.toUpperCase()))
    .map((assignment) => {
      if (!inheritedPath || assignment.name.toUpperCase() !== 'PATH' || assignment.value === null) return assignment;
      return {
        ...assignment,
        value: `${inheritedPath}${machine.platform === 'win32' ? ';' : ':'}${assignment.value}`,
        note: rule.caveat,
      };
    });
  return [...added, ...own];
}

/** Gives a variable's `hosts`. What the user set or removed is the same under every host that allows it. */
export function reachByHost(machine: Machine): (variable: PlacedVariable) => string {
  const tests = HOST_IDS.map((id) => ({ rule: HOSTS[id], reach: inheritanceTest(HOSTS[id].inherits, machine) }));
  const parent = parentVariables(machine);
  return ({ name, origin, addedByHost, container }) => {
    const inherited = parent.get(name);
    const letters = tests.map(({ rule, reach }) => {
      if (container === 'set') return 'p';
      if (origin === 'removed' || container === 'stops') return 'w';
      const isSet = isChosen(origin) && !addedByHost && !rule.refuses?.includes(name.toUpperCase());
      if (isSet || (rule.adds && Object.hasOwn(rule.adds, name))) return 'p';
      return inherited === undefined ? 'w' : reach(name, inherited).charAt(0);
    });
    return letters.join('');
  };
}
