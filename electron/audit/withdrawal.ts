// Takes a real secret away from a host that the reviewer does not expect it to go to, and gives it back.
import type { SecretRoute } from '../../shared/audit.ts';
import { fileOf, keyOf, namesFile, type SandboxPolicy } from '../../shared/sandbox-policy.ts';
import { hostRuleOf, isOneHost, isOwnMachine, withPort } from '../base/host-rules.ts';
import type { Withdrawal } from '../storage/audit-records.ts';

/** Spells a file's name as reports do. */
export type Spelling = (route: SecretRoute) => SecretRoute;

/** The user may have named a secret in a file by the file alone, or by its key. */
export function isSameRoute(typed: SecretRoute, { name, host }: SecretRoute): boolean {
  return [name.trim(), fileOf(name), keyOf(name)].includes(typed.name.trim()) && isOneHost(typed.host, host);
}

const isAllowed = ({ allowHosts }: SandboxPolicy, host: string): boolean =>
  allowHosts.some((allowed) => isOneHost(allowed, host));

/** What is left of a secret host without `host`: one that had no port keeps the other allowed ones that are known. */
function narrowed(typed: SecretRoute, host: string, policy: SandboxPolicy, used: string[]): SecretRoute[] {
  const { hostname } = hostRuleOf(host);
  const others = [...policy.allowHosts, ...used]
    .filter((other) => isOneHost(other, typed.host) && !isOneHost(other, host) && isAllowed(policy, other))
    .flatMap((other) => hostRuleOf(other).port ?? []);
  // Naming any other port would let the secret cross the network over plain http.
  const nameable = others.filter((port) => port === 443 || isOwnMachine(hostname));
  if (nameable.length < others.length && !isAllowed(policy, host)) return [typed];
  return [...new Set(nameable)].map((port) => ({ ...typed, host: withPort(typed.host.trim(), port) }));
}

/** Nothing, if the policy gives the secret no way to that host. `used` is where the secret was seen to go. */
export function withdrawn(
  policy: SandboxPolicy,
  route: SecretRoute,
  asReported: Spelling = (typed) => typed,
  used: string[] = [],
): SandboxPolicy | undefined {
  const { realSecrets } = policy;
  const secretHosts = policy.secretHosts.flatMap((typed) =>
    isSameRoute(asReported(typed), route) ? narrowed(typed, route.host, policy, used) : typed,
  );
  // A file's secrets are decoys under any policy.
  const holdsReal =
    !namesFile(route) &&
    (realSecrets?.includes(route.name) ?? true) &&
    !secretHosts.some(({ name }) => name === route.name);
  // A key in a file may have been named by a variable that holds it too.
  const unrouted = policy.secretHosts
    .filter((typed) => !namesFile(typed) && !secretHosts.some(({ name }) => name === typed.name))
    .map(({ name }) => name);
  const wasRouted = policy.secretHosts.some((typed) => !secretHosts.includes(typed));
  if (!wasRouted && !(holdsReal && isAllowed(policy, route.host))) return undefined;
  // A secret that has lost its last host would otherwise be handed to the server itself.
  const withheld = [...unrouted, ...(holdsReal ? [route.name] : [])];
  const stillReal = withheld.length > 0 ? (realSecrets ?? []).filter((name) => !withheld.includes(name)) : realSecrets;
  return { ...policy, secretHosts, realSecrets: stillReal };
}

const without = (routes: SecretRoute[], others: SecretRoute[]): SecretRoute[] =>
  routes.filter(({ name, host }) => !others.some((other) => other.name === name && other.host === host));

export function withdrawalOf(route: SecretRoute, before: SandboxPolicy, after: SandboxPolicy): Withdrawal {
  return {
    route,
    taken: without(before.secretHosts, after.secretHosts),
    left: without(after.secretHosts, before.secretHosts),
  };
}

/** Puts back the secret hosts that were taken, but for the routes that are still `refused`. The server keeps its decoys. */
export function restored(
  policy: SandboxPolicy,
  { taken, left }: Withdrawal,
  refused: SecretRoute[],
  asReported: Spelling,
  used: string[],
): SandboxPolicy {
  const { secretHosts: back } = refused.reduce((rest, route) => withdrawn(rest, route, asReported, used) ?? rest, {
    ...policy,
    secretHosts: taken,
  });
  return { ...policy, secretHosts: [...without(policy.secretHosts, [...left, ...back]), ...back] };
}

export function describeWithdrawal(
  { name, host }: SecretRoute,
  before: SandboxPolicy,
  after: SandboxPolicy,
  disconnected: boolean,
): string {
  const isFile = namesFile({ name });
  const kept = after.secretHosts.filter((route) => !before.secretHosts.includes(route)).map((route) => route.host);
  return [
    isAllowed(before, host)
      ? `${host} no longer gets the real ${name}${after.confined ? '' : ' in audits'}.`
      : `${host} is not an allowed host, and will not get the real ${name} if you allow it.`,
    kept.length > 0 && `Of that host, only ${kept.join(' and ')} can still get it.`,
    !after.confined && 'Only a confined connection keeps a secret from a host.',
    isFile && 'While that host is allowed, the server can still send it the rest of the file.',
    after.confined && after.realSecrets && !before.realSecrets && 'The server now holds a decoy of every secret.',
    disconnected && 'Its connection was ended.',
  ]
    .filter(Boolean)
    .join(' ');
}
