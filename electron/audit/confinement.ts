// The sandbox of an audit, or the refusal to go without one.
import type { Coverage, SecretRoute } from '../../shared/audit.ts';
import { Failure } from '../../shared/failure.ts';
import type { Observation } from '../../shared/observations.ts';
import { launchable } from '../connections/launch-plan.ts';
import { type Confinement, findConfinement, Sandbox } from '../sandbox/sandbox.ts';
import { dataFolder } from '../storage/data-folder.ts';
import type { AuditSetup } from './audit.ts';
import type { Staged } from './decoys.ts';

/** The refusal that the user's consent would lift. */
export class NoSandbox extends Failure {}

export async function chooseConfinement({
  plan,
  request,
}: AuditSetup): Promise<Pick<Coverage, 'confinement' | 'whyNone'>> {
  const { target } = launchable(plan);
  if ('http' in target) return { confinement: 'remote' };
  if (request.unconfined) return { confinement: 'none' };
  const found = await findConfinement(plan.machine, target.stdio.command);
  if (found.confinement !== 'none' || plan.profile.demo) return found;
  throw new NoSandbox('input', `There is no sandbox here, so nothing was started. ${found.whyNone ?? ''}`.trim(), {
    hint: 'With --unconfined the server gets decoys and a decoy home folder, but can still reach your files and your network.',
  });
}

export function createSandbox(
  setup: AuditSetup,
  confinement: Confinement,
  { swaps, variables }: Staged,
  refused: SecretRoute[],
  traceFolder: string,
  observe: (seen: Observation) => void,
): Promise<Sandbox> {
  const { plan, request, run, programFolder } = setup;
  const { allowHosts = [], secretHosts = [], mounts = [] } = request;
  return Sandbox.create({
    confinement,
    machine: plan.machine,
    mounts,
    envFiles: plan.envFiles,
    shared: [traceFolder],
    allowHosts,
    secretHosts: secretHosts.flatMap(({ name, host }) =>
      swaps.filter((swap) => swap.name === name).map((swap) => ({ ...swap, host })),
    ),
    withheld: refused.flatMap(({ name, host }) =>
      swaps.filter((swap) => swap.name === name).map(({ real }) => ({ real, host })),
    ),
    routes: secretHosts,
    refused,
    planted: variables
      .filter(({ name, origin }) => origin === 'added decoy' && !request.decoys.includes(name))
      .map(({ name }) => name),
    masker: run.masker,
    dataFolder: setup.dataFolder ?? dataFolder(plan.machine),
    programFolder,
    observe,
  });
}
