// From an endpoint to its authorization server, and the scopes to ask that for.
import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  type OAuthProtectedResourceMetadata,
} from '@modelcontextprotocol/client';
import { Failure } from '../../../../shared/failure.ts';
import type { OAuthOptions } from '../../../../shared/oauth-options.ts';
import { explain, refusal } from './explain.ts';
import type { FlowLog, FlowSetting } from './flow-log.ts';

export interface Discovered {
  /** As the server wrote it. */
  server: string;
  issuer: string;
  /** Both are absent for a server of revision 2025-03-26, whose endpoints are at fixed paths. */
  resource?: OAuthProtectedResourceMetadata;
  metadata?: AuthorizationServerMetadata;
}

async function findResource(log: FlowLog, endpoint: URL, named: string | undefined): Promise<Discovered['resource']> {
  const fetch = log.fetchAs('Resource metadata');
  for (const resourceMetadataUrl of new Set([URL.parse(named ?? '-')?.href, undefined])) {
    try {
      return await discoverOAuthProtectedResourceMetadata(endpoint, { resourceMetadataUrl }, fetch);
    } catch (error) {
      if (error instanceof Failure) throw error;
      const step = log.flow.steps.at(-1);
      if (step?.outcome === 'done') log.amend({ outcome: 'missed', summary: explain(error, step.exchange).message });
    }
  }
  return undefined;
}

export async function discover(
  log: FlowLog,
  { endpoint, options }: FlowSetting,
  resourceMetadata: string | undefined,
): Promise<Discovered> {
  const resource = await findResource(log, endpoint, resourceMetadata);
  const allowed = (name: string): boolean =>
    URL.canParse(name) && checkResourceAllowed({ requestedResource: endpoint, configuredResource: name });
  if (resource && !allowed(resource.resource))
    throw refusal(
      `The metadata is for the resource ${resource.resource}, not for ${endpoint.href}.`,
      'A token would be for another server. Connect to that address, or mend "resource" in the metadata. Behind a proxy it must be the public address.',
    );
  const offered = resource?.authorization_servers?.length ? resource.authorization_servers : [`${endpoint.origin}/`];
  const server = options.authServerSelector ? options.authServerSelector(offered) : offered[0];
  if (server === undefined || !offered.includes(server))
    throw refusal(
      'The authorization server that you chose is not one that the server names.',
      `It names ${offered.join(', ')}.`,
    );
  const metadata = await discoverAuthorizationServerMetadata(server, { fetchFn: log.fetchAs('Server metadata') });
  if (resource && !metadata)
    throw refusal(
      `The authorization server ${server} publishes no metadata at any of the usual addresses.`,
      '"authorization_servers" in the resource metadata must hold its issuer, with any path such as /realms/NAME.',
    );
  return { server, issuer: metadata?.issuer ?? server, resource, metadata };
}

export function chooseScopes(
  options: OAuthOptions,
  { resource, metadata }: Discovered,
  challenged: string[],
  earlier: string[],
): string[] {
  const wanted =
    [challenged, earlier, resource?.scopes_supported ?? []].find((list) => list.length > 0) ?? options.scopes;
  const offline = options.grant === 'authorization_code' && metadata?.scopes_supported?.includes('offline_access');
  const scopes = [...new Set([...earlier, ...wanted, ...(offline ? ['offline_access'] : [])])];
  return options.scopeSelector ? (options.scopeSelector(scopes) ?? []) : scopes;
}
