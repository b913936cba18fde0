// The SDK's and the authorization server's errors in plain words.
import { IssuerMismatchError, OAuthError, RegistrationRejectedError } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { Failure, messageOf } from '../../../../shared/failure.ts';
import type { StepExchange } from '../../../../shared/oauth.ts';

const HINTS: Partial<Record<string, string>> = {
  access_denied: 'You, or a policy of the authorization server, declined. Sign in again to be asked once more.',
  invalid_client: 'Check the client id and its secret or key against what the authorization server has registered.',
  unauthorized_client: 'Allow this grant for the client at the authorization server.',
  unsupported_grant_type: 'Choose a grant that the authorization server lists in grant_types_supported.',
  invalid_grant: 'The code, token or assertion has expired, was used already, or is for someone else. Sign in again.',
  invalid_scope: 'Give the scopes that this client may have as exactScopes (--exact-scopes).',
  invalid_target: 'The authorization server does not know the resource that the server names. Register it there.',
  use_dpop_nonce: 'The authorization server refused the nonce that it gave. Its own log should say why.',
};

export function refusal(message: string, hint: string, evidence?: string): Failure {
  return new Failure('authorization', message, { hint, evidence });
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
  if (error instanceof IssuerMismatchError)
    return refusal(
      error.kind === 'metadata'
        ? `The metadata of ${error.expected} names another issuer, ${error.received}.`
        : `The answer should come from ${error.expected}, but names ${error.received ?? 'no issuer'}. Its code was not used.`,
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
      `The authorization server refused: ${[...new Set([error.code, error.message])].filter(Boolean).join(': ')}`,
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
