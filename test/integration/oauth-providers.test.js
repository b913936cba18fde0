// Stand-ins for what identity providers are known to do.
import { expect, test } from 'vitest';
import { nextInterval } from '../../electron/transports/http/oauth/device-code.ts';
import { porthole } from '../support/cli.js';
import { failureOf } from '../support/engine.js';
import { connectWithOAuth, deviceRoutes, startOAuth } from '../support/oauth.js';

const SECRET = 'made+up%2Bclient-secret';
const clients = { mine: { secret: SECRET }, open: {} };
const mine = { clientId: 'mine', clientSecret: SECRET };
const machine = { ...mine, grant: 'client_credentials' };
const TENANT = '00000000-1111-2222-3333-444444444444';

const atToken = (answer) => (exchange) => exchange.path.endsWith('/token') && answer(exchange);
const refusing = (when, error, description) =>
  atToken(({ form, send }) => when(form) && send(400, { error, error_description: description }));
const rewriting = (write) =>
  atToken((exchange) => {
    const { response, form } = exchange;
    exchange.send = (_status, reply) => response.end(write(reply, form));
  });

/** Fails with an offer of `flags`, and works once the offer is taken. */
async function takeOffer(world, settings, flags) {
  const { hint, offer } = (await connectWithOAuth(world, settings)).failure.details;
  expect(hint).toContain(flags);
  const client = await connectWithOAuth(world, { ...settings, ...offer.settings });
  expect(await client.call()).toBe('read it');
  return client;
}

test('a refused resource can be left out of every request, and the refresh then has the scope', async () => {
  const world = await startOAuth({
    intercept(exchange) {
      const { path, form, send } = exchange;
      if (path === '/token' && form.resource) return send(400, { error: 'invalid_target' });
      if (path !== '/mcp') exchange.form = { ...form, resource: world.endpoint };
    },
  });
  const client = await takeOffer(world, {}, '--oauth-resource none');
  await client.authorizer.refresh();
  expect([client.asked[0].resource, client.asked[0].scope]).toEqual([undefined, 'read']);
  expect(world.requests('token').at(-1).form).toMatchObject({ grant_type: 'refresh_token', scope: 'read' });
});

test('an issuer for many tenants needs an opt-in, which accepts no other answer', async () => {
  const world = await startOAuth({ realm: '/organizations/v2.0' });
  const issuer = world.issuer.replace('organizations', '{tenantid}');
  Object.assign(world.settings, { metadata: { issuer }, answer: { iss: issuer.replace('{tenantid}', TENANT) } });
  await (await takeOffer(world, {}, `--accept-issuer '${issuer}'`)).authorizer.signOut();
  expect(world.refreshTokens.size).toBe(0);
  world.settings.answer = { iss: `https://another.example/${TENANT}/v2.0` };
  expect((await connectWithOAuth(world, { acceptedIssuer: issuer })).failure.message).toContain('should come from');
  world.settings.metadata = { issuer: 'https://another.example' };
  const { message, details } = (await connectWithOAuth(world, { acceptedIssuer: issuer })).failure;
  expect([message, details.offer]).toEqual([expect.stringContaining('names another issuer'), undefined]);
});

test('client credentials carry extra parameters, and a missing audience is offered', async () => {
  const intercept = refusing((form) => !form.audience, 'access_denied', 'No audience parameter was provided');
  await takeOffer(await startOAuth({ clients, intercept }), machine, '--auth-param');
});

test('tokens are not reused for another audience, resource or scope, and are still revoked', async () => {
  const world = await startOAuth();
  const { tokenCache } = await connectWithOAuth(world);
  const audience = (value) => ({ additionalAuthorizationParameters: [{ name: 'audience', value }] });
  let client;
  for (const [settings, signIns] of [
    [audience('api'), 1],
    [audience('api'), 0],
    [{}, 0],
    [audience('other'), 1],
    [{ resource: world.endpoint }, 1],
    [{ exactScopes: 'read write' }, 1],
    [{ exactScopes: 'write read' }, 0],
    [{ exactScopes: 'read' }, 1],
  ]) {
    client = await connectWithOAuth(world, settings, { hooks: { tokenCache } });
    expect([settings, client.failure, client.asked.length]).toEqual([settings, undefined, signIns]);
  }
  expect(client.asked[0].scope).toBe('read');
  await client.authorizer.signOut();
  expect(world.refreshTokens.size).toBe(0);
});

test('refused offline access can be left out', async () => {
  const world = await startOAuth({
    metadata: { scopes_supported: ['offline_access'] },
    intercept: ({ path, form }) => {
      if (path === '/authorize') world.settings.answer = form.scope === 'read' ? {} : { error: 'invalid_scope' };
    },
  });
  await takeOffer(world, {}, "--exact-scopes 'read'");
});

const decodingBasic = atToken((exchange) => {
  exchange.headers = {
    authorization: `Basic ${btoa(decodeURIComponent(atob(exchange.headers.authorization.slice(6)).replaceAll('+', ' ')))}`,
  };
});
const frontPage = ({ path, response }) =>
  path.startsWith('/.well-known/o') && path.endsWith('/demo') && response.end('<html>');
