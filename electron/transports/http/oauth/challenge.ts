// What a server's refusal asks of the client.
import type { StepExchange } from '../../../../shared/oauth.ts';

export interface Challenge {
  /** `scope` is a 403 that asks for more than the token allows. */
  kind: 'token' | 'scope' | 'nonce';
  scopes: string[];
  resourceMetadata?: string;
  /** Whether the server takes DPoP-bound tokens and no others. */
  needsDpop: boolean;
  /** The server's own words. */
  reason?: string;
  exchange: StepExchange;
}

// A parameter, or else a bare word: a scheme, or the one token that some schemes carry.
const PART = /([\w!#$%&'*+.^`|~-]+)(?:[ \t]*=[ \t]*(?:"((?:[^"\\]|\\.)*)"|([^\s,"]*)))?/g;

/** The parameters of each challenge in a WWW-Authenticate header, by scheme. Names are in lower case. */
export function parseChallenges(header: string): Map<string, Map<string, string>> {
  const schemes = new Map<string, Map<string, string>>();
  let parameters: Map<string, string> | undefined;
  for (const [, name = '', quoted, bare] of header.matchAll(PART)) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? bare;
    if (value === undefined) schemes.set(name.toLowerCase(), (parameters = new Map()));
    else parameters?.set(name.toLowerCase(), value);
  }
  return schemes;
}

export function scopesOf(text: string | undefined): string[] {
  return text?.split(/\s+/).filter(Boolean) ?? [];
}

export function challengeOf(exchange: StepExchange): Challenge | undefined {
  const headers = exchange.responseHeaders?.filter(([name]) => name === 'www-authenticate') ?? [];
  const schemes = parseChallenges(headers.map(([, value]) => value).join(', '));
  const parameter = (name: string): string | undefined =>
    schemes.get('dpop')?.get(name) ?? schemes.get('bearer')?.get(name);
  const error = parameter('error');
  if (exchange.status !== 401 && !(exchange.status === 403 && error === 'insufficient_scope')) return undefined;
  return {
    kind: exchange.status === 403 ? 'scope' : error === 'use_dpop_nonce' ? 'nonce' : 'token',
    scopes: scopesOf(parameter('scope')),
    resourceMetadata: parameter('resource_metadata'),
    needsDpop: schemes.has('dpop') && !schemes.has('bearer'),
    reason: [error, parameter('error_description')].filter(Boolean).join(': ') || undefined,
    exchange,
  };
}
