// What is kept of a sign-in, and the rule for whom it may be sent to.
import { createHash } from 'node:crypto';
import * as z from 'zod';
import { indentJson, jsonObjectProblem, tryParseJson } from '../../../../shared/json.ts';
import type { OAuthOptions } from '../../../../shared/oauth-options.ts';
import type { TokenFacts } from '../../../../shared/oauth.ts';
import type { NamedSecret } from '../../../secrets/secret-rules.ts';

const TOKEN_NAMES = ['access_token', 'refresh_token', 'id_token'] as const;
const optionalText = z.string().optional();
const jwk = z.record(z.string(), z.unknown());

/** With no more than this, a sign-out stays quick. */
const MOST_ISSUED = 100;

const registeredClient = z.object({
  client_id: z.string(),
  client_secret: optionalText,
  token_endpoint_auth_method: optionalText,
});

/** A token, with what it takes to revoke it whatever the options have become. */
const issuedToken = z.object({
  kind: z.enum(['refresh_token', 'access_token']),
  token: z.string(),
  expiresAt: z.number().optional(),
  binding: z.string(),
  issuer: z.string(),
  clientId: optionalText,
  registered: registeredClient.optional(),
  /** Tells whether the client secret in the options is still the one that this issuer knows. */
  secretDigest: optionalText,
});

const credentials = z.object({
  format: z.literal(1),
  binding: z.string(),
  issuer: z.string(),
  resourceMetadata: optionalText,
  clientId: optionalText,
  /** A client that Porthole registered. One that the user entered stays in the options. */
  registered: registeredClient.optional(),
  /** Those asked for so far. */
  scopes: z.array(z.string()),
  /** What the options asked for when the tokens were granted. */
  terms: z.record(z.string(), z.string()).optional(),
  tokens: z
    .object({
      access_token: z.string(),
      token_type: z.string(),
      refresh_token: optionalText,
      id_token: optionalText,
      scope: optionalText,
    })
    .optional(),
  expiresAt: z.number().optional(),
  dpopKey: z.object({ privateJwk: jwk, publicJwk: jwk, thumbprint: z.string() }).optional(),
  /** Every token that may still be valid, the oldest first, also from before a refresh or a change of options. */
  issued: z.array(issuedToken).optional(),
});

export type Credentials = z.output<typeof credentials>;
export type IssuedToken = z.output<typeof issuedToken>;

export function digestOf(clientSecret: string | undefined): string | undefined {
  return clientSecret && createHash('sha256').update(clientSecret).digest('hex');
}

/** `earlier` and the tokens of `held`, without those that have expired and are no longer held. */
export function withTokensOf(
  held: Credentials | undefined,
  earlier: IssuedToken[],
  clientSecret?: string,
): IssuedToken[] {
  const valid = earlier.filter(({ expiresAt = Infinity }) => expiresAt > Date.now());
  if (!held) return valid;
  const { binding, issuer, clientId, registered, tokens } = held;
  const added = issuedToken.shape.kind.options.flatMap((kind) => {
    const token = tokens?.[kind];
    if (!token || valid.some((known) => known.token === token)) return [];
    const expiresAt = kind === 'access_token' ? held.expiresAt : undefined;
    return { kind, token, expiresAt, binding, issuer, clientId, registered, secretDigest: digestOf(clientSecret) };
  });
  return [...valid, ...added].slice(-MOST_ISSUED);
}

/** Whichever address and client they were for. */
export function issuedIn(text: string | undefined): IssuedToken[] {
  const stored = credentials.safeParse(tryParseJson(text ?? '')).data;
  return withTokensOf(stored, stored?.issued ?? []);
}

/** Credentials serve one address and one client, so an edit cannot send them somewhere new. */
export function bindingOf(endpoint: string, options: OAuthOptions): string {
  const { grant, clientId, clientMetadataDocumentUri, redirectUri, dpop, tokenEndpoint } = options;
  const parts = [endpoint, grant, clientId, clientMetadataDocumentUri, redirectUri, dpop];
  return createHash('sha256')
    .update(JSON.stringify(tokenEndpoint ? [...parts, tokenEndpoint] : parts))
    .digest('hex');
}

/** The options that decide what a token is good for, by the names of their parameters. */
export function termsOf(options: OAuthOptions): Record<string, string> {
  const { additionalAuthorizationParameters: extra, resource, exactScopes } = options;
  return { ...extra, ...(resource && { resource }), ...(exactScopes && { scope: exactScopes.toSorted().join(' ') }) };
}

/** Tokens that were granted on other terms are left out, since a refresh would only renew those terms. */
export function parseCredentials(
  text: string | undefined,
  binding: string,
  options: OAuthOptions,
): Credentials | undefined {
  const parsed = credentials.safeParse(tryParseJson(text ?? '')).data;
  if (parsed?.binding !== binding) return undefined;
  const { terms } = parsed;
  const differ = terms && Object.entries(termsOf(options)).some(([name, value]) => terms[name] !== value);
  return differ ? { ...parsed, scopes: [], tokens: undefined, expiresAt: undefined } : parsed;
}

function named(values: Record<string, string | undefined>): Pick<NamedSecret, 'name' | 'value'>[] {
  return Object.entries(values).flatMap(([name, value]) => (value ? { name, value } : []));
}

export function secretsOf(options: OAuthOptions, held: Credentials | undefined): Pick<NamedSecret, 'name' | 'value'>[] {
  return named({
    clientSecret: options.clientSecret,
    assertion: options.assertion,
    initialAccessToken: options.dynamicClientRegistration.initialAccessToken,
    identityProviderClientSecret: options.identityProviderClientSecret,
    client_secret: held?.registered?.client_secret,
    ...Object.fromEntries(TOKEN_NAMES.map((name) => [name, held?.tokens?.[name]])),
  });
}

function claimsOf(token: string): string | undefined {
  const payload = Buffer.from(/^[\w-]+\.([\w-]+)\.[\w-]*$/.exec(token)?.[1] ?? '', 'base64url').toString();
  return jsonObjectProblem(payload) ? undefined : indentJson(payload);
}

/** Holds the tokens themselves, unmasked. */
export function factsOf(held: Credentials | undefined): TokenFacts | undefined {
  if (!held?.tokens) return undefined;
  const { tokens, issuer, clientId, scopes } = held;
  const { exp } = JSON.parse(claimsOf(tokens.access_token) ?? '{}') as { exp?: unknown };
  const expiresAt = held.expiresAt ?? (typeof exp === 'number' ? exp * 1000 : NaN);
  return {
    issuer,
    clientId,
    type: tokens.token_type,
    scope: tokens.scope ?? scopes.join(' '),
    expiresAt: Number.isNaN(new Date(expiresAt).getTime()) ? undefined : expiresAt,
    refreshable: tokens.refresh_token !== undefined,
    tokens: TOKEN_NAMES.flatMap((name) => {
      const value = tokens[name];
      return value ? { name, value, claims: claimsOf(value) } : [];
    }),
  };
}
