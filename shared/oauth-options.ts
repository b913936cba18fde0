// The `oauth` option of the HTTP transports, and its flat form in a saved server.
import * as z from 'zod';
import {
  CLIENT_AUTHENTICATIONS,
  DEFAULT_CLIENT_NAME,
  DEFAULT_REDIRECT_URI,
  GRANTS,
  NO_RESOURCE,
  NO_SCOPES,
  type OAuthFlow,
} from './oauth.ts';

export interface AuthorizationResponse {
  code?: string;
  state?: string;
  iss?: string;
  error?: string;
  error_description?: string;
}

/** Holds one server's credentials as opaque text. `undefined` means none. */
export interface TokenCache {
  load: () => string | undefined | Promise<string | undefined>;
  save: (credentials: string | undefined) => unknown;
}

/** `abandoned` rejects when the sign-in is given up. */
type CallbackHandler = (
  authorizationUrl: string,
  redirectUri: string,
  abandoned: Promise<never>,
) => Promise<AuthorizationResponse>;

/** Shows the code until `over` resolves. A rejection gives the sign-in up. `completeUrl` has the code filled in. */
type DeviceCodeHandler = (
  prompt: { code: string; url: string; completeUrl?: string },
  over: Promise<unknown>,
) => unknown;

function callback<Type>(): z.ZodOptional<z.ZodCustom<Type, Type>> {
  return z.custom<Type>((value) => typeof value === 'function', 'must be a function').optional();
}

const word = z.string('must be text').min(1, 'cannot be empty').optional();
const webAddress = z.url({ protocol: /^https?$/, error: 'must be an absolute http or https URL' });
const LOOPBACK_REDIRECT = /^http:\/\/(127\.0\.0\.1|\[::1\]|localhost)(:[1-9]\d*)?([/?]|$)/i;
const NEEDS = {
  authorization_code: [],
  device_code: [],
  client_credentials: ['clientId'],
  jwt_bearer: ['clientId', 'assertion'],
  enterprise: ['clientId', 'assertion', 'identityProvider'],
} as const;