const withoutRotation = atToken((exchange) => {
  const { form, send } = exchange;
  if (form.refresh_token) exchange.send = (status, reply) => send(status, { ...reply, refresh_token: null });
});

test.each([
  ['a server that decodes Basic credentials', { intercept: decodingBasic }],
  ['a server that does not', {}],
  [
    'a client that must post its secret',
    { intercept: atToken(({ headers, send }) => headers.authorization && send(401, {})) },
  ],
  ['a web page at the first discovery address', { realm: '/demo', intercept: frontPage }],
  ['sparse metadata', { realm: '/pool', metadata: { jwks_uri: undefined, response_types_supported: null } }],
  ['a form for a reply', { intercept: rewriting((reply) => new URLSearchParams(reply).toString()) }],
  [
    'loose types',
    {
      intercept: rewriting((reply) =>
        JSON.stringify({ ...reply, expires_in: '3600', token_type: null, scope: ['read'] }),
      ),
    },
  ],
  [
    'a refresh that needs its scope',
    { intercept: refusing((form) => form.refresh_token && !form.scope, 'invalid_request') },
  ],
  ['a refresh with no new refresh token', { intercept: withoutRotation }],
])('signs in and refreshes with %s', async (_, settings) => {
  const world = await startOAuth({ clients, ...settings });
  const client = await connectWithOAuth(world, mine);
  await client.authorizer.refresh();
  const { expiresAt, refreshable, scope } = await client.authorizer.facts();
  expect([await client.call(), expiresAt > Date.now(), refreshable, scope]).toEqual(['read it', true, true, 'read']);
  expect([SECRET, ...world.issued].filter((secret) => client.lines.join('').includes(secret))).toEqual([]);
});

test('an error under 200, as a form, is an error', async () => {
  const world = await startOAuth({
    intercept: rewriting(() => 'error=bad_verification_code&error_description=Too+old'),
  });
  expect((await connectWithOAuth(world)).failure.message).toContain('bad_verification_code: Too old');
});

test('no PKCE in the metadata, and a final slash on the issuer, each sign in with a warning', async () => {
  const world = await startOAuth();
  const issuer = `${world.issuer}/`;
  Object.assign(world.settings, {
    metadata: { issuer, code_challenge_methods_supported: undefined },
    answer: { iss: issuer },
  });
  const client = await connectWithOAuth(world);
  expect([await client.call(), client.asked[0].code_challenge_method]).toEqual(['read it', 'S256']);
  expect(client.events('authorization').join()).toMatch(/may refuse that.*must refuse this server/);
});

test('without metadata, endpoints given by hand sign in, refresh and revoke', async () => {
  const world = await startOAuth({ clients, intercept: ({ path, send }) => path.endsWith('-server') && send(404, {}) });
  expect((await connectWithOAuth(world, mine)).failure.details.hint).toContain('--token-endpoint');
  const [authorizationEndpoint, tokenEndpoint, revocationEndpoint] = ['authorize', 'token', 'revoke'].map(
    (name) => `${world.issuer}/${name}`,
  );
  const client = await connectWithOAuth(world, { ...mine, authorizationEndpoint, tokenEndpoint, revocationEndpoint });
  await client.authorizer.refresh();
  expect(await client.call()).toBe('read it');
  await client.authorizer.signOut();
  expect([world.accessTokens.size, world.refreshTokens.size]).toEqual([0, 0]);
});

test('a refresh that gets no answer is no longer marked as running', async () => {
  const world = await startOAuth();
  const client = await connectWithOAuth(world);
  world.settings.intercept = atToken(({ form, request }) => form.refresh_token && request.socket.destroy());
  await failureOf(client.authorizer.refresh());
  expect(client.steps().at(-1)).toBe('Refresh the token failed');
  world.accessTokens.clear();
  await client.call();
  expect(client.steps()).toContain('Refresh the token missed');
});

test.each([
  [{ status: 428, error: { code: 'authorization_pending' } }, 5],
  [{ status: 200, error: { code: 'slow_down' }, fields: {} }, 10],
  [{ status: 200, error: { code: 'slow_down' }, fields: { interval: '15' } }, 15],
  [undefined, 10],
  [{ status: 503 }, 10],
  [{ status: 400, error: { code: 'access_denied' } }, undefined],
])('after the poll %j, five seconds become %s', (reply, interval) => {
  expect(nextInterval(5, reply)).toBe(interval);
});

test('the command line shows a device code, polls until it is entered, and stops when it expires', async () => {
  const world = await startOAuth({ clients });
  const device = deviceRoutes(world, () => world.requests('token').length > 2);
  const args = ['login', '--url', world.endpoint, '--grant', 'device_code', '--client-id', 'open'];
  const { status, stdout, stderr } = await porthole([...args, '--json']);
  expect([status, stderr]).toEqual([
    0,
    expect.stringContaining(`${world.issuer}/activate on any device and enter the code WXYZ-1234`),
  ]);
  expect([world.grants().length, stdout.includes(device.device_code)]).toEqual([3, false]);
  device.expires_in = 0.05;
  expect(await porthole(args)).toMatchObject({ status: 3, stderr: expect.stringContaining('The code expired') });
});
