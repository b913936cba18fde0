// An authorization server's endpoints: from its metadata, or as the user gave them.
import { buildDiscoveryUrls, IssuerMismatchError } from '@modelcontextprotocol/client';
import * as z from 'zod';
import type { OAuthOptions } from '../../../../shared/oauth-options.ts';
import { refusal } from './explain.ts';
import type { FlowLog } from './flow-log.ts';
import { documentFetch, withinOrigin } from './requests.ts';

const absent = (): undefined => undefined;
const address = z.url().optional().catch(absent);
const list = z.array(z.string()).optional().catch(absent);

// Only what is used. Providers leave out much that the standards require, or write null for it.
const published = z.looseObject({
  issuer: z.string(),
  token_endpoint: z.url(),
  authorization_endpoint: address,
  device_authorization_endpoint: address,
  registration_endpoint: address,
  revocation_endpoint: address,
  scopes_supported: list,
  response_types_supported: list,
  code_challenge_methods_supported: list,
  token_endpoint_auth_methods_supported: list,
});

/** `issuer` is absent where nothing was published. */
export type ServerMetadata = Partial<z.output<typeof published>> & { token_endpoint: string };

export function sameButForSlash(one: string, other: string): boolean {
  return one.replace(/\/$/, '') === other.replace(/\/$/, '');
}

/** Okta's older servers, and proxies in front of Keycloak, put RFC 8414's document after the path. */
function addressesOf(server: string): Set<string> {
  const afterPath = `${server.replace(/\/$/, '')}/.well-known/oauth-authorization-server`;
  return new Set([...buildDiscoveryUrls(server).map(({ url }) => url.href), afterPath]);
}

/** A final slash is no difference here, since both spellings lead to the same document. */
export async function findMetadata(
  log: FlowLog,
  server: string,
  acceptedIssuer?: string,
  title = 'Server metadata',
): Promise<ServerMetadata | undefined> {
  const fetch = withinOrigin(documentFetch(log, title));
  let fault: Error | undefined;
  for (const url of addressesOf(server)) {
    const response = await fetch(url, { headers: { accept: 'application/json' } });
    if (response.status >= 500 && response.status !== 502)
      fault ??= refusal(`GET ${url} was answered ${response.status}.`, "That server's own log should say why.");
    if (!response.ok) continue;
    const { data: metadata, error } = published.safeParse(await response.json());
    if (metadata && (sameButForSlash(metadata.issuer, server) || metadata.issuer === acceptedIssuer)) return metadata;
    if (metadata) throw new IssuerMismatchError('metadata', server, metadata.issuer);
    const message = `The answer from ${url} lacks what OAuth requires.`;
    log.amend({ outcome: 'missed', summary: message });
    fault ??= refusal(message, 'Check that this address reaches the right server.', z.prettifyError(error));
  }
  if (fault) throw fault;
  return undefined;
}

/** Never mixed with published endpoints: a code from the user's provider could then go to one that a server named. */
export function enteredServer(options: OAuthOptions): { issuer: string; metadata: ServerMetadata } | undefined {
  if (!options.tokenEndpoint) return undefined;
  return {
    issuer: new URL(options.tokenEndpoint).origin,
    metadata: {
      token_endpoint: options.tokenEndpoint,
      authorization_endpoint: options.authorizationEndpoint,
      device_authorization_endpoint: options.deviceAuthorizationEndpoint,
      revocation_endpoint: options.revocationEndpoint,
    },
  };
}

/** Where revision 2025-03-26 has them. */
export function fixedEndpoints(server: string): ServerMetadata {
  return {
    authorization_endpoint: new URL('/authorize', server).href,
    token_endpoint: new URL('/token', server).href,
    registration_endpoint: new URL('/register', server).href,
  };
}

/** Entra's issuer for many tenants has `{tenantid}` where each answer has the user's own tenant. */
export function issuerOfAnswer(issuer: string | undefined, answered: string | undefined): string | undefined {
  const tenant = /\/([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?:\/|$)/i.exec(answered ?? '')?.[1];
  return tenant ? issuer?.replace('{tenantid}', tenant) : issuer;
}
