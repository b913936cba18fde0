import { discoverAuthorizationServerMetadata, selectClientAuthMethod } from '@modelcontextprotocol/client';
import { keyAuthentication } from './client-identity.ts';
import { refusal } from './explain.ts';
import type { Errand } from './sign-in.ts';

/** Forgets the credentials, whatever happens next, and asks their issuer to revoke the tokens. */
export async function signOut({ setting, log, held, save }: Errand): Promise<void> {
  await save(undefined);
  log.add('Forget the tokens', 'They are gone from this machine.');
  if (!held?.tokens)
    return log.add('Revoke the tokens', 'None was held for this address and these settings.', { outcome: 'missed' });
  // The issuer is asked directly: the server may be down, or name another one by now.
  const metadata = await discoverAuthorizationServerMetadata(held.issuer, { fetchFn: log.fetchAs('Server metadata') });
  const endpoint = metadata && 'revocation_endpoint' in metadata && metadata.revocation_endpoint;
  if (typeof endpoint !== 'string')
    return log.add('Revoke the tokens', `${held.issuer} offers no revocation, so they stay valid until they expire.`, {
      outcome: 'missed',
    });
  const client = held.registered ?? { client_id: held.clientId ?? '', client_secret: setting.options.clientSecret };
  const method = selectClientAuthMethod(client, metadata?.token_endpoint_auth_methods_supported ?? []);
  for (const kind of ['refresh_token', 'access_token'] as const) {
    const token = held.tokens[kind];
    if (!token) continue;
    const headers = new Headers({ 'content-type': 'application/x-www-form-urlencoded' });
    const body = new URLSearchParams({ token, token_type_hint: kind });
    if (method === 'client_secret_basic')
      headers.set('authorization', `Basic ${btoa(`${client.client_id}:${client.client_secret}`)}`);
    else body.set('client_id', client.client_id);
    if (method === 'client_secret_post') body.set('client_secret', client.client_secret ?? '');
    await keyAuthentication(setting)?.(headers, body, endpoint, metadata);
    const name = kind.replace('_', ' ');
    const { ok, status } = await log.fetchAs(`Revoke the ${name}`)(endpoint, { method: 'POST', headers, body });
    // Many servers cannot revoke access tokens, which expire soon anyway.
    if (!ok && kind === 'refresh_token')
      throw refusal(
        `The tokens are gone from this machine, but revoking the ${name} was answered ${status}.`,
        'Revoke it in your account at the authorization server.',
      );
  }
}
