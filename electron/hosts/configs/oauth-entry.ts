// A server's OAuth settings, to and from each host's spelling.
import { type ConfigHost, hostName } from '../../../shared/configs.ts';
import type { OAuthSettings } from '../../../shared/oauth-options.ts';
import { DEFAULT_REDIRECT_URI, NO_RESOURCE, NO_SCOPES } from '../../../shared/oauth.ts';
import type { HostReferences } from './host-references.ts';
import { Fault, find, membersAt, textAt, textsAt, type Tree } from './tree.ts';

type Setting =
  | 'clientId'
  | 'clientSecret'
  | 'secretName'
  | 'scopes'
  | 'port'
  | 'redirectUri'
  | 'audience'
  | 'issuer'
  | 'resource'
  | 'authorizationEndpoint'
  | 'tokenEndpoint';

interface OAuthDialect {
  /** The keys that lead to each setting, with dots between them. */
  keys: Partial<Record<Setting, string>>;
  /** Scopes are one text with spaces, not a list. */
  joinsScopes?: boolean;
  /** Where the browser returns to. A client that was registered for the host allows only this. */
  redirect?: string;
  port?: number;
}

const CLIENT = { clientId: 'oauth.clientId', clientSecret: 'oauth.clientSecret' };
const CLAUDE_REDIRECT = 'http://localhost:PORT/callback';

const OAUTH_DIALECTS: Partial<Record<ConfigHost, OAuthDialect>> = {
  'claude-code': {
    keys: { clientId: CLIENT.clientId, scopes: 'oauth.scopes', port: 'oauth.callbackPort' },
    joinsScopes: true,
    redirect: CLAUDE_REDIRECT,
  },
  cursor: {
    keys: { clientId: 'auth.CLIENT_ID', clientSecret: 'auth.CLIENT_SECRET', scopes: 'auth.scopes' },
    redirect: CLAUDE_REDIRECT,
    port: 8787,
  },
  vscode: { keys: { clientId: CLIENT.clientId }, redirect: 'http://127.0.0.1:PORT/', port: 33418 },
  codex: { keys: { clientId: 'oauth.client_id', scopes: 'scopes', resource: 'oauth_resource' } },
  gemini: {
    keys: {
      ...CLIENT,
      scopes: 'oauth.scopes',
      redirectUri: 'oauth.redirectUri',
      audience: 'oauth.audiences',
      issuer: 'oauth.issuer',
      authorizationEndpoint: 'oauth.authorizationUrl',
      tokenEndpoint: 'oauth.tokenUrl',
    },
  },
  cline: { keys: { clientId: 'oauthClient.clientId', clientSecret: 'oauthClient.clientSecret' } },
  opencode: {
    keys: { ...CLIENT, scopes: 'oauth.scope', redirectUri: 'oauth.redirectUri' },
    joinsScopes: true,
    redirect: 'http://127.0.0.1:PORT/mcp/oauth/callback',
    port: 19876,
  },
  goose: { keys: { clientId: 'client_id', secretName: 'client_secret_key', scopes: 'scopes' } },
  inspector: { keys: { ...CLIENT, scopes: 'oauth.scopes' }, joinsScopes: true },
};
const EVERY_KEY = Object.values(OAUTH_DIALECTS).flatMap(({ keys }) => Object.entries(keys));
const TABLES = ['oauth', 'auth', 'oauthClient'];
const BESIDE_TABLES = ['authProviderType', 'targetAudience', 'targetServiceAccount'];

export interface EntryOAuth {
  /** References are still in the host's syntax. */
  settings?: OAuthSettings;
  /** The variable that holds the client secret, for a host that takes it by name. */
  secretName?: string;
  /** Keys that no option was made of. */
  unread: string[];
}

/** Every host's spelling is read, since pasted text does not say whose it is. */
function settingIn(entry: Tree, setting: Setting): string | undefined {
  for (const [, key] of EVERY_KEY.filter(([one]) => one === setting)) {
    const value = find(entry, ...key.split('.'));
    if (!value) continue;
    const text = value.type === 'list' ? textsAt(value).join(' ') : textAt(value);
    if (text === undefined) throw new Fault(`"${key}" must be text`, value.start);
    if (setting === 'port' && !(/^[1-9]\d*$/.test(text) && Number(text) < 2 ** 16))
      throw new Fault(`"${key}" must be a port, from 1 to 65535`, value.start);
    return text || undefined;
  }
  return undefined;
}

