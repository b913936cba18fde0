// Against oidc-provider, a certified OpenID provider, on loopback.
import { createServer } from 'node:http';
import { Provider } from 'oidc-provider';
import { afterAll, expect, test, vi } from 'vitest';
import { listenOnLoopback } from '../support/mock-http.js';
import { connectWithOAuth, startOAuth } from '../support/oauth.js';

// It remarks on every default that is meant for development.
for (const level of ['info', 'warn']) vi.spyOn(console, level).mockReturnValue();
afterAll(() => vi.restoreAllMocks());

const REDIRECT = 'http://127.0.0.1:27184/callback';
const SECRET = 'made+up%client-secret';

/** Submits each page's form, until there is none or it is sent back to Porthole. */
async function browse(start, typed) {
  const cookies = new Map();
  for (let url = start, body; !url.startsWith(REDIRECT);) {
    const headers = { cookie: [...cookies.values()].join('; ') };
    const response = await fetch(url, { headers, redirect: 'manual', ...(body && { method: 'POST', body }) });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    const page = await response.text();
    const location = response.headers.get('location');
    const next = location ?? /<form[^>]* action="([^"]+)"/.exec(page)?.[1];
    if (!next || !(response.ok || location)) return undefined;
    const hidden = Array.from(page.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g), (match) => match.slice(1));
    body = location
      ? undefined
      : new URLSearchParams({ login: 'tester', password: 'any', ...typed, ...Object.fromEntries(hidden) });
    url = new URL(next, url).href;
    if (url.startsWith(REDIRECT)) return Object.fromEntries(new URL(url).searchParams);
  }
  return undefined;
}

async function startProvider() {
  const server = createServer();
  const issuer = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  const grants = ['authorization_code', 'refresh_token', 'urn:ietf:params:oauth:grant-type:device_code'];
  const on = { enabled: true };
  const provider = new Provider(issuer, {
    clients: [{ client_id: 'mine', client_secret: SECRET, redirect_uris: [REDIRECT], grant_types: grants }],
    scopes: ['openid', 'offline_access', 'read'],
    features: {
      deviceFlow: on,
      registration: on,
      revocation: on,
      resourceIndicators: { getResourceServerInfo: () => ({ scope: 'read' }) },
    },
  });
  // Spares the test the usual five seconds between polls.
  provider.use(async (context, next) => {
    await next();
    if (context.body?.device_code) context.body.interval = 0.1;
  });
  server.on('request', provider.callback());
  const world = await startOAuth({
    resourceMetadata: { authorization_servers: [issuer] },
    async intercept({ headers }) {
      const token = headers.authorization?.slice(7);
      if (token && (await provider.AccessToken.find(token))?.aud === world.endpoint) world.accessTokens.set(token, {});
    },
  });
  return { provider, world };
}

test.each([
  ['the browser and a client that registers itself', {}],
  ['a device code and a secret', { grant: 'device_code', clientId: 'mine', clientSecret: SECRET }],
])('signs in with %s, refreshes and revokes', async (_, settings) => {
  const { provider, world } = await startProvider();
  const hooks = {
    authorizationCallbackHandler: (url) => browse(url),
    deviceCodeHandler: ({ url, code }) => browse(url, { user_code: code }),
  };
  const client = await connectWithOAuth(world, settings, { hooks });
  expect(client.failure).toBeUndefined();
  await client.authorizer.refresh();
  expect(await client.call()).toBe('read it');
  const [access, refresh] = (await client.authorizer.facts()).tokens.map(({ value }) => value);
  const alive = async () =>
    [await provider.AccessToken.find(access), await provider.RefreshToken.find(refresh)].map(Boolean);
  expect(await alive()).toEqual([true, true]);
  await client.authorizer.signOut();
  expect(await alive()).toEqual([false, false]);
});
