import type { OAuthSettings } from '../../shared/oauth-options.ts';
import { oauthFieldName, SECRET_SETTINGS } from '../../shared/oauth.ts';
import { type Finding, findSecrets } from '../secrets/secret-rules.ts';

type Rewrite = (field: string, text: string, judge: () => { name: string; findings: Finding[] }) => string;

function wholeOf(text: string): Finding[] {
  const value = text.trim();
  return value ? [{ kind: 'OAuth credential', value, at: text.indexOf(value) }] : [];
}

/** Every text of the OAuth settings that can hold a reference or a secret. */
export function mapOAuthTexts(settings: OAuthSettings, rewrite: Rewrite): OAuthSettings {
  const texts = Object.entries(settings).map(([name, text]) => [
    name,
    typeof text === 'string'
      ? rewrite(oauthFieldName(name), text, () => ({
          name,
          findings: SECRET_SETTINGS.includes(name) ? wholeOf(text) : [],
        }))
      : text,
  ]);
  return {
    ...Object.fromEntries(texts),
    additionalAuthorizationParameters: settings.additionalAuthorizationParameters?.map(({ name, value }) => ({
      name,
      value: rewrite(oauthFieldName('additionalAuthorizationParameters'), value, () => ({
        name,
        findings: findSecrets(name, value),
      })),
    })),
  };
}
