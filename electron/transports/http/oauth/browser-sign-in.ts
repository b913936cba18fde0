// The authorization request, and the checks on what the browser brings back.
import { randomBytes } from 'node:crypto';
import { OAuthError, startAuthorization, validateAuthorizationResponseIssuer } from '@modelcontextprotocol/client';
import { warn } from '../../../../shared/entries.ts';
import type { Client } from './client-identity.ts';
import type { Form } from './client-requests.ts';
import type { Discovered } from './discovery.ts';
import { refusal } from './explain.ts';
import { issuerOfAnswer } from './metadata.ts';
import type { Errand } from './sign-in.ts';

/** Gives the form that redeems the code. */
export async function signInWithBrowser(
  { log, setting, abandoned }: Errand,
  { issuer, metadata }: Discovered,
  client: Client,
  { scope, resource, ...others }: Form,
): Promise<Form> {
  const { options, timeline } = setting;
  const { redirectUri, authorizationCallbackHandler } = options;
  if (metadata.issuer && !metadata.code_challenge_methods_supported)
    warn(
      timeline,
      'authorization',
      `The metadata of ${issuer} has no code_challenge_methods_supported. Porthole uses PKCE with S256 all the same, but a host that conforms to MCP must refuse this server.`,
    );
  const state = randomBytes(24).toString('base64url');
  const { authorizationUrl: url, codeVerifier } = await startAuthorization(issuer, {
    metadata: {
      issuer,
      token_endpoint: metadata.token_endpoint,
      authorization_endpoint: metadata.authorization_endpoint ?? '',
      response_types_supported: metadata.response_types_supported ?? ['code'],
      code_challenge_methods_supported: metadata.code_challenge_methods_supported,
    },
    clientInformation: client,
    redirectUrl: redirectUri,
    scope,
    resource,
    state,
    // Entra, known by this field, needs no prompt=consent, and with it stops users whose administrator consents for them.
    skipOfflineAccessConsentPrompt: 'prompt' in others || 'cloud_instance_name' in metadata,
  });
  for (const [name, value = ''] of Object.entries(others))
    if (!url.searchParams.has(name)) url.searchParams.set(name, value);
  log.add('Ask you in the browser', url.href, { outcome: 'running' });
  log.check(url);
  if (!authorizationCallbackHandler)
    throw refusal('Nothing here can open a browser.', 'Give oauth an authorizationCallbackHandler.');
  const answer = await authorizationCallbackHandler(url.href, redirectUri, abandoned);
  if (answer.code) log.hide('code', answer.code);
  log.amend({ outcome: 'done' });

  log.add('Check the answer', `${redirectUri}?${new URLSearchParams({ ...answer }).toString()}`);
  if (answer.state !== state)
    throw refusal(
      "The answer's state is not this sign-in's. Its code was not used.",
      'Close older sign-in pages, and sign in again.',
    );
  // Before any error is believed, since that too could come from another server.
  validateAuthorizationResponseIssuer({
    iss: answer.iss,
    expectedIssuer: issuerOfAnswer(metadata.issuer ?? options.acceptedIssuer, answer.iss),
    issParameterSupported: metadata.authorization_response_iss_parameter_supported === true,
  });
  if (answer.error) throw new OAuthError(answer.error, answer.error_description ?? '');
  if (!answer.code)
    throw refusal('The answer has neither a code nor an error.', "The authorization server's log should say why.");
  return {
    grant_type: 'authorization_code',
    code: answer.code,
    code_verifier: codeVerifier,
    redirect_uri: redirectUri,
  };
}
