// What the engine tells of an authorization, and the choices that the window offers. Free of zod, for the window.
import { type HeaderList, placeholderFor } from './entries.ts';
import type { Problem } from './failure.ts';
import { mapTexts } from './map-texts.ts';

export const DEFAULT_REDIRECT_URI = 'http://127.0.0.1:27184/callback';
export const DEFAULT_CLIENT_NAME = 'Porthole';
export const GRANTS = ['authorization_code', 'device_code', 'client_credentials', 'jwt_bearer', 'enterprise'] as const;
/** As `exactScopes`, asks for no scope at all. */
export const NO_SCOPES = 'none';
/** As `resource`, leaves that parameter out. */
export const NO_RESOURCE = 'none';
export const CLIENT_AUTHENTICATIONS = ['client_secret_basic', 'client_secret_post', 'none'] as const;

/** Whether a grant needs a person, and so lives on refresh tokens. */
export function asksUser(grant = 'authorization_code'): boolean {
  return grant === 'authorization_code' || grant === 'device_code';
}

export const SECRET_SETTINGS = ['clientSecret', 'initialAccessToken', 'assertion', 'identityProviderClientSecret'];

/** What errors call one of a saved server's OAuth settings. */
export function oauthFieldName(setting: string): string {
  const registration = ['clientName', 'clientUri', 'initialAccessToken', 'applicationType'].includes(setting);
  return `oauth.${registration ? 'dynamicClientRegistration.' : ''}${setting}`;
}

export interface StepExchange {
  /** The request's entry in the capture. */
  entry: number;
  method: string;
  url: string;
  requestHeaders: HeaderList;
  requestBody?: string;
  status?: number;
  responseHeaders?: HeaderList;
  responseBody?: string;
}

export interface OAuthStep {
  title: string;
  /** `missed` is a try that the flow went on from, such as a discovery address that does not exist. */
  outcome: 'running' | 'done' | 'missed' | 'failed';
  summary: string;
  problem?: Problem;
  exchange?: StepExchange;
}

/** One sign-in, refresh or sign-out. */
export interface OAuthFlow {
  title: string;
  startedAt: number;
  outcome: 'running' | 'done' | 'failed';
  steps: OAuthStep[];
}

export interface TokenFacts {
  issuer: string;
  clientId?: string;
  type: string;
  scope?: string;
  expiresAt?: number;
  refreshable: boolean;
  /** Each token with its claims, as JSON text, where it is a JWT. Signatures are not checked. */
  tokens: { name: string; value: string; claims?: string }[];
}

export interface SignInPrompt {
  /** The address at which the user is wanted, while a sign-in waits, and any code to enter there. */
  waiting?: { url: string; opened: boolean; code?: string };
}

export interface AuthorizationState {
  signedIn?: TokenFacts;
  /** Whether the tokens outlive the app. */
  kept: boolean;
  flows: OAuthFlow[];
}

/** The same facts, with a placeholder for each token however short, and any other secret masked. */
export function hideTokens(
  facts: TokenFacts,
  masker: { mask: (text: string) => string; nameOf: (value: string) => string | undefined },
): TokenFacts {
  const tokens = facts.tokens.map((token) => ({
    ...token,
    value: placeholderFor(masker.nameOf(token.value) ?? token.name),
  }));
  return mapTexts({ ...facts, tokens }, masker.mask);
}
