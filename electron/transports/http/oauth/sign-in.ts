// Gets tokens: by refreshing, through the browser, or with the client's own credentials.
import { randomBytes } from 'node:crypto';
import {
  auth,
  type DpopSession,
  fetchToken,
  type OAuthClientProvider,
  OAuthError,
  type OAuthTokens,
  parseErrorResponse,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client';
import type { AuthorizationResponse } from '../../../../shared/oauth-options.ts';
import type { Challenge } from './challenge.ts';
import { keyAuthentication } from './client-identity.ts';
import type { Credentials, IssuedToken } from './credentials.ts';
import { chooseScopes, discover, type Discovered } from './discovery.ts';
import { type DpopKey, newDpopKey } from './dpop.ts';
import { refusal } from './explain.ts';
import type { Fetch, FlowLog, FlowSetting } from './flow-log.ts';
import { tradeIdToken } from './identity-provider.ts';

const JWT_BEARER = 'urn:ietf:params:oauth:grant-type:jwt-bearer';

export interface Errand {
  setting: FlowSetting;
  log: FlowLog;
  binding: string;
  held: Credentials | undefined;
  /** As the errand began. */
  issued: IssuedToken[];
  save: (credentials: Credentials | undefined) => Promise<void>;
  dpopSession: (key: DpopKey) => Promise<DpopSession>;
  /** Rejects once nobody waits for the user any more. */
  abandoned: Promise<never>;
}

export interface Wish {
  challenge?: Challenge;
  mayRefresh: boolean;
  mayAskUser: boolean;
}

export async function signIn(errand: Errand, wish: Wish): Promise<void> {
  const { log, setting, held, binding } = errand;
  const { options } = setting;
  const { challenge } = wish;
  if (challenge) {
    const { exchange, reason, scopes } = challenge;
    const words = [`${exchange.status} from the server`, reason, scopes.length > 0 && `it wants ${scopes.join(' ')}`];
    log.add('Challenge', words.filter(Boolean).join('; '), { exchange });
  }
  const resourceMetadata = challenge?.resourceMetadata ?? held?.resourceMetadata;
  const found = await discover(log, setting, resourceMetadata);
  const known = held?.issuer === found.issuer ? held : undefined;
  if (held && !known && options.clientId && !options.authServerSelector)
    throw refusal(
      `The client ${options.clientId} belongs to ${held.issuer}, but the server now names ${found.issuer}. Nothing was sent there.`,
      'If the server has really moved, check the client id and secret, sign out, and sign in again.',
    );
  const wantsDpop = options.dpop || challenge?.needsDpop || found.resource?.dpop_bound_access_tokens_required;
  const credentials: Credentials = {
    ...known,
    format: 1,
    binding,
    issuer: found.issuer,
    resourceMetadata,
    scopes: known?.scopes ?? [],
    dpopKey: known?.dpopKey ?? (wantsDpop ? await newDpopKey() : undefined),
  };
  const scopes = chooseScopes(options, found, challenge?.scopes ?? [], credentials.scopes);
  const grant = new Grant(errand, found, credentials, scopes);
  await (options.grant === 'authorization_code' ? grant.forUser(wish) : grant.forClient());
}

class Grant {
  private readonly log: FlowLog;
  private readonly options: FlowSetting['options'];
  private readonly scope: string | undefined;
  private readonly state = randomBytes(24).toString('base64url');
  private authorizationUrl: URL | undefined;
  private verifier = '';
  private refreshRefusal: Error | undefined;

  constructor(
    private readonly errand: Errand,
    private readonly found: Discovered,
    private readonly credentials: Credentials,
    private readonly scopes: string[],
  ) {
    this.log = errand.log;
    this.options = errand.setting.options;
    this.scope = scopes.join(' ') || undefined;
  }

  async forUser({ challenge, mayRefresh, mayAskUser }: Wish): Promise<void> {
    const { credentials, errand } = this;
    const provider = this.provider(mayAskUser);
    await auth(provider, {
      serverUrl: errand.setting.endpoint,
      scope: this.scope,
      forceReauthorization: !mayRefresh,
      fetchFn: this.fetchForAuth,
    });
    if (!this.authorizationUrl) return;
    if (!mayAskUser) throw this.cannotRefresh();
    // A refused token is of no more use, and a server that forgot it may have forgotten the client too.
    if (challenge?.kind === 'token' && errand.held && !credentials.tokens?.refresh_token)
      await errand.save({ ...credentials, tokens: undefined, registered: undefined });
    const { code: authorizationCode, iss } = await this.askUser(this.authorizationUrl);
    // Not auth() again: that would send a refused code a second time.
    await this.redeem(provider, 'Exchange the code', { authorizationCode, iss });
  }

  async forClient(): Promise<void> {
    const { grant, assertion: given = '' } = this.options;
    const assertion =
      grant === 'enterprise' ? await tradeIdToken(this.log, this.errand.setting, this.found, this.scope) : given;
    const request = new URLSearchParams({
      ...(grant === 'client_credentials' ? { grant_type: grant } : { grant_type: JWT_BEARER, assertion }),
      ...(this.scope && { scope: this.scope }),
    });
    await this.redeem({ ...this.provider(false), prepareTokenRequest: () => request }, 'Request a token');
  }

  private async redeem(provider: OAuthClientProvider, title: string, answer?: object): Promise<void> {
    const { server, metadata, resource } = this.found;
    const fetchFn = this.log.fetchAs(title);
    const tokens = await fetchToken(provider, server, { ...answer, metadata, resource: resource?.resource, fetchFn });
    this.credentials.scopes = this.scopes;
    await this.keep(tokens);
  }

  private async askUser(url: URL): Promise<AuthorizationResponse> {
    const { log, options } = this;
    const { metadata } = this.found;
    for (const [name, value] of Object.entries(options.additionalAuthorizationParameters))
      if (!url.searchParams.has(name)) url.searchParams.set(name, value);
    log.add('Ask you in the browser', url.href, { outcome: 'running' });
    log.check(url);
    if (!options.authorizationCallbackHandler)
      throw refusal('Nothing here can open a browser.', 'Give oauth an authorizationCallbackHandler.');
    const answer = await options.authorizationCallbackHandler(url.href, options.redirectUri, this.errand.abandoned);
    if (answer.code) log.hide('code', answer.code);
    log.amend({ outcome: 'done' });

    log.add(
      'Check the answer',
      `${options.redirectUri}?${new URLSearchParams({ ...answer } as Record<string, string>).toString()}`,
    );
    if (answer.state !== this.state)
      throw refusal(
        "The answer's state is not this sign-in's. Its code was not used.",
        'Close older sign-in pages, and sign in again.',
      );
    // Before any error is believed, since that too could come from another server.
    validateAuthorizationResponseIssuer({
      iss: answer.iss,
      expectedIssuer: metadata?.issuer,
      issParameterSupported: metadata?.authorization_response_iss_parameter_supported === true,
    });
    if (answer.error) throw new OAuthError(answer.error, answer.error_description ?? '');
    if (!answer.code)
      throw refusal('The answer has neither a code nor an error.', "The authorization server's log should say why.");
    return answer;
  }

  private async keep(tokens: OAuthTokens): Promise<void> {
    if (!/^[!-~]+$/.test(tokens.access_token))
      throw refusal(
        'The access token is empty, or has characters that a header cannot carry.',
        'Fix the authorization server.',
      );
    const expiresAt = Date.now() + (tokens.expires_in ?? NaN) * 1000;
    await this.errand.save({
      ...this.credentials,
      clientId: this.client()?.client_id,
      tokens,
      expiresAt: Number.isFinite(expiresAt) ? expiresAt : undefined,
    });
  }

  private cannotRefresh(): Error {
    return (
      this.refreshRefusal ?? refusal('There is no refresh token from this authorization server.', 'Sign in again.')
    );
  }

  private client(): Credentials['registered'] {
    const { clientId, clientSecret, clientMetadataDocumentUri: document } = this.options;
    if (clientId) return { client_id: clientId, client_secret: clientSecret };
    if (document && this.found.metadata?.client_id_metadata_document_supported) return { client_id: document };
    return this.credentials.registered;
  }

  /** auth() uses one fetch for all that it does, so the request tells which step it is. */
  private readonly fetchForAuth: Fetch = async (url, init) => {
    // It would look again for metadata that discovery has not found.
    if (init?.method !== 'POST') return new Response(null, { status: 404 });
    if (init.body instanceof URLSearchParams) {
      const response = await this.log.fetchAs('Refresh the token')(url, init);
      if (!response.ok) this.refreshRefusal = await parseErrorResponse(response.clone());
      return response;
    }
    const headers = new Headers(init.headers);
    const { initialAccessToken } = this.options.dynamicClientRegistration;
    if (initialAccessToken) headers.set('authorization', `Bearer ${initialAccessToken}`);
    const response = await this.log.fetchAs('Register a client')(url, { ...init, headers });
    if (response.ok || this.found.metadata) return response;
    throw refusal(
      'The server publishes no OAuth metadata, and registers no client at /register.',
      'It may not use OAuth. If it takes an API key, turn OAuth off and send the key in a header.',
    );
  };

  private provider(mayRegister: boolean): OAuthClientProvider {
    const { credentials, options, errand, found } = this;
    const { issuer, metadata, resource } = found;
    const { clientName, clientUri, applicationType, responseDelegate } = options.dynamicClientRegistration;
    return {
      redirectUrl: options.redirectUri,
      clientMetadata: {
        client_name: clientName,
        client_uri: clientUri,
        application_type: applicationType,
        redirect_uris: [options.redirectUri],
        response_types: ['code'],
        // A desktop program cannot keep a secret, so it asks for none where it need not have one.
        token_endpoint_auth_method: metadata?.token_endpoint_auth_methods_supported?.includes('none')
          ? 'none'
          : undefined,
      },
      sdkLogger: { warn() {} },
      state: () => this.state,
      // Without the advertised scopes, to which the SDK would fall back when none is chosen.
      discoveryState: () => ({
        authorizationServerUrl: found.server,
        authorizationServerMetadata: metadata,
        resourceMetadata: resource && { ...resource, scopes_supported: undefined },
      }),
      clientInformation: () => {
        const client = this.client();
        if (client) return { ...client, issuer };
        if (!mayRegister) throw this.cannotRefresh();
        if (!metadata || metadata.registration_endpoint) return undefined;
        this.log.add('Register a client', 'The metadata has no registration_endpoint.');
        throw refusal(
          `${issuer} does not register clients by itself, so it needs a client id.`,
          `Register a client there with the redirect URI ${options.redirectUri}, and give its id and any secret (--client-id, --client-secret).`,
        );
      },
      async saveClientInformation(client) {
        const { issuer: _, ...registration } = client;
        credentials.registered = registration;
        await responseDelegate?.(registration);
      },
      tokens: () => credentials.tokens && { ...credentials.tokens, issuer },
      saveTokens: (tokens) => this.keep({ ...tokens, scope: tokens.scope ?? credentials.tokens?.scope }),
      async invalidateCredentials(what) {
        if (what === 'client') credentials.registered = undefined;
        // The access token may outlive a refused refresh token.
        else credentials.tokens &&= { ...credentials.tokens, refresh_token: undefined };
        await errand.save({ ...credentials });
      },
      redirectToAuthorization: (url) => void (this.authorizationUrl = url),
      saveCodeVerifier: (verifier) => void (this.verifier = verifier),
      codeVerifier: () => this.verifier,
      addClientAuthentication: keyAuthentication(errand.setting),
      dpop: () => credentials.dpopKey && errand.dpopSession(credentials.dpopKey),
    };
  }
}
