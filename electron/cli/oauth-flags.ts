// From the OAuth flags to a profile's settings.
import { resolve } from 'node:path';
import type { OAuthSettings } from '../../shared/oauth-options.ts';
import { oauthFieldName } from '../../shared/oauth.ts';
import { OAUTH_FLAGS } from './grammar/authorization.ts';
import { usageError } from './grammar/command.ts';

type OAuthFlag = keyof typeof OAUTH_FLAGS;

const TEXT_FLAGS = {
  grant: 'grant',
  clientId: 'client-id',
  clientSecret: 'client-secret',
  privateKeyFile: 'private-key',
  clientMetadataDocumentUri: 'client-metadata',
  clientName: 'client-name',
  clientUri: 'client-uri',
  initialAccessToken: 'initial-access-token',
  applicationType: 'application-type',
  redirectUri: 'redirect-uri',
  scopes: 'scopes',
  exactScopes: 'exact-scopes',
  authorizationServer: 'auth-server',
  assertion: 'assertion',
  identityProvider: 'idp',
  identityProviderClientId: 'idp-client-id',
  identityProviderClientSecret: 'idp-client-secret',
} satisfies Partial<Record<keyof OAuthSettings, OAuthFlag>>;

export const FLAG_OF_OAUTH_OPTION: Record<string, OAuthFlag> = Object.fromEntries(
  Object.entries(TEXT_FLAGS).map(([setting, flag]) => [oauthFieldName(setting), flag]),
);

/** Any of the flags turns OAuth on. */
export function applyOAuthFlags(
  saved: OAuthSettings | undefined,
  flags: Record<string, unknown>,
  cwd: string,
): OAuthSettings | undefined {
  if (!Object.keys(flags).some((flag) => flag in OAUTH_FLAGS)) return saved;
  const settings: OAuthSettings = { ...saved, off: undefined, ...(flags.dpop === true && { dpop: true }) };
  for (const [setting, flag] of Object.entries(TEXT_FLAGS) as [keyof typeof TEXT_FLAGS, OAuthFlag][]) {
    const text = flags[flag];
    if (text === '') throw usageError(`${oauthFieldName(setting)} (--${flag}) cannot be empty.`);
    if (typeof text === 'string')
      settings[setting] = setting === 'privateKeyFile' && !text.startsWith('${') ? resolve(cwd, text) : text;
  }
  for (const pair of (flags['auth-param'] as string[] | undefined) ?? []) {
    const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!name) throw usageError('--auth-param takes NAME=VALUE.');
    settings.additionalAuthorizationParameters = [
      ...(settings.additionalAuthorizationParameters ?? []),
      { name, value },
    ];
  }
  return settings;
}
