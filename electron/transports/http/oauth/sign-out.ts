import { ClientRequests } from './client-requests.ts';
import { digestOf, type IssuedToken } from './credentials.ts';
import { refusal } from './explain.ts';
import { enteredServer, findMetadata, type ServerMetadata } from './metadata.ts';
import type { Errand } from './sign-in.ts';

/** Gives the refusal, if there is one. */
async function revoke(
  { setting, log, binding }: Errand,
  issued: IssuedToken,
  endpoint: string,
  metadata: ServerMetadata,
): Promise<string | undefined> {
  const { kind, token, clientId = '', registered } = issued;
  const { options } = setting;
  // The options may be another client's by now, whose secret is not for this issuer.
  const knowsSecret = issued.binding === binding || issued.secretDigest === digestOf(options.clientSecret);
  const client = registered ?? { client_id: clientId, client_secret: knowsSecret ? options.clientSecret : undefined };
  log.hide(kind, token);
  if (registered?.client_secret) log.hide('client_secret', registered.client_secret);
  const requests = new ClientRequests(log, setting, client, metadata);
  const form = { token, token_type_hint: kind };
  const { status, error } = await requests.post(`Revoke the ${kind.replace('_', ' ')}`, endpoint, form);
  // Revoking one token of a grant ends the others at Google, which then calls them invalid.
  if (error?.code === 'invalid_token' || (status < 300 && !error)) return undefined;
  return error ? `${status}, ${error.code}` : String(status);
}

/** The issuer is asked directly: the server may be down, or name another one by now. */
async function revokeAt(errand: Errand, issuer: string): Promise<void> {
  const { log, setting } = errand;
  const entered = enteredServer(setting.options);
  const metadata =
    entered?.issuer === issuer ? entered.metadata : await findMetadata(log, issuer, setting.options.acceptedIssuer);
  const endpoint = metadata?.revocation_endpoint;
  if (!metadata || !endpoint)
    return log.add('Revoke the tokens', `${issuer} offers no revocation, so they stay valid until they expire.`, {
      outcome: 'missed',
    });
  const newestFirst = errand.issued.filter((issued) => issued.issuer === issuer).toReversed();
  let refused: string | undefined;
  for (const issued of newestFirst.toSorted((a, b) => b.kind.localeCompare(a.kind))) {
    const answer = await revoke(errand, issued, endpoint, metadata);
    // Many servers cannot revoke access tokens, which expire soon anyway.
    if (issued.kind === 'refresh_token') refused ??= answer;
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
