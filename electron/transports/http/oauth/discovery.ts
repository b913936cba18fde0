// From an endpoint to its authorization server, and the scopes to ask that for.
import {
  checkResourceAllowed,
  discoverOAuthProtectedResourceMetadata,
  type OAuthProtectedResourceMetadata,
} from '@modelcontextprotocol/client';
import { warn } from '../../../../shared/entries.ts';
import { Failure } from '../../../../shared/failure.ts';
import type { OAuthOptions } from '../../../../shared/oauth-options.ts';
import { asksUser } from '../../../../shared/oauth.ts';
import { explain, refusal } from './explain.ts';
import type { FlowLog, FlowSetting } from './flow-log.ts';
import { enteredServer, findMetadata, fixedEndpoints, sameButForSlash, type ServerMetadata } from './metadata.ts';
import { documentFetch } from './requests.ts';

export interface Discovered {
  /** Whom the credentials belong to. Never an issuer that the user only accepted, which any server could claim. */
  issuer: string;
  /** Absent for a server of revision 2025-03-26. */
  resource?: OAuthProtectedResourceMetadata;
  metadata: ServerMetadata;
}

async function findResource(log: FlowLog, endpoint: URL, named: string | undefined): Promise<Discovered['resource']> {
  const fetch = documentFetch(log, 'Resource metadata');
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
  { endpoint, options, timeline }: FlowSetting,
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
  const entered = enteredServer(options);
  if (entered) return { ...entered, resource };
  const named = resource?.authorization_servers ?? [];
  const offered = named.length > 0 ? named : [`${endpoint.origin}/`];
  const server = options.authServerSelector ? options.authServerSelector(offered) : offered[0];
  if (server === undefined || !URL.canParse(server) || (named.length > 0 && !named.includes(server)))
    throw refusal(
      options.authServerSelector
        ? 'The authorization server that you chose is not one that the server names.'
        : 'The authorization server that the server names is not a URL.',
      `It names ${offered.join(', ')}.`,
    );
  const metadata = await findMetadata(log, server, options.acceptedIssuer);
  if (!metadata && (resource || server !== offered[0]))
    throw refusal(
      `The authorization server ${server} publishes no metadata at any of the usual addresses.`,
      '"authorization_servers" in the resource metadata must hold its issuer, with any path such as /realms/NAME. If it has no metadata, give its endpoints (--authorization-endpoint, --token-endpoint).',
    );
  const issuer = metadata?.issuer ?? server;
  if (named.includes(server) && server !== issuer && server !== `${issuer}/`)
    warn(
      timeline,
      'authorization',
      `The server names ${server}, whose issuer is ${issuer}. Other hosts may refuse that.`,
    );
  return {
    issuer: sameButForSlash(issuer, server) ? issuer : server,
    resource,
    metadata: metadata ?? fixedEndpoints(server),
  };
}

export function chooseScopes(
  options: OAuthOptions,
  { resource, metadata }: Discovered,
  challenged: string[],
  earlier: string[],
): string[] {
  const wanted =
    [challenged, earlier, resource?.scopes_supported ?? []].find((list) => list.length > 0) ?? options.scopes;
  const offline = asksUser(options.grant) && metadata.scopes_supported?.includes('offline_access');
  const scopes = [...new Set([...earlier, ...wanted, ...(offline ? ['offline_access'] : [])])];
  return options.scopeSelector ? (options.scopeSelector(scopes) ?? []) : (options.exactScopes ?? scopes);
}
