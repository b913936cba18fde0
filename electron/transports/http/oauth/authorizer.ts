// One server's OAuth: the headers for each request, and the answer to each challenge.
import type { DpopSession } from '@modelcontextprotocol/client';
import type { Timeline } from '../../../../shared/entries.ts';
import { cancelled, Failure } from '../../../../shared/failure.ts';
import type { OAuthOptions, TokenCache } from '../../../../shared/oauth-options.ts';
import type { OAuthFlow, TokenFacts } from '../../../../shared/oauth.ts';
import type { HttpOptions } from '../../../../shared/options.ts';
import type { Machine } from '../../../environment/machine.ts';
import { deferred, unlessAborted } from '../../../base/waiting.ts';
import { type Challenge, scopesOf } from './challenge.ts';
import {
  bindingOf,
  type Credentials,
  factsOf,
  issuedIn,
  parseCredentials,
  secretsOf,
  withTokensOf,
} from './credentials.ts';
import type { DpopKey } from './dpop.ts';
import type { FlowSetting } from './flow-log.ts';
import type { Errand, Wish } from './sign-in.ts';

interface Flight {
  done: Promise<void>;
  since: number;
  waiters: number;
  abandon: () => void;
}

/** Common to all who use one cache, since a refresh token may be good for a single use. */
interface Shared {
  flight?: Flight;
  lastFlow?: OAuthFlow;
  timeSpent: number;
}

/** What one request has sent and been through so far. */
export interface Attempt {
  token?: string;
  answered: Set<Challenge['kind'] | 'swap'>;
}

const sharedByCache = new WeakMap<TokenCache, Shared>();

export function memoryTokenCache(): TokenCache {
  let held: string | undefined;
  return { load: () => held, save: (credentials) => (held = credentials) };
}

export class Authorizer {
  private readonly setting: FlowSetting;
  private readonly cache: TokenCache;
  private readonly shared: Shared;
  private readonly binding: string;
  private readonly lifetime = new AbortController();
  private loaded: { text: string | undefined; credentials: Credentials | undefined } | undefined;
  private dpop: { thumbprint: string; session: Promise<DpopSession> } | undefined;

  constructor(http: HttpOptions, options: OAuthOptions, timeline: Timeline, machine: Machine) {
    const endpoint = Object.assign(new URL(http.endpoint), { username: '', password: '', hash: '' });
    this.setting = { endpoint, http, options, timeline, machine, signal: this.lifetime.signal };
    // Every socket has the same address, and none may get another's tokens.
    this.binding = bindingOf(endpoint.href + (http.socketPath ?? ''), options);
    this.cache = options.tokenCache ?? memoryTokenCache();
    this.shared = sharedByCache.get(this.cache) ?? { timeSpent: 0 };
    sharedByCache.set(this.cache, this.shared);
  }

  readonly pausedTime = (): number => {
    const { timeSpent, flight } = this.shared;
    return timeSpent + (flight ? performance.now() - flight.since : 0);
  };

  get lastFlow(): OAuthFlow | undefined {
    return this.shared.lastFlow;
  }

  async facts(): Promise<TokenFacts | undefined> {
    return factsOf(await this.load());
  }

  /** True also when the tokens are gone and only the client's issuer is remembered. */
  async holdsCredentials(): Promise<boolean> {
    return (await this.load()) !== undefined;
  }

  async headersFor(method: string, url: URL, attempt: Attempt): Promise<Record<string, string>> {
    const { tokens, dpopKey } = (await this.load()) ?? {};
    attempt.token = tokens?.access_token;
    if (!tokens) return {};
    const accessToken = tokens.access_token;
    if (!dpopKey || tokens.token_type.toLowerCase() !== 'dpop') return { authorization: `Bearer ${accessToken}` };
    const dpop = await (await this.dpopSession(dpopKey)).buildProof({ htm: method, htu: url, accessToken });
    return { authorization: `DPoP ${accessToken}`, dpop };
  }

  async rememberNonce(url: URL, nonce: string | undefined): Promise<void> {
    if (nonce) (await this.dpop?.session)?.rememberNonce(url, nonce);
  }

