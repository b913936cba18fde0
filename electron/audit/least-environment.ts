// Runs the search of least.ts against a real server.
import type { LeastOutcome, VariableRead } from '../../shared/audit.ts';
import { noteEvent, type Timeline } from '../../shared/entries.ts';
import { isChosen } from '../../shared/environment.ts';
import { plural } from '../../shared/format.ts';
import type { PeerOptions, StdioOptions } from '../../shared/options.ts';
import { getDefaultEnvironmentVariables } from '../environment/child-environment.ts';
import type { AuditSetup } from './audit.ts';
import type { Staged } from './decoys.ts';
import { exercise, type Exercised } from '../trials/exercise.ts';
import { findLeast } from '../trials/halving.ts';
import { sdkSnippets } from './snippets.ts';

const UNRECORDED: Timeline = { message: () => 0, report: () => 0 };
// A server that lacks a variable may hang instead of failing. The first run says how long is normal.
const LEAST_PATIENCE = 5000;
const PATIENCE_FACTOR = 5;
const SHUTDOWN_PATIENCE = 500;

export interface FirstRun {
  stdio: StdioOptions;
  options: PeerOptions;
  staged: Staged;
  outcome: Exercised;
  took: number;
  reads: VariableRead[];
  timeline: Timeline;
}

const toolNames = ({ tools }: Exercised): string =>
  (tools ?? [])
    .map(({ value }) => String(value.name))
    .toSorted()
    .join('\n');

export async function findLeastEnvironment(
  { plan, request, masker, signal, onStep }: AuditSetup,
  first: FirstRun,
): Promise<LeastOutcome> {
  const { staged, stdio } = first;
  const patience = Math.round(Math.max(LEAST_PATIENCE, first.took * PATIENCE_FACTOR));
  const options = {
    ...first.options,
    protocolVersion: first.outcome.details?.negotiatedProtocolVersion,
    startupTimeout: patience,
    requestTimeout: patience,
  };
  // Without this one the demo's runtime would open a window instead.
  const fixed = staged.variables
    .filter(({ name }) => plan.profile.demo && name === 'ELECTRON_RUN_AS_NODE')
    .map(({ name }) => name);
  const defaults = getDefaultEnvironmentVariables(plan.machine);
  const rank = ({ name, origin, secret }: Staged['variables'][number]): number =>
    origin !== 'added decoy' && isChosen(origin) ? 0 : Object.hasOwn(defaults, name) ? 1 : secret ? 3 : 2;
  const candidates = staged.variables.filter(({ name }) => !fixed.includes(name)).toSorted((a, b) => rank(a) - rank(b));
  const read = new Set(first.reads.filter(({ by }) => by === 'server').map(({ variable }) => variable));
  const likely = candidates.filter((variable) => rank(variable) < 2 || read.has(variable.name));

  let launches = 0;
  const least = await findLeast(
    candidates.map(({ name }) => name),
    likely.map(({ name }) => name),
    async (names) => {
      onStep(`launch ${++launches} of the search, with ${plural(names.length, 'variable')}`);
      const environmentVariables = Object.fromEntries(
        [...fixed, ...names].map((name) => [name, staged.environment.get(name) ?? '']),
      );
      const target = {
        stdio: { ...stdio, environmentVariables, shutdownTimeout: Math.min(stdio.shutdownTimeout, SHUTDOWN_PATIENCE) },
      };
      const outcome = await exercise(
        target,
        { options, timeline: UNRECORDED, machine: plan.machine, signal },
        request.calls,
      );
      const failedCall = outcome.calls.find(({ failure }) => failure);
      const otherTools = toolNames(outcome) !== toolNames(first.outcome) ? 'It listed other tools.' : undefined;
      const failure =
        outcome.failure?.message ?? otherTools ?? (failedCall && `${failedCall.name}: ${failedCall.failure}`);
      noteEvent(
        first.timeline,
        `trial ${launches}`,
        `${failure ?? 'It works.'}\nVariables: ${names.join(', ') || 'none'}`,
      );
      return failure;
    },
  );
  if (least.state !== 'found') return { ...least, launches };
  const names = [...fixed, ...least.names].toSorted();
  const [command = '', ...args] = [stdio.command, ...plan.profile.arguments].map(masker.mask);
  return { state: 'found', names, launches, snippets: sdkSnippets(command, args, names) };
}
