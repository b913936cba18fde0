// Runs a connection's server in the sandbox, and puts what it does there under the call that was running.
import { resolve } from 'node:path';
import { noteEvent, type RpcId, type Timeline, type WireMessage } from '../../shared/entries.ts';
import type { Issue } from '../../shared/failure.ts';
import type { Observation } from '../../shared/observations.ts';
import type { SandboxPolicy } from '../../shared/sandbox-policy.ts';
import { HOST_FORMS, parseHost } from '../base/host-rules.ts';
import type { Machine } from '../environment/machine.ts';
import { expandHome } from '../environment/paths.ts';
import type { Launch } from '../process/launch.ts';
import type { RunningProcess } from '../process/launcher.ts';
import type { Masker } from '../secrets/masker.ts';
import { isId } from '../transports/transport.ts';

/** Requests that stay open, or that a server leaves unanswered, and so cause nothing. */
const NOT_A_CALL = new Set(['subscriptions/listen', 'server/discover']);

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
  /** When each open call began. */
  private readonly open = new Map<RpcId, number>();
  private lastEnded: { id: RpcId; began: number; ended: number } | undefined;
  private settle: (() => Promise<void>) | undefined;

  constructor(
    private readonly policy: SandboxPolicy & { envFiles?: string[] },
    private readonly timeline: Timeline,
    private readonly masker: Masker,
  ) {}

  async launch(launch: Launch, machine: Machine): Promise<RunningProcess> {
    const { policy, timeline, masker } = this;
    const { launchConfined, recordObservation } = await import('../sandbox/confined-launch.ts');
    const observe = (seen: Observation): unknown => recordObservation(timeline, seen, this.callAt(seen.at));
    const child = await launchConfined(launch, machine, { policy, masker, observe });
    this.settle = child.settle;
    noteEvent(timeline, 'confined', `It may reach ${policy.allowHosts.join(', ') || 'no host'}.`);
    return child;
  }

  noteMessage({ dir, value: { id, method } }: WireMessage): void {
    if (!isId(id)) return;
    if (dir === 'in' && method === undefined) this.noteEnd(id);
    else if (dir === 'out' && typeof method === 'string' && !NOT_A_CALL.has(method)) this.open.set(id, Date.now());
  }

  noteEnd(id: RpcId): void {
    const began = this.open.get(id);
    if (began === undefined) return;
    this.open.delete(id);
    this.lastEnded = { id, began, ended: Date.now() + 1 };
    // Written files, and attempts that nothing answered, are told only when asked for.
    if (this.open.size === 0) this.settle?.().catch(() => {});
  }

  /** An observation may arrive after the reply. Of several calls at once, the newest is taken. */
  private callAt(at: number): RpcId | undefined {
    const { lastEnded } = this;
    const running = [...this.open].findLast(([, began]) => began <= at);
    const justEnded = lastEnded && lastEnded.began <= at && at <= lastEnded.ended ? lastEnded : undefined;
    return justEnded && justEnded.began >= (running?.[1] ?? 0) ? justEnded.id : running?.[0];
  }
}
