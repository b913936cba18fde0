import {
  type AuthorizationServerMetadata,
  discoverAuthorizationServerMetadata,
  selectClientAuthMethod,
} from '@modelcontextprotocol/client';
import { keyAuthentication } from './client-identity.ts';
import { digestOf, type IssuedToken } from './credentials.ts';
import { refusal } from './explain.ts';
import type { Errand } from './sign-in.ts';

/** Gives the answer's status. */
async function revoke(
  { setting, log, binding }: Errand,
  issued: IssuedToken,
  endpoint: string,
  metadata: AuthorizationServerMetadata,
): Promise<number> {
  const { kind, token, clientId = '', registered } = issued;
  const { options } = setting;
  // The options may be another client's by now, whose secret is not for this issuer.
  const knowsSecret = issued.binding === binding || issued.secretDigest === digestOf(options.clientSecret);
  const client = registered ?? { client_id: clientId, client_secret: knowsSecret ? options.clientSecret : undefined };
  const method = selectClientAuthMethod(client, metadata.token_endpoint_auth_methods_supported ?? []);
  const headers = new Headers({ 'content-type': 'application/x-www-form-urlencoded' });
  const body = new URLSearchParams({ token, token_type_hint: kind });
  if (method === 'client_secret_basic')
    headers.set('authorization', `Basic ${btoa(`${client.client_id}:${client.client_secret}`)}`);
  else body.set('client_id', client.client_id);
  if (method === 'client_secret_post') body.set('client_secret', client.client_secret ?? '');
  if (options.clientId === clientId) await keyAuthentication(setting)?.(headers, body, endpoint, metadata);
  log.hide(kind, token);
  if (registered?.client_secret) log.hide('client_secret', registered.client_secret);
  const send = log.fetchAs(`Revoke the ${kind.replace('_', ' ')}`);
  return (await send(endpoint, { method: 'POST', headers, body })).status;
}

/** The issuer is asked directly: the server may be down, or name another one by now. */
async function revokeAt(errand: Errand, issuer: string): Promise<void> {
  const { log } = errand;
  const metadata = await discoverAuthorizationServerMetadata(issuer, { fetchFn: log.fetchAs('Server metadata') });
  const endpoint = metadata && 'revocation_endpoint' in metadata && metadata.revocation_endpoint;
  if (!metadata || typeof endpoint !== 'string')
    return log.add('Revoke the tokens', `${issuer} offers no revocation, so they stay valid until they expire.`, {
      outcome: 'missed',
    });
  const newestFirst = errand.issued.filter((issued) => issued.issuer === issuer).toReversed();
  let refused: number | undefined;
  for (const issued of newestFirst.toSorted((a, b) => b.kind.localeCompare(a.kind))) {
    const status = await revoke(errand, issued, endpoint, metadata);
    // Many servers cannot revoke access tokens, which expire soon anyway.
    if (status >= 300 && issued.kind === 'refresh_token') refused ??= status;
  }
  if (refused)
    throw refusal(
      `The tokens are gone from this machine, but revoking the refresh token was answered ${refused}.`,
      'Revoke it in your account at the authorization server.',
    );
}

/** Forgets the credentials, whatever happens next, and asks each issuer to revoke every token that it issued. */
export async function signOut(errand: Errand): Promise<void> {
  const { log, issued, save } = errand;
  await save(undefined);
  log.add('Forget the tokens', 'They are gone from this machine.');
  if (issued.length === 0) return log.add('Revoke the tokens', 'None was held.', { outcome: 'missed' });
  const failures: unknown[] = [];
  for (const issuer of new Set(issued.map((token) => token.issuer).toReversed()))
    await revokeAt(errand, issuer).catch((error: unknown) => failures.push(error));
  if (failures.length > 0) throw failures[0];
}
