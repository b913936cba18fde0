// How requests reach an endpoint: directly or through a proxy, and with which certificates.
import { lookup } from 'node:dns';
import { readFileSync } from 'node:fs';
import type { LookupFunction } from 'node:net';
import { resolve } from 'node:path';
import { createSecureContext, type SecureContext } from 'node:tls';
import { Agent, type Dispatcher, ProxyAgent } from 'undici';
import { headerIn } from '../../../shared/entries.ts';
import packageJson from '../../../package.json' with { type: 'json' };
import { invalidOptions, messageOf } from '../../../shared/failure.ts';
import { NO_PROXY } from '../../../shared/defaults.ts';
import type { HttpOptions } from '../../../shared/options.ts';
import { type Machine, parentVariables } from '../../environment/machine.ts';
import { trustedAuthorities } from './system-trust.ts';

/** Sign-in gateways set cookies that pass Node's 16 KiB. */
const LARGEST_HEADERS = 256 * 1024;
/** Shorter than balancers allow, whatever the Keep-Alive header of the server behind them promises. */
const LONGEST_IDLE = 4000;

export interface Route {
  dispatcher: Dispatcher;
  /** The proxy's origin, without its credentials. */
  proxy: string | undefined;
}

function exemptFromProxy(url: URL, exemptions: string): boolean {
  const hostname = url.hostname.replace(/^\[|\]$/g, '');
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  return exemptions
    .toLowerCase()
    .split(/[\s,]+/)
    .some((exemption) => {
      const [, name = exemption, onlyPort = port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(exemption) ?? [];
      const domain = name.replace(/^\*?\.|^\[|\]$/g, '');
      return (
        exemption === '*' ||
        (domain !== '' && onlyPort === port && (hostname === domain || hostname.endsWith(`.${domain}`)))
      );
    });
}

export function proxyFor(url: URL, option: string | undefined, machine: Machine): URL | undefined {
  if (option) return option === NO_PROXY ? undefined : new URL(option);
  const parent = parentVariables(machine);
  const variable = (name: string): string | undefined => parent.get(name) || parent.get(name.toUpperCase());
  const address = (url.protocol === 'https:' && variable('https_proxy')) || variable('http_proxy');
  if (!address || exemptFromProxy(url, variable('no_proxy') ?? '')) return undefined;
  const proxy = URL.parse(address.includes('://') ? address : `http://${address}`);
  if (proxy && /^https?:$/.test(proxy.protocol)) return proxy;
  throw invalidOptions([
    {
      field: 'proxy',
      message: `the proxy variable in the environment is not an http or https URL; give one here, or "${NO_PROXY}"`,
    },
  ]);
}

function readPem(
  options: HttpOptions,
  field: 'caFile' | 'clientCertificateFile' | 'clientKeyFile',
  machine: Machine,
): string | undefined {
  const file = options[field];
  if (!file) return undefined;
  try {
    const pem = readFileSync(resolve(machine.cwd, file), 'utf8');
    if (pem.includes('-----BEGIN ')) return pem;
  } catch (error) {
    throw invalidOptions([{ field, message: `cannot be read: ${messageOf(error)}` }]);
  }
  throw invalidOptions([{ field, message: `${file} is not a PEM file` }]);
}

function certificatesFor(options: HttpOptions, machine: Machine): SecureContext | undefined {
  const authority = readPem(options, 'caFile', machine);
  const cert = readPem(options, 'clientCertificateFile', machine);
  const identity = cert
    ? { cert, key: readPem(options, 'clientKeyFile', machine) ?? cert, passphrase: options.clientKeyPassphrase }
    : undefined;
  try {
    if (identity) createSecureContext(identity);
  } catch (error) {
    throw invalidOptions([
      {
        field: 'clientKeyFile',
        message: `does not give a usable key for the certificate; check it and its passphrase (${messageOf(error)})`,
      },
    ]);
  }
  if (new URL(options.endpoint).protocol !== 'https:') return undefined;
  return createSecureContext({ ...identity, ca: trustedAuthorities(machine).concat(authority ?? []) });
}

// Many hosts files list only one of localhost's two addresses, and servers bind either.
const lookUpBothLoopbacks: LookupFunction = (hostname, options, callback) => {
  if (hostname !== 'localhost') return lookup(hostname, options, callback);
  process.nextTick(callback, null, [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ]);
};

export function userAgentOf({ additionalHeaders }: HttpOptions): string {
  return headerIn(Object.entries(additionalHeaders), 'user-agent') ?? `Porthole/${packageJson.version}`;
}

export function createRoute(options: HttpOptions, machine: Machine, http2 = false): Route {
  const { socketPath } = options;
  const endpoint = new URL(options.endpoint);
  const proxy = socketPath ? undefined : proxyFor(endpoint, options.proxy, machine);
  const socket = {
    timeout: options.connectionTimeout,
    autoSelectFamily: true,
    // Node gives up on an address after 250 ms, which a slow link or a busy machine can need.
    autoSelectFamilyAttemptTimeout: 2500,
    lookup: lookUpBothLoopbacks,
  };
  const secureContext = certificatesFor(options, machine);
  const connect = { ...socket, secureContext, socketPath, allowH2: http2, useH2c: http2 };
  const limits = {
    // Calls and streams may be silent for as long as they like.
    headersTimeout: 0,
    bodyTimeout: 0,
    maxHeaderSize: LARGEST_HEADERS,
    keepAliveMaxTimeout: LONGEST_IDLE,
  };
  if (!proxy) return { dispatcher: new Agent({ ...limits, connect }), proxy: undefined };
  // Plain http is forwarded rather than tunnelled, as curl does: many proxies allow CONNECT to port 443 only.
  const dispatcher = new ProxyAgent({
    ...limits,
    uri: Object.assign(proxy, { pathname: '', search: '', hash: '' }).href,
    proxyTunnel: false,
    // For the CONNECT. A forwarded request has headers of its own.
    headers: secureContext && { 'user-agent': userAgentOf(options) },
    proxyTls: { ...socket, ca: proxy.protocol === 'https:' ? trustedAuthorities(machine) : undefined },
    requestTls: connect,
  });
  return { dispatcher, proxy: proxy.origin };
}
