import type { Profile } from './profile.ts';
import type { AuditOptions } from './requests/audit.ts';
import type { SandboxPolicy } from './sandbox-policy.ts';

/** What an audit in the window takes from the server's sandbox policy. Rows that were left empty count for nothing. */
export function grantsOf({ sandbox }: Profile, { reachesHosts }: AuditOptions): Omit<SandboxPolicy, 'confined'> {
  const { allowHosts = [], secretHosts = [], mounts = [] } = sandbox ?? {};
  return {
    allowHosts: reachesHosts ? allowHosts.filter(Boolean) : [],
    secretHosts: secretHosts.filter(({ name, host }) => name || host),
    mounts: mounts.filter(Boolean),
  };
}
