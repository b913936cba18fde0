// Enterprise-managed authorization: the user's ID token is traded for a grant that the authorization server takes.
import { requestJwtAuthorizationGrant } from '@modelcontextprotocol/client';
import type { Discovered } from './discovery.ts';
import { refusal } from './explain.ts';
import type { FlowLog, FlowSetting } from './flow-log.ts';
import { findMetadata } from './metadata.ts';

async function findTokenEndpoint(log: FlowLog, provider: string): Promise<string> {
  const metadata = await findMetadata(log, provider, undefined, 'Provider metadata');
  if (metadata) return metadata.token_endpoint;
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
