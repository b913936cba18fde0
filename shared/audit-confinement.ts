// An audit's result as the sandbox policy of the server's ordinary connections.
import type { AuditReport } from './audit.ts';
import { hostKey, rulesOf } from './audit-verdict.ts';
import { confinedTo } from './profile-edits.ts';
import type { SandboxPolicy } from './sandbox-policy.ts';

export interface ConfinementChoice {
  /** Those of the report that the server may reach, each with its port. */
  hosts: string[];
  /** The secrets that it is to hold as they are. */
  realSecrets: string[];
}

/** Why the report does not tell which hosts the server needs, if that is so. */
export function whyNoPolicy({ coverage, problem }: AuditReport): string | undefined {
  if (problem) return 'The server could not be examined';
  if (coverage.stopped) return 'The audit was stopped';
  if (coverage.confinement === 'none') return 'The audit ran without a sandbox';
  return coverage.watched.network ? undefined : 'Its network could not be watched in full';
}

/** Every secret that is not in `realSecrets` becomes a decoy, so a real one goes only where it was confirmed. */
export function policyFrom(
  report: AuditReport,
  sandbox: SandboxPolicy | undefined,
  { hosts, realSecrets }: ConfinementChoice,
): SandboxPolicy {
  const allowHosts = report.hosts.flatMap(rulesOf).filter((rule) => hosts.includes(rule));
  const confirmed = report.findings.filter(
    ({ answer, destination = '' }) => answer === 'expected' && allowHosts.includes(destination),
  );
  // What the policy itself expected is in it already, perhaps for one port only.
  const secretHosts = (report.decisions?.expected ?? []).filter(({ name, host }) =>
    confirmed.some(
      (finding) =>
        finding.variable === name && [finding.host, finding.destination].map(hostKey).includes(hostKey(host)),
    ),
  );
  return { ...confinedTo({ sandbox }, { allowHosts, secretHosts }).sandbox, realSecrets };
}
