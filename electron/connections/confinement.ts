// Runs a connection's server in the sandbox, and puts what it does there under the call that was running.
import { resolve } from 'node:path';
import { type GivenAway, noteEvent, type Timeline, type WireMessage } from '../../shared/entries.ts';
import type { Issue } from '../../shared/failure.ts';
import type { Observation } from '../../shared/observations.ts';
import type { LaunchPolicy, SandboxPolicy } from '../../shared/sandbox-policy.ts';
import { HOST_FORMS, parseHost } from '../base/host-rules.ts';
import type { Machine } from '../environment/machine.ts';
import { expandHome } from '../environment/paths.ts';
import type { Launch } from '../process/launch.ts';
import type { RunningProcess } from '../process/launcher.ts';
import type { Masker } from '../secrets/masker.ts';
import { noteRefusals } from './refusals.ts';

/** The policy to launch with, if the server is to be confined. Rows that were never filled in are left out. */
export function checkedPolicy(
  typed: SandboxPolicy | undefined,
  machine: Machine,
  issues: Issue[],
): SandboxPolicy | undefined {
  if (!typed?.confined) return undefined;
  const allowHosts = typed.allowHosts.map((host) => host.trim()).filter(Boolean);
  const secretHosts = typed.secretHosts
    .map(({ name, host }) => ({ name: name.trim(), host: host.trim() }))
    .filter(({ name, host }) => name || host);
  if (!allowHosts.every(parseHost)) issues.push({ field: 'allowHosts', message: `each must be ${HOST_FORMS}` });
  if (!secretHosts.every(({ name, host }) => name && parseHost(host)))
    issues.push({ field: 'secretHosts', message: `each needs a secret's name, and ${HOST_FORMS}` });
  return {
    allowHosts,
    secretHosts,
    realSecrets: typed.realSecrets?.map((name) => name.trim()),
    mounts: typed.mounts.filter(Boolean).map((path) => resolve(machine.cwd, expandHome(path, machine))),
  };
}

export class Confinement {
  private settle: (() => Promise<void>) | undefined;

  constructor(
    private readonly policy: LaunchPolicy,
    private readonly timeline: Timeline,
    private readonly masker: Masker,
  ) {}

  async launch(launch: Launch, machine: Machine): Promise<RunningProcess> {
    const { policy, timeline, masker } = this;
    const { launchConfined, recordObservation } = await import('../sandbox/confined-launch.ts');
    const observe = (seen: Observation, gaveAway?: GivenAway): unknown =>
      recordObservation(timeline, seen, { gaveAway });
    const child = await launchConfined(launch, machine, { policy, masker, observe });
    this.settle = child.settle;
    noteEvent(timeline, 'confined', `It may reach ${policy.allowHosts.join(', ') || 'no host'}.`);
    noteRefusals(timeline, policy.refused, policy.allowHosts);
    return child;
  }

  noteMessage({ dir, value: { method } }: WireMessage): void {
    if (dir === 'in' && method === undefined) this.noteEnd();
  }

  /** Written files, and attempts that nothing answered, are told only when asked for. */
  noteEnd(): void {
    this.settle?.().catch(() => {});
  }
}
