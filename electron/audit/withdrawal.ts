// Takes a real secret away from a host that the reviewer does not expect it to go to.
import type { SecretRoute } from '../../shared/audit.ts';
import { fileOf, keyOf, namesFile, type SandboxPolicy } from '../../shared/sandbox-policy.ts';
import { type HostRule, isSameHost, parseHost } from '../base/host-rules.ts';

/** A report gives an IPv6 address without brackets. */
const ruleOf = (host: string): HostRule =>
  parseHost(host.trim()) ?? parseHost(`[${host}]`) ?? { hostname: host, port: undefined };

/** A host without a port stands for each of its ports. */
function isOneHost(first: string, second: string): boolean {
  const [a, b] = [ruleOf(first), ruleOf(second)];
  return isSameHost(a.hostname, b.hostname) && (a.port ?? b.port) === (b.port ?? a.port);
}

/** The user may have named a secret in a file by the file alone, or by its key. */
export function isSameRoute(typed: SecretRoute, { name, host }: SecretRoute): boolean {
  return [name.trim(), fileOf(name), keyOf(name)].includes(typed.name.trim()) && isOneHost(typed.host, host);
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
  // A key in a file may have been named by a variable that holds it too.
  const unrouted = policy.secretHosts
    .filter((typed) => !namesFile(typed) && !secretHosts.some(({ name }) => name === typed.name))
    .map(({ name }) => name);
  const wasRouted = secretHosts.length < policy.secretHosts.length;
  if (!wasRouted && !(holdsReal && allowHosts.some((host) => isOneHost(host, route.host)))) return undefined;
  // A secret that has lost its last host would otherwise be handed to the server itself.
  const withheld = [...unrouted, ...(holdsReal ? [route.name] : [])];
  const stillReal = withheld.length > 0 ? (realSecrets ?? []).filter((name) => !withheld.includes(name)) : realSecrets;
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
    `${host} no longer gets the real ${name}${after.confined ? '' : ' in audits'}.`,
    !after.confined && 'A connection still hands the server its real secrets, until you confine it.',
    isFile && 'While that host is allowed, the server can still send it the rest of the file.',
    after.confined && after.realSecrets && !before.realSecrets && 'The server now holds a decoy of every secret.',
    disconnected && 'Its connection was ended.',
  ]
    .filter(Boolean)
    .join(' ');
}
