// What a plan would launch, in a form that is safe to show.
import { createHmac, randomBytes } from 'node:crypto';
import { placeholderFor } from '../../shared/entries.ts';
import type { Variable } from '../../shared/environment.ts';
import { asFailure, type Issue, toProblem } from '../../shared/failure.ts';
import type { Preview } from '../../shared/servers.ts';
import { reachByHost } from '../environment/host-policies.ts';
import { type PlacedVariable, placeVariables, suggestedAdditions } from '../environment/policy.ts';
import { riskOf, secretsInVariable } from '../environment/variable-rules.ts';
import { prepareLaunch } from '../process/launch.ts';
import type { Masker } from '../secrets/masker.ts';
import { replaceFindings } from '../secrets/secret-rules.ts';
import { type Launchable, type LaunchPlan, placeForServer } from './launch-plan.ts';

/** What the process is given, which may be a container's client. */
export function describeVariables(plan: LaunchPlan, masker: Masker, reveal = false): Variable[] {
  return described(placeVariables(plan.profile.environment.base, plan.assignments, plan.machine), plan, masker, reveal);
}

export function describeForServer(plan: LaunchPlan, masker: Masker, reveal = false): Variable[] {
  return described(placeForServer(plan), plan, masker, reveal);
}

function described(
  placed: PlacedVariable[],
  { profile, machine }: LaunchPlan,
  masker: Masker,
  reveal: boolean,
): Variable[] {
  const judge = (name: string, value: string): { shown: string; kind?: string } => {
    const findings = secretsInVariable(name, value, profile.environment.corrections);
    // A value that is not saved yet must not take the placeholder of the one that is, which a click would reveal.
    const ownName = masker.reveal(name) === undefined ? name : `${name}.unsaved`;
    // By position first, since a value too short or too common to mask everywhere must still be hidden here.
    const masked = masker.mask(
      replaceFindings(value, findings, (secret) => placeholderFor(masker.nameOf(secret) ?? ownName)),
    );
    return {
      shown: reveal ? value : masked,
      kind: findings[0]?.kind ?? (masked === value ? undefined : 'holds another secret'),
    };
  };
  const hostsOf = reachByHost(machine);
  return placed.map((variable) => {
    const { name, value, replaces } = variable;
    const judged = value === null ? undefined : judge(name, value);
    return {
      ...variable,
      value: judged?.shown ?? null,
      secret: judged?.kind !== undefined,
      secretKind: judged?.kind,
      risk: riskOf(name),
      hosts: hostsOf(variable),
      replaces: replaces && judge(name, replaces).shown,
    };
  });
}

// Keyed, so that a digest cannot be used to guess a short secret.
const DIGEST_KEY = randomBytes(16);

export function environmentDigest({
  target,
  container,
}: Launchable & Pick<LaunchPlan, 'container'>): string | undefined {
  if (!target || !('stdio' in target)) return undefined;
  return createHmac('sha256', DIGEST_KEY)
    .update(
      JSON.stringify([
        target.stdio.inheritEnvironmentVariables,
        target.stdio.environmentVariables,
        container?.passings,
      ]),
    )
    .digest('hex');
}

/** Faults that only the disk can show: a missing folder or command, an unreadable certificate. */
async function checkOnDisk(
  { target, machine }: LaunchPlan,
  masker: Masker,
): Promise<Pick<Preview, 'executable' | 'executableProblem'> & { issues?: Issue[] }> {
  try {
    if (!target) return {};
    if ('stdio' in target) return { executable: masker.mask(prepareLaunch(target.stdio, machine).executable) };
    const { createRoute } = await import('../transports/http/index.ts');
    await createRoute(target.http, machine).dispatcher.close();
    return {};
  } catch (error) {
    const { issues } = asFailure(error).details;
    return issues ? { issues } : { executableProblem: toProblem(error, masker.mask) };
  }
}

/** For a restart, which must not give up a working server for one that cannot start. */
export async function withFaultsOnDisk(plan: LaunchPlan, masker: Masker): Promise<LaunchPlan> {
  const { issues = [], executableProblem } = await checkOnDisk(plan, masker);
  if (executableProblem) issues.push({ field: 'command', message: executableProblem.message });
  return issues.length > 0 ? { ...plan, issues, target: undefined, options: undefined } : plan;
}

export async function previewPlan(plan: LaunchPlan, masker: Masker, source: string): Promise<Preview> {
  const variables = plan.profile.transport === 'stdio' ? describeForServer(plan, masker) : [];
  const { container } = plan;
  const { issues = [], ...executable } = await checkOnDisk(plan, masker);
  return {
    issues: [...plan.issues, ...issues].map(({ field, message }) => ({ field, message: masker.mask(message) })),
    variables,
    environmentDigest: environmentDigest(plan),
    suggestions: suggestedAdditions(variables, plan.machine),
    source,
    container: container && {
      engine: container.engine,
      problems: container.problems.map((problem) => masker.mask(problem)),
    },
    ...executable,
  };
}
