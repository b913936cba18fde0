// Runs the search of least.ts against a real server.
import { resolve } from 'node:path';
import type { LeastOutcome, VariableRead } from '../../shared/audit.ts';
import { noteEvent, type Timeline } from '../../shared/entries.ts';
import { isChosen } from '../../shared/environment.ts';
import { plural } from '../../shared/format.ts';
import type { StdioOptions } from '../../shared/options.ts';
import { launchable } from '../connections/launch-plan.ts';
import type { RunAnswerer } from '../connections/server-run.ts';
import { getDefaultEnvironmentVariables } from '../environment/child-environment.ts';
import { parentVariables } from '../environment/machine.ts';
import type { Launcher } from '../process/launcher.ts';
import type { Exercised } from '../trials/exercise.ts';
import { findLeast } from '../trials/halving.ts';
import { Trials } from '../trials/trials.ts';
import { maskCommand } from '../secrets/secret-places.ts';
import type { AuditSetup } from './audit.ts';
import type { Staged } from './decoys.ts';
import { sdkSnippets } from './snippets.ts';

export interface FirstRun {
  stdio: StdioOptions;
  staged: Staged;
  outcome: Exercised;
  took: number;
  reads: VariableRead[];
  timeline: Timeline;
  /** Whether its calls were generated, rather than chosen. */
  generated: boolean;
  /** The chosen secrets that it sent. They are kept, since a stand-in accepts a request that lacks its key. */
  sentKeys: string[];
  /** Made anew for each launch. */
  answerer: () => RunAnswerer;
  launcher: Launcher | undefined;
}

export async function findLeastEnvironment(
  { plan, run: { masker }, signal, onStep }: AuditSetup,
  first: FirstRun,
): Promise<LeastOutcome> {
  const { staged, stdio } = first;
  const trials = new Trials({
    runSetup: () => ({ masker, answerer: first.answerer(), launcher: first.launcher }),
    options: launchable(plan).options,
    calls: staged.calls,
    signal,
    noMoreTools: true,
  });
  trials.calibrate(first.outcome, first.took);
  if (first.generated) await trials.adoptCalls(first.outcome, stdio, plan.machine);
  // Without this one the demo's runtime would open a window instead.
  const runsDemo = (name: string): boolean => Boolean(plan.profile.demo) && name === 'ELECTRON_RUN_AS_NODE';
  const fixed = staged.variables
    .map(({ name }) => name)
    .filter((name) => runsDemo(name) || first.sentKeys.includes(name));
  const defaults = getDefaultEnvironmentVariables(plan.machine);
  const rank = ({ name, origin, secret }: Staged['variables'][number]): number =>
    origin !== 'added decoy' && isChosen(origin) ? 0 : Object.hasOwn(defaults, name) ? 1 : secret ? 3 : 2;
  const candidates = staged.variables.filter(({ name }) => !fixed.includes(name)).toSorted((a, b) => rank(a) - rank(b));
  const read = new Set(first.reads.filter(({ by }) => by === 'server').map(({ variable }) => variable));
  const likely = candidates.filter((variable) => rank(variable) < 2 || read.has(variable.name));

  const least = await findLeast(
    candidates.map(({ name }) => name),
    likely.map(({ name }) => name),
    async (names) => {
      onStep(`launch ${trials.count + 1} of the search, with ${plural(names.length, 'variable')}`);
      const environmentVariables = Object.fromEntries(
        [...fixed, ...names].map((name) => [name, staged.environment.get(name) ?? '']),
      );
      const failure = (await trials.launch({ ...stdio, environmentVariables }, plan.machine))?.message;
      noteEvent(
        first.timeline,
        `trial ${trials.count}`,
        `${failure ?? 'It works.'}\nVariables: ${names.join(', ') || 'none'}`,
      );
      return failure;
    },
  );
  const launches = trials.count;
  if (least.state !== 'found') return { ...least, launches };
  const names = [...fixed, ...least.names].toSorted();
  const [command = '', ...args] = maskCommand([stdio.command, ...plan.profile.arguments], masker);
  const folder = masker.mask(resolve(plan.machine.cwd, stdio.workingDirectory ?? ''));
  const variables = names.map((name) => {
    const value = staged.environment.get(name) ?? '';
    const isSecret = masker.mask(value) !== value || staged.variables.some((one) => one.name === name && one.secret);
    const isPassedOn = isSecret || parentVariables(plan.machine).get(name) === value;
    return { name, isSecret, value: isPassedOn ? undefined : value };
  });
  const passes = [...new Set(trials.calls.map(({ name }) => name))];
  return { state: 'found', names, passes, launches, snippets: sdkSnippets({ command, args, folder, variables }) };
}
