// The SDK's and the authorization server's errors in plain words.
import { IssuerMismatchError, OAuthError, RegistrationRejectedError } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { Failure, messageOf, offering } from '../../../../shared/failure.ts';
import { NO_RESOURCE, NO_SCOPES, type StepExchange } from '../../../../shared/oauth.ts';

const HINTS: Partial<Record<string, string>> = {
  access_denied: 'You, or a policy of the authorization server, declined. Sign in again to be asked once more.',
  invalid_client: 'Check the client id and its secret or key against what the authorization server has registered.',
  unauthorized_client: 'Allow this grant for the client at the authorization server.',
  unsupported_grant_type: 'Choose a grant that the authorization server lists in grant_types_supported.',
  invalid_grant: 'The code, token or assertion has expired, was used already, or is for someone else. Sign in again.',
  invalid_scope: 'Give the scopes that this client may have as exactScopes (--exact-scopes).',
  invalid_target: 'The authorization server does not know the resource that the server names. Register it there.',
  incorrect_client_credentials:
    'Check the client id and its secret against what the authorization server has registered.',
  authorization_declined: 'You declined. Sign in again to be asked once more.',
  expired_token: 'The code expired before it was entered. Sign in again.',
  device_flow_disabled: "Turn the device flow on in the client's settings at the authorization server.",
  redirect_uri_mismatch: 'Register the redirect URI exactly. localhost and 127.0.0.1 differ, and often so do ports.',
  use_dpop_nonce: 'The authorization server refused the nonce that it gave. Its own log should say why.',
};

export function refusal(message: string, hint: string, evidence?: string): Failure {
  return new Failure('authorization', message, { hint, evidence });
}

/** What may be offered as part of a command, in single quotes. */
const QUOTABLE = /^[\w :/.{}-]+$/;

function refusedWith({ code, message }: OAuthError): string {
  return `The authorization server refused: ${[...new Set([code, message])].filter(Boolean).join(': ')}`;
}

/** The same error, or one that offers the option which gets past it. */
export function withOffer(error: unknown, { scope = '', resource }: Record<string, string | undefined>): unknown {
  if (!(error instanceof OAuthError)) return error;
  const { code, message } = error;
  const offer = (...parts: Parameters<typeof offering>): Failure =>
    new Failure('authorization', refusedWith(error), offering(...parts));
  if (
    resource &&
    (code === 'invalid_target' || /AADSTS(901002|9010010)\b|\bresource\W* (request )?parameter/i.test(message))
  )
    return offer(
      `Register the resource ${resource} at the authorization server, or leave it out, as Entra needs. The token is then not bound to this server by name.`,
      'Sign in without the resource',
      `--oauth-resource ${NO_RESOURCE}`,
      { resource: NO_RESOURCE },
    );
  const scopes = scope.split(' ');
  const exactScopes = scopes.filter((name) => name !== 'offline_access').join(' ') || NO_SCOPES;
  const aboutOffline = code === 'invalid_scope' || /offline/i.test(message);
  if (aboutOffline && scopes.includes('offline_access') && QUOTABLE.test(exactScopes))
    return offer(
      `The client may not be allowed one of these scopes: ${scope}. Without offline_access there may be no refresh token.`,
      'Sign in without offline access',
      `--exact-scopes '${exactScopes}'`,
      { exactScopes },
    );
  if (/\baudience\b/i.test(message) && resource && QUOTABLE.test(resource))
    return offer(
      'Auth0 wants the identifier of the API as the parameter audience. That is often the address of the server.',
      'Send this server as the audience',
      `--auth-param 'audience=${resource}'`,
      { additionalAuthorizationParameters: [{ name: 'audience', value: resource }] },
    );
  return error;
}

/** Accepting is offered only within one origin, where it cannot be one provider posing as another. */
function otherIssuer({ expected = '', received = '' }: IssuerMismatchError): Failure {
  const message = `The metadata of ${expected} names another issuer, ${received}.`;
  if (URL.parse(received)?.origin !== URL.parse(expected)?.origin || !QUOTABLE.test(received))
    return refusal(
      message,
      'The two must be equal. Look for a proxy, or localhost against 127.0.0.1. If you know that both are one provider, give that issuer as acceptedIssuer (--accept-issuer).',
    );
  const advice =
    "The two must be equal. Entra's differ unless the address has the tenant's id. Accept this issuer only if you expect it.";
  const details = offering(advice, 'Accept this issuer', `--accept-issuer '${received}'`, { acceptedIssuer: received });
  return new Failure('authorization', message, details);
}

/** `last` is the exchange of the step that failed, if it has one. */
export function explain(error: unknown, last: StepExchange | undefined): Failure {
  if (error instanceof Failure) return error;
  const location = last?.responseHeaders?.find(([name]) => name === 'location')?.[1];
  if (last?.status && last.status >= 300 && last.status < 400)
    return refusal(
      `${last.method} ${last.url} was redirected (${last.status}) to ${location}. Nothing was sent there.`,
      'Credentials never follow a redirect to another origin, nor one that turns a POST into a GET. The metadata must name the final address.',
    );
  if (error instanceof IssuerMismatchError && error.kind === 'metadata') return otherIssuer(error);
  if (error instanceof IssuerMismatchError)
    return refusal(
      `The answer should come from ${error.expected}, but names ${error.received ?? 'no issuer'}. Its code was not used.`,
      'The two must be equal, character for character. Look for a final slash, a proxy, or localhost against 127.0.0.1.',
    );
  if (error instanceof RegistrationRejectedError)
    return refusal(
      `The authorization server refused to register a client (${last?.status}).`,
      'Register one yourself and enter its client id, or give an initial access token.',
      last?.responseBody,
    );
  if (error instanceof z.ZodError || error instanceof SyntaxError)
    return refusal(
      `The answer from ${last?.url} ${error instanceof SyntaxError ? 'is not JSON' : 'lacks what OAuth requires'}.`,
      'Check that this address reaches the right server, and no login page or proxy.',
      error instanceof SyntaxError ? undefined : z.prettifyError(error),
    );
  const worded = error instanceof OAuthError && !error.message.includes('Invalid OAuth error response');
  if (worded)
    return refusal(
      refusedWith(error),
      HINTS[error.code] ?? 'Its own log should say why. If this goes on, sign out and sign in again.',
    );
  if (last?.status && last.status >= 400)
    return refusal(
      `${last.method} ${last.url} was answered ${last.status}.`,
      "That server's own log should say why.",
      last.responseBody,
    );
  return refusal(messageOf(error), "Check the authorization server's metadata, in the steps before this one.");
}
