// Enterprise-managed authorization: the user's ID token is traded for a grant that the authorization server takes.
import { buildDiscoveryUrls, IssuerMismatchError, requestJwtAuthorizationGrant } from '@modelcontextprotocol/client';
import * as z from 'zod';
import type { Discovered } from './discovery.ts';
import { refusal } from './explain.ts';
import type { FlowLog, FlowSetting } from './flow-log.ts';

// All that the trade needs. The SDK's discovery refuses a provider that lacks what only a browser sign-in uses.
const providerMetadata = z.object({ issuer: z.string(), token_endpoint: z.url() });

async function findTokenEndpoint(log: FlowLog, provider: string): Promise<string> {
  for (const { url } of buildDiscoveryUrls(provider)) {
    const response = await log.fetchAs('Provider metadata')(url);
    if (!response.ok) continue;
    const { issuer, token_endpoint: endpoint } = providerMetadata.parse(await response.json());
    if (issuer.replace(/\/$/, '') === provider.replace(/\/$/, '')) return endpoint;
    throw new IssuerMismatchError('metadata', provider, issuer);
  }
  throw refusal(
    `The identity provider ${provider} publishes no metadata at any of the usual addresses.`,
    "Give the ID token's iss claim as identityProvider (--idp).",
  );
}

export async function tradeIdToken(
  log: FlowLog,
  { options, endpoint }: FlowSetting,
  found: Discovered,
  scope: string | undefined,
): Promise<string> {
  const { identityProvider = '', assertion = '', clientId = '' } = options;
  const { jwtAuthGrant } = await requestJwtAuthorizationGrant({
    tokenEndpoint: await findTokenEndpoint(log, identityProvider),
    idToken: assertion,
    audience: found.issuer,
    resource: found.resource?.resource ?? endpoint,
    clientId: options.identityProviderClientId ?? clientId,
    clientSecret: options.identityProviderClientSecret,
    scope,
    fetchFn: log.fetchAs('Trade the ID token'),
  });
  return jwtAuthGrant;
}
