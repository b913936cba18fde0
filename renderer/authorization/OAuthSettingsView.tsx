import '../options/options.css';
import type { ReactNode } from 'react';
import type { OAuthSettings } from '../../shared/oauth-options.ts';
import { asksUser, DEFAULT_REDIRECT_URI, oauthFieldName, SECRET_SETTINGS } from '../../shared/oauth.ts';
import type { ServerState } from '../../shared/servers.ts';
import { applyChange, editDraft, saveDraft, useDraft } from '../options/draft-store.ts';
import { OptionField, OptionRow, OptionSwitch, PairEditor } from '../options/fields.tsx';
import { act } from '../workbench/app-store.ts';
import { usesOAuth } from './authorization-store.ts';
import { OAUTH_SPECS, type TextSetting } from './oauth-specs.ts';

const PARAMETERS = oauthFieldName('additionalAuthorizationParameters');

export function OAuthSettingsView({ server }: { server: ServerState }): ReactNode {
  const { profile, faultsOf } = useDraft(server);
  const { id, oauth = {} } = profile;
  const grant = oauth.grant ?? 'authorization_code';
  const inBrowser = grant === 'authorization_code';
  const change = (settings: OAuthSettings, complete = true): void =>
    (complete ? applyChange : editDraft)(id, { oauth: { ...oauth, ...settings } });
  const field = (key: TextSetting, children?: ReactNode): ReactNode => (
    <OptionField
      key={key}
      name={oauthFieldName(key)}
      spec={{ ...OAUTH_SPECS[key], secret: SECRET_SETTINGS.includes(key) }}
      value={oauth[key] ?? ''}
      faults={faultsOf(oauthFieldName(key))}
      onChange={(text, complete) => change({ [key]: text || undefined }, complete)}
    >
      {children}
    </OptionField>
  );
  const fields = (...keys: TextSetting[]): ReactNode => keys.map((key) => field(key));
  return (
    <div className="scrolls options" onBlur={() => void saveDraft(id)}>
      <OptionSwitch
        name="oauth"
        label="Use OAuth"
        help="Sign in when the server asks. Off, a 401 is an error."
        on={usesOAuth(profile)}
        onChange={(on) => change({ off: on ? undefined : true })}
      />
      {fields('grant', 'clientId', 'clientSecret')}
      {inBrowser &&
        field(
          'redirectUri',
          <div>
            <button
              type="button"
              className="link"
              onClick={() => void act('copyText', { text: oauth.redirectUri ?? DEFAULT_REDIRECT_URI })}
            >
              Copy the redirect URI
            </button>
          </div>,
        )}
      {fields('privateKeyFile', 'clientAuthentication')}
      {(grant === 'jwt_bearer' || grant === 'enterprise') && field('assertion')}
      {grant === 'enterprise' && fields('identityProvider', 'identityProviderClientId', 'identityProviderClientSecret')}
      <h2>What to ask for</h2>
      {fields('scopes', 'exactScopes', 'resource', 'authorizationServer', 'acceptedIssuer')}
      <OptionSwitch
        name="oauth.dpop"
        label="DPoP"
        help="Bind tokens to a key. Done anyway where the server takes no others."
        on={oauth.dpop ?? false}
        onChange={(on) => change({ dpop: on || undefined })}
      />
      <OptionRow
        name={PARAMETERS}
        label="Extra parameters"
        help="Added to the request that starts the grant, such as audience. They replace none."
        faults={faultsOf(PARAMETERS)}
      >
        <PairEditor
          noun="parameter"
          blank={{ name: '', value: '' }}
          items={oauth.additionalAuthorizationParameters ?? []}
          onChange={(items, complete) => change({ additionalAuthorizationParameters: items }, complete)}
        />
      </OptionRow>
      <h2>Without metadata</h2>
      {field('tokenEndpoint')}
      {inBrowser && field('authorizationEndpoint')}
      {grant === 'device_code' && field('deviceAuthorizationEndpoint')}
      {field('revocationEndpoint')}
      {asksUser(grant) && (
        <>
          <h2>Without a client id</h2>
          {fields('clientMetadataDocumentUri', 'clientName', 'clientUri', 'initialAccessToken', 'applicationType')}
        </>
      )}
    </div>
  );
}