export const oauthOptions = z
  .strictObject({
    redirectUri: z.url('must be an absolute URL').regex(/^[^#]*$/, 'cannot have a fragment'),
    /** Set where Porthole itself listens for the browser's return. */
    listens: z.boolean().optional(),
    grant: z.enum(GRANTS, `must be one of ${GRANTS.join(', ')}`).default('authorization_code'),
    clientId: word,
    clientSecret: word,
    privateKeyFile: word,
    clientAuthentication: z
      .enum(CLIENT_AUTHENTICATIONS, `must be one of ${CLIENT_AUTHENTICATIONS.join(', ')}`)
      .optional(),
    clientMetadataDocumentUri: z
      .string()
      .regex(/^https:\/\/[^\s/?#]+\/[^\s?#][^\s#]*$/, 'must be an https URL with a path')
      .optional(),
    dynamicClientRegistration: z
      .strictObject({
        clientName: z.string().default(DEFAULT_CLIENT_NAME),
        clientUri: webAddress.optional(),
        initialAccessToken: word,
        applicationType: z.enum(['native', 'web'], 'must be native or web').optional(),
        responseDelegate: callback<(registration: Record<string, unknown>) => unknown>(),
      })
      .prefault({}),
    scopes: z.array(z.string().regex(/^[!#-[\]-~]+$/, 'must be ASCII words, without quotes')).default([]),
    exactScopes: z.array(z.string()).optional(),
    scopeSelector: callback<(scopes: string[]) => string[] | undefined>(),
    authServerSelector: callback<(servers: string[]) => string | undefined>(),
    additionalAuthorizationParameters: z.record(z.string(), z.string()).default({}),
    resource: word,
    acceptedIssuer: webAddress.optional(),
    authorizationEndpoint: webAddress.optional(),
    tokenEndpoint: webAddress.optional(),
    deviceAuthorizationEndpoint: webAddress.optional(),
    revocationEndpoint: webAddress.optional(),
    dpop: z.boolean('must be true or false').default(false),
    assertion: word,
    identityProvider: webAddress.optional(),
    identityProviderClientId: word,
    identityProviderClientSecret: word,
    authorizationCallbackHandler: callback<CallbackHandler>(),
    deviceCodeHandler: callback<DeviceCodeHandler>(),
    tokenCache: z
      .custom<TokenCache>((value) => Object(value).load && Object(value).save, 'must have load and save functions')
      .optional(),
    /** Called with the same flow each time that it moves on. Its text is not masked. */
    onFlow: callback<(flow: OAuthFlow) => void>(),
  })
  .superRefine((options, context) => {
    const complain = (field: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [field], message });
    for (const field of NEEDS[options.grant])
      if (!options[field]) complain(field, `is required for the ${options.grant} grant`);
    if (!options.clientId && (options.clientSecret || options.privateKeyFile))
      complain('clientId', 'is required with a client secret or a private key');
    if (options.grant === 'client_credentials' && !options.clientSecret && !options.privateKeyFile)
      complain('clientSecret', 'or a private key is required for the client_credentials grant');
    const { authorizationEndpoint, deviceAuthorizationEndpoint, revocationEndpoint, resource } = options;
    if (!options.tokenEndpoint && (authorizationEndpoint || deviceAuthorizationEndpoint || revocationEndpoint))
      complain('tokenEndpoint', 'is required with any other endpoint');
    if (resource && resource !== NO_RESOURCE && /\s/.test(resource))
      complain('resource', `must be one URI, or ${NO_RESOURCE}`);
    if (options.listens && !LOOPBACK_REDIRECT.test(options.redirectUri))
      complain('redirectUri', 'must be an http address on 127.0.0.1, [::1] or localhost, for Porthole to listen on');
    if ('' in options.additionalAuthorizationParameters)
      complain('additionalAuthorizationParameters', 'a parameter needs a name');
  });

export type OAuthOptions = z.output<typeof oauthOptions>;
/** What the window or the command line adds to the user's settings. */
export type OAuthHooks = Pick<
  OAuthOptions,
  'authorizationCallbackHandler' | 'deviceCodeHandler' | 'tokenCache' | 'onFlow'
>;

const typed = z.string().optional();

export const oauthSettings = z.object({
  /** Keeps the settings, and does not use them. */
  off: z.boolean().optional(),
  grant: typed,
  clientId: typed,
  clientSecret: typed,
  privateKeyFile: typed,
  redirectUri: typed,
  clientMetadataDocumentUri: typed,
  clientName: typed,
  clientUri: typed,
  initialAccessToken: typed,
  applicationType: typed,
  scopes: typed,
  exactScopes: typed,
  authorizationServer: typed,
  clientAuthentication: typed,
  resource: typed,
  acceptedIssuer: typed,
  authorizationEndpoint: typed,
  tokenEndpoint: typed,
  deviceAuthorizationEndpoint: typed,
  revocationEndpoint: typed,
  assertion: typed,
  identityProvider: typed,
  identityProviderClientId: typed,
  identityProviderClientSecret: typed,
  dpop: z.boolean().optional(),
  additionalAuthorizationParameters: z.array(z.object({ name: z.string(), value: z.string() })).optional(),
});

export type OAuthSettings = z.output<typeof oauthSettings>;

const wordsOf = (text = ''): string[] => text.split(/[\s,]+/).filter(Boolean);
const withoutFinalSlash = (address: string): string => address.replace(/\/$/, '');

/** The option that saved settings stand for, not yet checked. An empty box means the default. */
export function oauthInput(settings: OAuthSettings | undefined, hooks?: OAuthHooks): unknown {
  if (!settings || settings.off) return undefined;
  const filled: OAuthSettings = Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [
      key,
      typeof value === 'string' ? value.trim() || undefined : value,
    ]),
  );
  const { off: _, clientName, clientUri, initialAccessToken, applicationType, ...others } = filled;
  const { exactScopes, authorizationServer, additionalAuthorizationParameters = [], ...same } = others;
  return {
    ...same,
    ...hooks,
    redirectUri: same.redirectUri ?? DEFAULT_REDIRECT_URI,
    listens: true,
    dynamicClientRegistration: { clientName, clientUri, initialAccessToken, applicationType },
    scopes: wordsOf(same.scopes),
    exactScopes: exactScopes && (exactScopes === NO_SCOPES ? [] : wordsOf(exactScopes)),
    authServerSelector:
      authorizationServer &&
      ((servers: string[]) =>
        servers.find((server) => withoutFinalSlash(server) === withoutFinalSlash(authorizationServer)) ??
        authorizationServer),
    additionalAuthorizationParameters: Object.fromEntries(
      additionalAuthorizationParameters
        .filter(({ name, value }) => name || value)
        .map(({ name, value }) => [name, value]),
    ),
  };
}
