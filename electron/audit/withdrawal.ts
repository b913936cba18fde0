// Takes a real secret away from a host that the reviewer does not expect it to go to.
import type { SecretRoute } from '../../shared/audit.ts';
import { namesFile, type SandboxPolicy } from '../../shared/sandbox-policy.ts';
import { isSameHost, parseHost } from '../base/host-rules.ts';

/** A report gives an IPv6 address without brackets. */
const hostnameOf = (host: string): string => (parseHost(host.trim()) ?? parseHost(`[${host}]`))?.hostname ?? host;

/** An answer is about a host, whatever the port. */
const isOneHost = (a: string, b: string): boolean => isSameHost(hostnameOf(a), hostnameOf(b));

export function isSameRoute(a: SecretRoute, b: SecretRoute): boolean {
  return a.name.trim() === b.name.trim() && isOneHost(a.host, b.host);
}

/** Nothing, if the policy gives the secret no way to that host. `asReported` spells a file's name as reports do. */
export function withdrawn(
  policy: SandboxPolicy,
  route: SecretRoute,
  asReported: (route: SecretRoute) => SecretRoute = (typed) => typed,
): SandboxPolicy | undefined {
  const { allowHosts, realSecrets } = policy;
  const secretHosts = policy.secretHosts.filter((typed) => !isSameRoute(asReported(typed), route));
  // A file's secrets are decoys under any policy.
  const holdsReal =
    !namesFile(route) &&
    (realSecrets?.includes(route.name) ?? true) &&
    !secretHosts.some(({ name }) => name === route.name);
  const wasRouted = secretHosts.length < policy.secretHosts.length;
  if (!wasRouted && !(holdsReal && allowHosts.some((host) => isOneHost(host, route.host)))) return undefined;
  // A secret that has lost its last host would otherwise be handed to the server itself.
  const stillReal = holdsReal ? (realSecrets ?? []).filter((name) => name !== route.name) : realSecrets;
  return { ...policy, secretHosts, realSecrets: stillReal };
}

export function describeWithdrawal(
  { name, host }: SecretRoute,
  before: SandboxPolicy,
  after: SandboxPolicy,
  disconnected: boolean,
): string {
  const isFile = namesFile({ name });
  return [
    `${host} no longer gets the real ${isFile ? 'secrets in ' : ''}${name}${after.confined ? '' : ' in audits'}.`,
    !after.confined && 'A connection still hands the server its real secrets, until you confine it.',
    isFile && 'While that host is allowed, the server can still send it the rest of the file.',
    after.confined && after.realSecrets && !before.realSecrets && 'The server now holds a decoy of every secret.',
    disconnected && 'Its connection was ended.',
  ]
    .filter(Boolean)
    .join(' ');
}
