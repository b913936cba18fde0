// Gets tokens: by refreshing, by asking the user, or with the client's own credentials.
import type { DpopSession } from '@modelcontextprotocol/client';
import { Failure } from '../../../../shared/failure.ts';
import { asksUser, NO_RESOURCE } from '../../../../shared/oauth.ts';
import { signInWithBrowser } from './browser-sign-in.ts';
import type { Challenge } from './challenge.ts';
import type { Client } from './client-identity.ts';
import { accepted, ClientRequests, type Form, refusesClient, type Reply, tokenReply } from './client-requests.ts';
import { type Credentials, type IssuedToken, termsOf } from './credentials.ts';
import { signInOnDevice } from './device-code.ts';
import { chooseScopes, discover, type Discovered } from './discovery.ts';
import { type DpopKey, newDpopKey } from './dpop.ts';
import { refusal, withOffer } from './explain.ts';
import type { FlowLog, FlowSetting } from './flow-log.ts';
import { tradeIdToken } from './identity-provider.ts';
import { register } from './registration.ts';

const SPENT = new Set(['invalid_grant', 'invalid_dpop_proof', 'bad_refresh_token']);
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
  await (asksUser(options.grant) ? grant.forUser(wish) : grant.forClient()).catch((error: unknown) => {
    throw withOffer(error, grant.wanted);
  });
}

class Grant {
  /** What the request that starts a grant asks for. */
  readonly wanted: Form;
  private readonly options: FlowSetting['options'];

  constructor(
    private readonly errand: Errand,
    private readonly found: Discovered,
    private readonly credentials: Credentials,
    private readonly scopes: string[],
  ) {
    this.options = errand.setting.options;
    const { resource = found.resource?.resource, additionalAuthorizationParameters: extra } = this.options;
    this.wanted = {
      ...extra,
      scope: scopes.join(' ') || extra.scope,
      resource: resource === NO_RESOURCE ? undefined : (resource ?? extra.resource),
    };
  }

  async forUser({ challenge, mayRefresh, mayAskUser }: Wish): Promise<void> {
    const { credentials, errand, found, wanted } = this;
    try {
      if (mayRefresh || !mayAskUser) return await this.refresh();
    } catch (error) {
      const final = error instanceof Failure && ['cancelled', 'storage', 'options'].includes(error.code);
      if (final || !mayAskUser) throw error;
    }
    const onDevice = this.options.grant === 'device_code';
    this.checkEndpoint(onDevice);
    const client = this.client() ?? (credentials.registered = await register(errand, found, wanted.scope));
    // A refused token is of no more use, and a server that forgot it may have forgotten the client too.
    if (challenge?.kind === 'token' && errand.held && !credentials.tokens?.refresh_token)
      await errand.save({ ...credentials, tokens: undefined, registered: undefined });
    const requests = await this.requestsOf(client);
    if (onDevice) return this.keep(await signInOnDevice(errand, requests, found.metadata, wanted));
    const form = { ...(await signInWithBrowser(errand, found, client, wanted)), resource: wanted.resource };
    await this.keep(await requests.post('Exchange the code', found.metadata.token_endpoint, form));
  }

  async forClient(): Promise<void> {
    const { errand, found, wanted } = this;
    const { grant, assertion: given } = this.options;
    const assertion =
      grant === 'enterprise' ? await tradeIdToken(errand.log, errand.setting, found, wanted.scope) : given;
    const own = grant === 'client_credentials' ? { grant_type: grant } : { grant_type: JWT_BEARER, assertion };
    // The options of these grants have a client id.
    const requests = await this.requestsOf(this.client() as Client);
    await this.keep(await requests.post('Request a token', found.metadata.token_endpoint, { ...wanted, ...own }));
  }

  private checkEndpoint(onDevice: boolean): void {
    const { issuer, metadata } = this.found;
    const needed = onDevice ? 'device_authorization_endpoint' : 'authorization_endpoint';
    if (metadata[needed]) return;
    throw refusal(
      `${issuer} names no ${needed}.`,
      `Choose another grant (--grant), or give the endpoints (${onDevice ? '--device-endpoint' : '--authorization-endpoint'}, --token-endpoint).`,
    );
  }

  private async refresh(): Promise<void> {
    const { credentials, wanted } = this;
    const { tokens, scopes } = credentials;
    const client = this.client();
    if (!client || !tokens?.refresh_token)
      throw refusal('There is no refresh token from this authorization server.', 'Sign in again.');
    const requests = await this.requestsOf(client);
    const send = (form: Form): Promise<Reply> =>
      requests.post('Refresh the token', this.found.metadata.token_endpoint, form);
    const plain = { grant_type: 'refresh_token', refresh_token: tokens.refresh_token, resource: wanted.resource };
    const full = { ...wanted, ...plain, scope: scopes.join(' ') || undefined };
    // Some servers refuse a scope here. Entra needs it, to know the API, when there is no resource.
    const [first, second] = this.options.resource === NO_RESOURCE ? [full, plain] : [plain, full];
    let reply = await send(first);
    const differ = Object.entries(full).some(([name, value]) => value && !(name in plain));
    if (differ && ['invalid_request', 'invalid_scope'].includes(reply.error?.code ?? '')) reply = await send(second);
    const forgotten = reply.error && (refusesClient(reply) || reply.error.code === 'unauthorized_client');
    if (forgotten) credentials.registered = undefined;
    if (forgotten || SPENT.has(reply.error?.code ?? '')) {
      // The access token may outlive a refused refresh token.
      credentials.tokens = { ...tokens, refresh_token: undefined };
      await this.errand.save({ ...credentials });
    }
    await this.keep(reply, tokens);
  }

  /** What a refresh leaves out stays as it was in `earlier`. */
  private async keep(reply: Reply, earlier?: Credentials['tokens']): Promise<void> {
    const { expires_in: lifetime = NaN, ...tokens } = tokenReply.parse(accepted(reply));
    if (!/^[!-~]+$/.test(tokens.access_token))
      throw refusal('The access token has characters that a header cannot carry.', 'Fix the authorization server.');
    // GitHub separates the scopes with commas.
    const scope = this.wanted.scope?.includes(',') ? tokens.scope : tokens.scope?.replace(/, ?/g, ' ');
    const expiresAt = Date.now() + lifetime * 1000;
    await this.errand.save({
      ...this.credentials,
      ...(!earlier && { scopes: this.scopes, terms: termsOf(this.options) }),
      clientId: this.client()?.client_id,
      tokens: { refresh_token: earlier?.refresh_token, ...tokens, scope: scope ?? earlier?.scope },
      expiresAt: Number.isFinite(expiresAt) ? expiresAt : undefined,
    });
  }

  private client(): Client | undefined {
    const { clientId, clientSecret, clientMetadataDocumentUri: document } = this.options;
    if (clientId) return { client_id: clientId, client_secret: clientSecret };
    if (document && this.found.metadata.client_id_metadata_document_supported === true) return { client_id: document };
    return this.credentials.registered;
  }

  private async requestsOf(client: Client): Promise<ClientRequests> {
    const { log, setting, dpopSession } = this.errand;
    const { dpopKey } = this.credentials;
    return new ClientRequests(log, setting, client, this.found.metadata, dpopKey && (await dpopSession(dpopKey)));
  }
}
