// Follows a launch's variables past the engine's client, into the container.
import { type Container, enteringVariables } from './container.ts';
import type { Machine } from './machine.ts';
import type { PlacedVariable } from './policy.ts';

const valuesOf = (variables: PlacedVariable[]): [string, string][] =>
  variables.map(({ name, value }) => [name, value ?? '']);

export function placeInContainer(atClient: PlacedVariable[], container: Container, machine: Machine): PlacedVariable[] {
  const { engine } = container;
  const passed = atClient.filter((variable) => variable.passed);
  const entering = enteringVariables(container, valuesOf(passed), machine.platform);
  const wanted = enteringVariables(container, valuesOf(atClient), machine.platform);
  const clients = new Set(passed.map(({ name }) => name));
  const placed = new Map<string, PlacedVariable>();
  for (const variable of atClient) {
    const { name } = variable;
    const by = wanted.get(name)?.by;
    const note = variable.passed
      ? by
        ? `It enters the container by ${by}.`
        : `It stops at the ${engine} client. To hand it on, put -e ${name} before the image.`
      : by && `${by} would hand it on, but ${engine} is not given it.`;
    const notes = [variable.note, note].filter(Boolean).join(' ');
    placed.set(name, { ...variable, container: by ? 'forwarded' : 'stops', note: notes, enteredBy: by });
  }
  for (const [name, { value, by, forwarded }] of entering) {
    if (forwarded && clients.has(name)) continue;
    const note = `It enters the container by ${by}.${clients.has(name) ? ` The value that ${engine} is given stops there.` : ''}`;
    placed.set(name, { name, value, origin: 'set', passed: true, container: 'set', enteredBy: by, note });
  }
  const rank = (variable: PlacedVariable): number => (variable.passed ? Number(variable.container === 'stops') : 2);
  return [...placed.values()].toSorted((a, b) => rank(a) - rank(b) || (a.name < b.name ? -1 : 1));
}