export function readOAuth(entry: Tree, host: ConfigHost | undefined): EntryOAuth {
  const read = (setting: Setting): string | undefined => settingIn(entry, setting);
  const { redirect = CLAUDE_REDIRECT, port: usualPort } = (host && OAUTH_DIALECTS[host]) ?? {};
  const [clientId, audience] = [read('clientId'), read('audience')];
  const port = read('port') ?? (clientId && usualPort);
  const endpoints = { authorizationEndpoint: read('authorizationEndpoint'), tokenEndpoint: read('tokenEndpoint') };
  // Either one alone would turn discovery off, and leave no way to sign in.
  const hasEndpoints = Object.values(endpoints).every(Boolean);
  const readKeys = EVERY_KEY.flatMap(([setting, key]) => (hasEndpoints || !(setting in endpoints) ? key : []));
  const given = Object.entries({
    clientId,
    clientSecret: read('clientSecret'),
    exactScopes: read('scopes'),
    redirectUri: read('redirectUri') ?? (port && redirect.replace('PORT', `${port}`)),
    authorizationServer: read('issuer'),
    resource: read('resource'),
    ...(hasEndpoints && endpoints),
    additionalAuthorizationParameters: audience && [{ name: 'audience', value: audience }],
    off: textAt(entry, 'oauth', 'enabled') === 'false',
  }).filter(([, value]) => value);
  const isAsked = given.length > 0 || find(entry, 'oauth')?.type === 'table' || textAt(entry, 'oauth') === 'true';
  const keys = TABLES.flatMap((table) => membersAt(entry, table).map(([key]) => `${table}.${key}`));
  return {
    settings: isAsked ? Object.fromEntries(given) : undefined,
    secretName: read('secretName'),
    unread: [...keys, ...BESIDE_TABLES.filter((key) => find(entry, key))].filter(
      (key) => key !== 'oauth.enabled' && !readKeys.includes(key),
    ),
  };
}

/** The port for which the host's own address is this one. */
function portFor(redirectUri: string, { redirect }: OAuthDialect): number | undefined {
  const port = URL.parse(redirectUri)?.port;
  return port && redirect?.replace('PORT', port) === redirectUri ? Number(port) : undefined;
}

export function writeOAuth(oauth: OAuthSettings | undefined, id: ConfigHost, to: HostReferences): object {
  if (!oauth || oauth.off) return {};
  const dialect = OAUTH_DIALECTS[id] ?? { keys: {} };
  const fields: Record<string, unknown> = id === 'gemini' ? { oauth: { enabled: true } } : {};
  const put = (setting: Setting, value: () => unknown): boolean => {
    const [key, inner] = dialect.keys[setting]?.split('.') ?? [];
    if (key) fields[key] = inner ? { ...(fields[key] as object), [inner]: value() } : value();
    return key !== undefined;
  };
  const putText = (setting: Setting, text: string): boolean => put(setting, () => to.text(text));
  const putScopes = (text: string): boolean => {
    const scopes = to
      .text(text)
      .split(/[\s,]+/)
      .filter(Boolean);
    return text !== NO_SCOPES && put('scopes', () => (dialect.joinsScopes ? scopes.join(' ') : scopes));
  };
  const [parameter, another] = oauth.additionalAuthorizationParameters ?? [];
  const { redirectUri = '' } = oauth;
  const port = portFor(redirectUri, dialect);
  const writers: Record<string, (text: string) => boolean> = {
    grant: (grant) => grant === 'authorization_code',
    clientId: (text) => putText('clientId', text),
    clientSecret: (text) => putText('clientSecret', text) || put('secretName', () => to.variableFor(text)),
    exactScopes: putScopes,
    scopes: (text) => !oauth.exactScopes && putScopes(text),
    authorizationServer: (text) => putText('issuer', text),
    resource: (text) => text !== NO_RESOURCE && putText('resource', text),
    authorizationEndpoint: (text) => Boolean(oauth.tokenEndpoint) && putText('authorizationEndpoint', text),
    tokenEndpoint: (text) => Boolean(oauth.authorizationEndpoint) && putText('tokenEndpoint', text),
    redirectUri: (text) =>
      putText('redirectUri', text) || (port !== undefined && (port === dialect.port || put('port', () => port))),
    additionalAuthorizationParameters: () =>
      !parameter ||
      (parameter.name === 'audience' && !another && put('audience', () => to.text(parameter.value).split(' '))),
  };
  const lost = Object.entries(oauth).flatMap(([name, value]) =>
    !value || writers[name]?.(typeof value === 'string' ? value : '') ? [] : name,
  );
  if (lost.length > 0) to.losses.add(`These OAuth settings are left out: ${lost.join(', ')}.`);
  if (id === 'claude-code' && oauth.clientSecret)
    to.needs.add('Give the client secret with claude mcp add --client-secret, since Claude Code keeps it elsewhere.');
  if (oauth.clientId && dialect.keys.clientId && (!redirectUri || lost.includes('redirectUri'))) {
    const own = dialect.port ? dialect.redirect?.replace('PORT', `${dialect.port}`) : 'an address of its own';
    const ours = redirectUri ? 'the redirect URI here' : DEFAULT_REDIRECT_URI;
    to.losses.add(`${hostName(id)} returns to ${own}, not to ${ours}. Allow that for the client.`);
  }
  return fields;
}