  /** Resolves when the request is worth sending again. Each kind of challenge is answered once, so nothing loops. */
  async answer(challenge: Challenge, attempt: Attempt, mayAskUser: boolean, signal: AbortSignal): Promise<void> {
    const { kind, scopes } = challenge;
    const { answered } = attempt;
    if (kind === 'nonce' && !answered.has(kind)) return void answered.add(kind);
    const joined = this.shared.flight !== undefined;
    let held: Credentials | undefined;
    do {
      while (this.shared.flight) await this.join(this.shared.flight, signal);
      held = await this.load();
    } while (this.shared.flight);
    const granted = held?.tokens?.scope === undefined ? (held?.scopes ?? []) : scopesOf(held.tokens.scope);
    const covered = scopes.every((scope) => granted.includes(scope));
    if (held?.tokens && held.tokens.access_token !== attempt.token && (kind === 'token' || covered)) {
      const turn = joined ? kind : 'swap';
      if (!answered.has(turn)) return void answered.add(turn);
    }
    const askedAlready =
      answered.has('token') && (kind !== 'scope' || scopes.every((scope) => held?.scopes.includes(scope)));
    if (answered.has(kind) || answered.has('scope') || askedAlready) throw refusedAgain(challenge);
    answered.add(kind);
    const refreshes = kind === 'token' && held?.tokens?.refresh_token !== undefined;
    const title = kind === 'scope' ? 'Step-up' : refreshes ? 'Refresh' : 'Sign-in';
    await this.getTokens(title, { challenge, mayRefresh: refreshes, mayAskUser }, signal);
  }

  /** For a server that lets anyone connect, and so sends no challenge. */
  signIn(): Promise<void> {
    return this.getTokens('Sign-in', { mayRefresh: false, mayAskUser: true }, this.lifetime.signal);
  }

  refresh(): Promise<void> {
    return this.getTokens('Refresh', { mayRefresh: true, mayAskUser: false }, this.lifetime.signal);
  }

  async signOut(): Promise<void> {
    const { flight } = this.shared;
    flight?.abandon();
    await flight?.done.catch(() => {});
    await this.fly('Sign-out', this.lifetime.signal, async (errand) => (await import('./sign-out.ts')).signOut(errand));
  }

  close(): void {
    this.lifetime.abort(cancelled());
  }

  private getTokens(title: string, wish: Wish, signal: AbortSignal): Promise<void> {
    // Loaded on demand: the SDK is large, and a request with a good token needs none of it.
    return this.fly(title, signal, async (errand) => (await import('./sign-in.ts')).signIn(errand, wish));
  }

  private async fly(title: string, signal: AbortSignal, work: (errand: Errand) => Promise<void>): Promise<void> {
    const { shared, setting, binding } = this;
    while (shared.flight) await this.join(shared.flight, signal);
    const { promise: abandoned, reject } = deferred<never>();
    abandoned.catch(() => {});
    const run = async (): Promise<void> => {
      const log = new (await import('./flow-log.ts')).FlowLog(title, setting);
      const held = await this.load();
      let issued = issuedIn(this.loaded?.text);
      shared.lastFlow = log.flow;
      const save = async (credentials?: Credentials): Promise<void> => {
        issued = withTokensOf(credentials, issued, setting.options.clientSecret);
        await this.cache.save(credentials && JSON.stringify({ ...credentials, issued }));
      };
      const dpopSession = (key: DpopKey): Promise<DpopSession> => this.dpopSession(key);
      await log.run(() => work({ setting, log, binding, held, issued, save, dpopSession, abandoned }));
    };
    const since = performance.now();
    const done = run().finally(() => {
      shared.timeSpent += performance.now() - since;
      shared.flight = undefined;
    });
    await this.join((shared.flight = { done, since, waiters: 0, abandon: () => reject(cancelled()) }), signal);
  }

  private async join(flight: Flight, signal: AbortSignal): Promise<void> {
    flight.waiters++;
    try {
      await unlessAborted(flight.done, signal);
    } finally {
      // Only the wait for the user ends. A token request runs on, or a rotated refresh token would be lost.
      if (--flight.waiters === 0) flight.abandon();
    }
  }

  private async load(): Promise<Credentials | undefined> {
    const text = await this.cache.load();
    if (!this.loaded || this.loaded.text !== text) {
      const { timeline, options } = this.setting;
      this.loaded = { text, credentials: parseCredentials(text, this.binding, options) };
      timeline.report({ kind: 'secrets', secrets: secretsOf(options, this.loaded.credentials) });
    }
    return this.loaded.credentials;
  }

  private dpopSession(key: DpopKey): Promise<DpopSession> {
    if (this.dpop?.thumbprint !== key.thumbprint)
      this.dpop = { thumbprint: key.thumbprint, session: import('./dpop.ts').then((dpop) => dpop.dpopSession(key)) };
    return this.dpop.session;
  }
}

function refusedAgain({ kind, scopes, reason, exchange }: Challenge): Failure {
  const what =
    kind === 'scope'
      ? `still wants more scope (${scopes.join(' ') || 'it names none'})`
      : 'refuses a token that was just issued';
  return new Failure(
    'authorization',
    `The server ${what}: it answered ${exchange.status}${reason ? `, ${reason}` : ''}.`,
    {
      status: exchange.status,
      evidence: exchange.responseBody,
      hint:
        kind === 'scope'
          ? 'Compare the scopes that were granted with those. The account or the client may not be allowed them.'
          : "Compare the token's iss and aud claims with what the server expects, and the two servers' clocks.",
    },
  );
}
