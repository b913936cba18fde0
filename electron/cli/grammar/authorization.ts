import {
  CLIENT_AUTHENTICATIONS,
  DEFAULT_CLIENT_NAME,
  DEFAULT_REDIRECT_URI,
  GRANTS,
  NO_RESOURCE,
  NO_SCOPES,
} from '../../../shared/oauth.ts';
import { type Command, exactly } from './command.ts';
import { toggle, value, values } from './flag.ts';
import { asPath, authorizationParameters, oauthOption, withOAuth } from './settings.ts';

/** Part of an HTTP TARGET. */
export const OAUTH_FLAGS = {
  oauth: toggle('sign in when the server asks', { sets: { apply: (profile) => withOAuth(profile) } }),
  'client-id': value('ID', 'a client that you registered', { sets: oauthOption('clientId') }),
  'client-secret': value('SECRET', "that client's secret", { sets: oauthOption('clientSecret') }),
  'private-key': value('FILE', 'sign for that client with a PEM key, in place of a secret', {
    sets: oauthOption('privateKeyFile', asPath),
  }),
  'client-auth': value('METHOD', `how to send the secret: ${CLIENT_AUTHENTICATIONS.join(', ')}`, {
    sets: oauthOption('clientAuthentication'),
  }),
  'client-metadata': value('URL', 'a client ID metadata document', { sets: oauthOption('clientMetadataDocumentUri') }),
  'client-name': value('NAME', `the name to register a client under (${DEFAULT_CLIENT_NAME})`, {
    sets: oauthOption('clientName'),
  }),
  'client-uri': value('URL', 'the home page to register it with', { sets: oauthOption('clientUri') }),
  'application-type': value('native|web', 'the kind of client to register', { sets: oauthOption('applicationType') }),
  'initial-access-token': value('TOKEN', 'a token that allows registering', {
    sets: oauthOption('initialAccessToken'),
  }),
  'redirect-uri': value('URL', `where the browser returns to (${DEFAULT_REDIRECT_URI})`, {
    sets: oauthOption('redirectUri'),
  }),
  scopes: value("'A B'", 'scopes to ask for if the server names none', { sets: oauthOption('scopes') }),
  'exact-scopes': value(`'A B'|${NO_SCOPES}`, 'scopes to ask for whatever it names', {
    sets: oauthOption('exactScopes'),
  }),
  'auth-server': value('URL', 'its authorization server (the first that it names)', {
    sets: oauthOption('authorizationServer'),
  }),
  'auth-param': values('NAME=VALUE', 'add to the request that starts any grant', { sets: authorizationParameters }),
  'oauth-resource': value(`URI|${NO_RESOURCE}`, 'the resource to ask for (as its metadata says)', {
    sets: oauthOption('resource'),
  }),
  'accept-issuer': value('URL', 'an issuer that differs from the address of its metadata', {
    sets: oauthOption('acceptedIssuer'),
  }),
  'token-endpoint': value('URL', 'use this and the next three in place of metadata', {
    sets: oauthOption('tokenEndpoint'),
  }),
  'authorization-endpoint': value('URL', 'where the browser goes', { sets: oauthOption('authorizationEndpoint') }),
  'device-endpoint': value('URL', 'where a device code comes from', {
    sets: oauthOption('deviceAuthorizationEndpoint'),
  }),
  'revocation-endpoint': value('URL', 'where logout revokes the tokens', { sets: oauthOption('revocationEndpoint') }),
  dpop: toggle('bind the tokens to a key', { sets: { apply: (profile) => withOAuth(profile, { dpop: true }) } }),
  grant: value('GRANT', `${GRANTS[0]} (the default), ${GRANTS.slice(1).join(', ')}`, { sets: oauthOption('grant') }),
  assertion: value('JWT', 'for jwt_bearer; for enterprise, your ID token', { sets: oauthOption('assertion') }),
  idp: value('URL', 'the identity provider, for enterprise', { sets: oauthOption('identityProvider') }),
  'idp-client-id': value('ID', 'your client at that provider', { sets: oauthOption('identityProviderClientId') }),
  'idp-client-secret': value('SECRET', "that client's secret", { sets: oauthOption('identityProviderClientSecret') }),
};

export const AUTHORIZATION_FLAGS = {
  refresh: toggle('refresh the tokens now', { commands: ['login'] }),
};

export const AUTHORIZATION_COMMANDS: Command[] = [
  {
    name: 'login',
    usage: '[--refresh] TARGET',
    purpose: 'Sign in to an HTTP server with OAuth, and show each step and the tokens.',
    details: 'Tokens last for one command, unless PORTHOLE_TOKEN_KEY holds a passphrase to keep them under.',
    target: true,
    borrows: ['json', 'reveal', 'capture'],
    explains: {
      title: 'Every command with a TARGET takes these. Each turns OAuth on, and may use ${env:NAME}.',
      flags: OAUTH_FLAGS,
    },
    operands: exactly(0),
    load: async () => (await import('../login.ts')).login,
  },
  {
    name: 'logout',
    usage: 'TARGET',
    purpose: 'Revoke and forget the tokens that login kept. Give the same OAuth flags.',
    target: true,
    operands: exactly(0),
    load: async () => (await import('../login.ts')).logout,
  },
];
