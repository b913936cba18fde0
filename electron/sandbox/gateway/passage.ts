// Decides whether a request may really leave, and with which secrets.
import { covers, hostRuleOf, isOwnMachine, isSameHost, parseHost, withPort } from '../../base/host-rules.ts';
import type { NetworkPolicy } from '../../../shared/observations.ts';
import type { LinkedFiles } from './linked-files.ts';
import type { Swap } from './secret-swap.ts';

/** Where a connection was meant to go. */
export interface Destination {
  host: string;
  port: number;
  isTls?: boolean;
  /** The name that the client gave in the TLS handshake. */
  serverName?: string;
}

export interface Passage {
  origin: string;
  swaps: Swap[];
  /** A registry's. */
  authorization?: string;
}

export const defaultPort = (isTls: boolean | undefined): number => (isTls ? 443 : 80);

const originOf = (hostname: string, { isTls, port }: Destination): string =>
  new URL(`${isTls ? 'https' : 'http'}://${hostname}:${port}`).origin;

/** The host, if the connection, the handshake and each Host header all name the same one. */
function agreedHost(to: Destination, hostHeaders: string[]): string | undefined {
  const hostname = parseHost(withPort(to.host, to.port))?.hostname;
  if (!hostname) return undefined;
  const agrees = (claim: string): boolean => {
    const named = parseHost(claim);
    return named !== undefined && covers(named, hostname, to.port);
  };
  return [...hostHeaders, ...(to.serverName ? [to.serverName] : [])].every(agrees) ? hostname : undefined;
}

function swapsFor(
  { secretHosts, withheld = [] }: NetworkPolicy,
  hostname: string,
  { port, isTls }: Destination,
): Swap[] {
  const barred = withheld.filter(({ host }) => covers(hostRuleOf(host), hostname, port)).map(({ real }) => real);
  return secretHosts.filter(({ host, real }) => {
    const rule = parseHost(host);
    if (!rule || !covers(rule, hostname, port) || barred.includes(real)) return false;
    // Otherwise a server could have the secret cross the network in clear, just by asking for http.
    return isTls || isOwnMachine(hostname) || (rule.port !== undefined && rule.port !== 443);
  });
}

function registryPassage(policy: NetworkPolicy, hostname: string, to: Destination, path: string): Passage | undefined {
  const here = (policy.registries ?? [])
    .map(({ url, authorization }) => ({ url: new URL(url), authorization }))
    .filter(({ url }) => {
      const isTls = url.protocol === 'https:';
      const port = Number(url.port || defaultPort(isTls));
      return isSameHost(url.hostname, hostname) && port === to.port && isTls === Boolean(to.isTls);
    })
    .toSorted((a, b) => b.url.pathname.length - a.url.pathname.length);
  const origin = here[0]?.url.origin;
  if (!origin) return undefined;
  // A registry may keep its files elsewhere on its host, but its token is for its own folder.
  const { pathname } = new URL(origin + path.replace(/%2f|%5c/gi, '/'));
  const own = here.find(({ url }) => pathname.startsWith(url.pathname.replace(/\/?$/, '/')));
  return { origin, swaps: [], authorization: own?.authorization };
}

interface Asked {
  method: string;
  path: string;
  hostHeaders: string[];
  isPlainFetch: boolean;
}

const onlyFetches = ({ isPlainFetch, method }: Asked): boolean =>
  isPlainFetch && (method === 'GET' || method === 'HEAD');

/** For a file that a registry keeps on another host, which gets no token. */
export async function linkedPassage(
  linked: LinkedFiles,
  to: Destination,
  request: Asked,
): Promise<Passage | undefined> {
  const hostname = agreedHost(to, request.hostHeaders);
  if (!hostname || !request.path.startsWith('/') || !onlyFetches(request)) return undefined;
  const origin = originOf(hostname, to);
  return (await linked.has(origin + request.path)) ? { origin, swaps: [] } : undefined;
}

export function passageFor(policy: NetworkPolicy, to: Destination, request: Asked): Passage | undefined {
  const hostname = agreedHost(to, request.hostHeaders);
  if (!hostname || !request.path.startsWith('/')) return undefined;
  const registry = onlyFetches(request) ? registryPassage(policy, hostname, to, request.path) : undefined;
  const rule = policy.allowHosts.map(parseHost).find((allowed) => allowed && covers(allowed, hostname, to.port));
  if (!rule) return registry;
  return { ...registry, origin: originOf(rule.hostname, to), swaps: swapsFor(policy, hostname, to) };
}
