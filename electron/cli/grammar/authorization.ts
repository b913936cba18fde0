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

export const AUTHORIZATION_FLAGS = {};

export const AUTHORIZATION_COMMANDS: Record<string, Command> = {};
