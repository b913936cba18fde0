import { DEFAULT_CLIENT_NAME, DEFAULT_REDIRECT_URI, GRANTS, NO_SCOPES } from '../../../shared/oauth.ts';
import { type Command, toggle, value, values } from './command.ts';

/** Part of an HTTP TARGET. */
export const OAUTH_FLAGS = {
  oauth: toggle,
  grant: value,
  'client-id': value,
  'client-secret': value,
  'private-key': value,
  'client-metadata': value,
  'client-name': value,
  'client-uri': value,
  'initial-access-token': value,
  'application-type': value,
  'redirect-uri': value,
  scopes: value,
  'exact-scopes': value,
  'auth-server': value,
  'auth-param': values,
  dpop: toggle,
  assertion: value,
  idp: value,
  'idp-client-id': value,
  'idp-client-secret': value,
};

export const OAUTH_HELP = `OAuth
  --oauth                         sign in when the server asks; porthole login --help has the other flags`;

export const AUTHORIZATION_FLAGS = { refresh: toggle };

export const AUTHORIZATION_COMMANDS: Record<string, Command> = {
  login: {
    usage: 'login [--refresh] TARGET',
    purpose: 'Sign in to an HTTP server with OAuth, and show each step and the tokens.',
    details: `Tokens last for one command, unless PORTHOLE_TOKEN_KEY holds a passphrase to keep them under.

  --refresh                       refresh the tokens now

Every command with a TARGET takes these. Each turns OAuth on, and may use \${env:NAME}.
  --client-id ID  --client-secret SECRET   a client that you registered
  --private-key FILE              sign for that client with a PEM key, in place of a secret
  --client-metadata URL           a client ID metadata document
  --client-name NAME  --client-uri URL  --application-type native|web  --initial-access-token TOKEN
                                  for registering a client (${DEFAULT_CLIENT_NAME})
  --redirect-uri URL              (${DEFAULT_REDIRECT_URI})
  --scopes 'A B'                  scopes to ask for if the server names none
  --exact-scopes 'A B'|${NO_SCOPES}       scopes to ask for whatever it names
  --auth-server URL               which of its authorization servers (the first)
  --auth-param NAME=VALUE         add to the authorization request
  --dpop                          bind the tokens to a key
  --grant ${GRANTS.join('|')}   (${GRANTS[0]})
  --assertion JWT                 for jwt_bearer; for enterprise, your ID token
  --idp URL  --idp-client-id ID  --idp-client-secret SECRET   the identity provider, for enterprise`,
    target: true,
    flags: ['refresh', 'json', 'reveal', 'capture'],
    operands: [0],
    load: async () => (await import('../login.ts')).login,
  },
  logout: {
    usage: 'logout TARGET',
    purpose: 'Revoke and forget the tokens that login kept. Give the same OAuth flags.',
    target: true,
    flags: [],
    operands: [0],
    load: async () => (await import('../login.ts')).logout,
  },
};
