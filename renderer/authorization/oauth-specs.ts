// The OAuth settings that are one box each.
import type { OAuthSettings } from '../../shared/oauth-options.ts';
import { DEFAULT_CLIENT_NAME, DEFAULT_REDIRECT_URI, NO_RESOURCE, NO_SCOPES } from '../../shared/oauth.ts';
import type { OptionSpec } from '../options/option-specs.ts';

export type TextSetting = Exclude<keyof OAuthSettings, 'off' | 'dpop' | 'additionalAuthorizationParameters'>;

function box(label: string, help: string, fallback = 'none'): Omit<OptionSpec, 'key'> {
  return { label, help, fallback };
}

export const OAUTH_SPECS: Record<TextSetting, Omit<OptionSpec, 'key'>> = {
  grant: {
    ...box('Grant', 'The first two ask you. A device code can be entered on any device.', 'Sign in as a user'),
    choices: [
      ['device_code', 'Sign in with a device code'],
      ['client_credentials', 'Client credentials'],
      ['jwt_bearer', 'JWT bearer, for a workload identity'],
      ['enterprise', 'Enterprise-managed, from an ID token'],
    ],
  },
  clientId: box('Client id', 'Of a client that you registered. Without one, Porthole registers its own.'),
  clientSecret: box('Client secret', 'If that client has one. Stored as a secret.'),
  privateKeyFile: { ...box('Private key', 'A PEM file to sign with, in place of a secret.'), browse: 'file' },
  redirectUri: box(
    'Redirect URI',
    'Register this with your client. Porthole listens there during a sign-in.',
    DEFAULT_REDIRECT_URI,
  ),
  assertion: box('Assertion', 'The JWT to trade for a token. For the enterprise grant, your ID token.'),
  identityProvider: box('Identity provider', 'The issuer of your ID token.'),
  identityProviderClientId: box('Its client id', 'The client at the identity provider.', 'the client id above'),
  identityProviderClientSecret: box('Its client secret', 'If that client has one.'),
  scopes: box('Fallback scopes', 'Asked for when the server names none. Separate them with spaces.'),
  exactScopes: box(
    'Exact scopes',
    `Asked for whatever the server names. "${NO_SCOPES}" asks for no scope.`,
    'as the server names',
  ),
  authorizationServer: box('Authorization server', 'Its issuer, if the server names several or none.', 'the first'),
  clientAuthentication: {
    ...box('Client authentication', 'How the secret is sent.', 'Whichever works'),
    choices: [
      ['client_secret_basic', 'In a Basic header'],
      ['client_secret_post', 'In the form'],
      ['none', 'Not at all'],
    ],
  },
  resource: box(
    'Resource',
    `What the token is for. "${NO_RESOURCE}" leaves it out, as Entra needs.`,
    'as the server names',
  ),
  acceptedIssuer: box('Accepted issuer', 'An issuer that may differ from the address of its metadata.'),
  tokenEndpoint: box('Token endpoint', 'With this, only the endpoints here are used.', 'from the metadata'),
  authorizationEndpoint: box('Authorization endpoint', 'Where the browser goes.', 'from the metadata'),
  deviceAuthorizationEndpoint: box('Device endpoint', 'Where the code comes from.', 'from the metadata'),
  revocationEndpoint: box('Revocation endpoint', 'Where signing out revokes the tokens.', 'from the metadata'),
  clientMetadataDocumentUri: box('Metadata document', 'An https URL, used as the client id where that is supported.'),
  clientName: box('Client name', 'Shown on the consent page.', DEFAULT_CLIENT_NAME),
  clientUri: box('Client URI', "The client's home page."),
  initialAccessToken: box('Initial access token', 'For a registration endpoint that wants one.'),
  applicationType: { ...box('Application type', 'Sent when registering.', 'native'), choices: [['web', 'web']] },
};
