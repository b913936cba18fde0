// Dynamic client registration.
import { registerClient, resolveClientMetadata } from '@modelcontextprotocol/client';
import type { Client } from './client-identity.ts';
import { DEVICE_GRANT } from './device-code.ts';
import type { Discovered } from './discovery.ts';
import { refusal } from './explain.ts';
import type { Fetch } from './flow-log.ts';
import type { Errand } from './sign-in.ts';

export async function register(
  { log, setting: { options } }: Errand,
  { issuer, metadata }: Discovered,
  scope: string | undefined,
): Promise<Client> {
  const { redirectUri, dynamicClientRegistration } = options;
  const { clientName, clientUri, applicationType, initialAccessToken, responseDelegate } = dynamicClientRegistration;
  const { registration_endpoint: endpoint, token_endpoint_auth_methods_supported: methods } = metadata;
  const onDevice = options.grant === 'device_code';
  if (!endpoint) {
    log.add('Register a client', 'There is no registration_endpoint.');
    throw refusal(
      `${issuer} does not register clients by itself, so it needs a client id.`,
      `Register a client there ${onDevice ? 'for the device grant' : `with the redirect URI ${redirectUri}`}, and give its id and any secret (--client-id, --client-secret).`,
    );
  }
  const fetchFn: Fetch = async (url, init) => {
    const headers = new Headers(init?.headers);
    if (initialAccessToken) headers.set('authorization', `Bearer ${initialAccessToken}`);
    const response = await log.fetchAs('Register a client')(url, { ...init, headers });
    const isPage = response.headers.get('content-type')?.includes('html');
    if (metadata.issuer || (response.ok && !isPage)) return response;
    throw refusal(
      'The server publishes no OAuth metadata, and registers no client at /register.',
      'If it takes an API key, turn OAuth off and send the key in a header. Otherwise name its authorization server (--auth-server), or give the endpoints (--authorization-endpoint, --token-endpoint).',
    );
  };
  const clientMetadata = resolveClientMetadata({
    redirectUrl: redirectUri,
    clientMetadata: {
      client_name: clientName,
      client_uri: clientUri,
      application_type: applicationType,
      redirect_uris: [redirectUri],
      grant_types: [onDevice ? DEVICE_GRANT : 'authorization_code', 'refresh_token'],
      response_types: onDevice ? [] : ['code'],
      // A desktop program cannot keep a secret, so it asks for none where it need not have one.
      token_endpoint_auth_method: options.clientAuthentication ?? (methods?.includes('none') ? 'none' : undefined),
    },
  });
  const registration = await registerClient(issuer, {
    metadata: {
      issuer,
      registration_endpoint: endpoint,
      token_endpoint: metadata.token_endpoint,
      authorization_endpoint: '',
      response_types_supported: [],
    },
    clientMetadata,
    scope,
    fetchFn,
  });
  await responseDelegate?.(registration);
  return registration;
}
