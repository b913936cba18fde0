// Hosts as a user names them for a sandbox: `api.example`, or `localhost:8080`.

export interface HostRule {
  /** As a URL has it: lower case, with an IPv6 address in brackets. */
  hostname: string;
  /** Any port, if absent. */
  port: number | undefined;
}

export const HOST_FORMS = 'a host with an optional port, such as api.example.com or localhost:8080';
const HOST_AND_PORT = /^([\p{L}\p{N}_.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/iu;
const OWN_MACHINE = new Set(['localhost', '127.0.0.1', '[::1]']);

/** Undefined for anything else, such as a URL or a pattern. */
export function parseHost(text: string): HostRule | undefined {
  const [, name, digits] = HOST_AND_PORT.exec(text) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (!name || port === 0 || (port ?? 0) > 65_535 || !URL.canParse(`http://${name}`)) return undefined;
  return { hostname: new URL(`http://${name}`).hostname.replace(/\.$/, ''), port };
}

export const isOwnMachine = (hostname: string): boolean => OWN_MACHINE.has(hostname);

/** The three names of the user's own machine count as one. */
export function isSameHost(a: string, b: string): boolean {
  return a === b || (isOwnMachine(a) && isOwnMachine(b));
}

export function covers(rule: HostRule, hostname: string, port: number): boolean {
  return isSameHost(rule.hostname, hostname) && (rule.port ?? port) === port;
}

/** For any text. A report gives an IPv6 address without brackets. */
export const hostRuleOf = (host: string): HostRule =>
  parseHost(host.trim()) ?? parseHost(`[${host}]`) ?? { hostname: host, port: undefined };

/** A host without a port stands for each of its ports. */
export function isOneHost(first: string, second: string): boolean {
  const [a, b] = [hostRuleOf(first), hostRuleOf(second)];
  return isSameHost(a.hostname, b.hostname) && (a.port ?? b.port) === (b.port ?? a.port);
}

export const withinReach = <Route extends { host: string }>(routes: Route[], allowHosts: string[]): Route[] =>
  routes.filter(({ host }) => allowHosts.some((allowed) => isOneHost(allowed, host)));

export function withPort(host: string, port: number): string {
  return `${host.includes(':') && !host.startsWith('[') ? `[${host}]` : host}:${port}`;
}
