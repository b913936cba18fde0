import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { skippableClock } from '../support/clock.js';
import { agree } from '../support/consent.js';
import { failToConnect, failureOf } from '../support/engine.js';
import { mockHttp, mockSse } from '../support/mock-http.js';
import { connectWithOAuth, startOAuth } from '../support/oauth.js';
import { scratchFolder, writeFile } from '../support/scratch.js';

const ERAS = ['2026-07-28', '2025-11-25'];
const SECRET = 'made-up-client-secret';
const clients = { mine: { secret: SECRET } };
const answering = (name, status, body, headers) => (exchange) =>
  exchange.path.endsWith(name) && exchange.send(status, body, headers);

test('without the option, a 401 is an error and nothing is looked up', async () => {
  const world = await startOAuth();
  const { failure } = await failToConnect({ transport: 'http', endpoint: world.endpoint });
  expect([failure.details.status, world.seen.filter(({ path }) => path !== '/mcp')]).toEqual([401, []]);
});

test.each(ERAS)('signs in under %s, and records every step and no secret', async (protocolVersion) => {
  const world = await startOAuth();
  const profile = { protocolVersion, additionalHeaders: [{ name: 'X-Team', value: 'blue' }] };
  const client = await connectWithOAuth(world, {}, { profile });
  expect(client.steps()).toEqual([
    'Challenge done',
    'Resource metadata done',
    'Server metadata done',
    'Register a client done',
    'Ask you in the browser done',
    'Check the answer done',
    'Exchange the code done',
  ]);
  expect(await client.call('blab')).toBe(`Bearer ${[...world.accessTokens.keys()][0]}`);
  await client.authorizer.refresh();
  await client.authorizer.signOut();
  expect(world.issued.filter((secret) => client.lines.join('').includes(secret))).toEqual([]);
  expect(new Set(world.seen.filter(({ headers }) => headers['x-team']).map(({ path }) => path))).toEqual(
    new Set(['/mcp']),
  );
});

test.each([404, 401])('named metadata and a realm are found, past a %i', async (status) => {
  const world = await startOAuth({
    realm: '/realms/demo',
    metadataPath: '/elsewhere/resource.json',
    intercept: ({ path, send }) => path.startsWith('/.well-known') && send(status, {}),
  });
  const client = await connectWithOAuth(world);
  expect(await client.call()).toBe('read it');
  expect(world.seen.slice(1, 5).map(({ path }) => path)).toEqual([
    '/elsewhere/resource.json',
    '/.well-known/oauth-authorization-server/realms/demo',
    '/.well-known/openid-configuration/realms/demo',
    '/realms/demo/.well-known/openid-configuration',
  ]);
  expect(client.steps().slice(2, 5)).toEqual(['missed', 'missed', 'done'].map((end) => `Server metadata ${end}`));
});

test('a bare origin is sent unchanged to authorize, redeem and refresh', async () => {
  const world = await startOAuth({ bareOrigin: true });
  await (await connectWithOAuth(world)).authorizer.refresh();
  const sent = [...world.requests('authorize'), ...world.requests('token')].map(({ form }) => form.resource);
  expect(sent).toEqual([world.origin, world.origin, world.origin]);
});

test.each(ERAS)('under %s, calls that meet an expired token share one refresh', async (protocolVersion) => {
  const world = await startOAuth();
  const client = await connectWithOAuth(world, {}, { profile: { protocolVersion } });
  for (const turn of [1, 2]) {
    world.accessTokens.clear();
    expect(await Promise.all([client.call(), client.call(), client.call()])).toEqual(Array(3).fill('read it'));
    expect(world.grants()).toEqual(['authorization_code', ...Array(turn).fill('refresh_token')]);
  }
});

test('a refused refresh leads to one new sign-in', async () => {
  const world = await startOAuth();
  const client = await connectWithOAuth(world);
  world.accessTokens.clear();
  world.refreshTokens.clear();
  expect(await client.call()).toBe('read it');
  expect(world.grants()).toEqual(['authorization_code', 'refresh_token', 'authorization_code']);
});

test('a server that refuses every token ends in a clear error', async () => {
  const world = await startOAuth();
  const client = await connectWithOAuth(world);
  world.settings.refuseAll = true;
  expect((await failureOf(client.call())).message).toContain('refuses a token that was just issued');
  expect(world.grants()).toEqual(['authorization_code', 'refresh_token']);
});

test('without a registration endpoint it names the redirect URI, and an entered client works', async () => {
  const world = await startOAuth({ metadata: { registration_endpoint: undefined }, clients: { ...clients, open: {} } });
  const { failure } = await connectWithOAuth(world);
  expect(failure.message).toContain('needs a client id');
  expect(failure.details.hint).toContain('http://127.0.0.1:27184/callback');
  for (const settings of [{ clientId: 'mine', clientSecret: SECRET }, { clientId: 'open' }])
    expect(await (await connectWithOAuth(world, settings)).call()).toBe('read it');
});

test('an SSE server is detected behind one sign-in, and its POSTs refresh the token', async () => {
  const [world, server] = [await startOAuth(), await mockSse()];
  world.resource = () => server.endpoint;
  const serve = server.handlers.any;
  const challenge = `Bearer resource_metadata="${world.origin}/.well-known/oauth-protected-resource/mcp"`;
  server.handlers.any = (exchange) =>
    world.accessTokens.has(exchange.headers.authorization?.slice(7))
      ? serve(exchange)
      : Boolean(exchange.status(401, '', { 'www-authenticate': challenge }));
  const client = await connectWithOAuth(server);
  world.accessTokens.clear();
  expect([await client.call(), client.flows()]).toEqual(['over sse', ['Sign-in done', 'Refresh done']]);
});

test('a client that the authorization server has forgotten is registered again', async () => {
  const world = await startOAuth();
  const client = await connectWithOAuth(world);
  for (const store of [world.clients, world.accessTokens, world.refreshTokens]) store.clear();
  expect([await client.call(), world.requests('register').length]).toEqual(['read it', 2]);
});

test('a forced refresh that is refused says why, asks nobody, and costs no access token', async () => {
  const world = await startOAuth();
  const client = await connectWithOAuth(world);
  world.refreshTokens.clear();
  expect((await failureOf(client.authorizer.refresh())).message).toContain('invalid_grant: It is not valid.');
  expect([await client.call(), client.asked.length]).toEqual(['read it', 1]);
});

test('an outage of the token endpoint costs no refresh token', async () => {
  const world = await startOAuth();
  const client = await connectWithOAuth(world);
  world.settings.intercept = answering('/token', 503, {});
  expect((await failureOf(client.authorizer.refresh())).message).toContain('was answered 503');
  world.settings.intercept = undefined;
  world.accessTokens.clear();
  expect([await client.call(), client.asked.length]).toEqual(['read it', 1]);
});

test('step-up asks once for the scopes so far and the new one', async () => {
  const client = await connectWithOAuth(await startOAuth());
  expect(await Promise.all([client.call('write'), client.call('write')])).toEqual(['wrote it', 'wrote it']);
  expect(client.asked.map(({ scope }) => scope)).toEqual(['read', 'read write']);
  expect(client.flows()).toEqual(['Sign-in done', 'Step-up done']);
});

test('a step-up that does not help is not repeated', async () => {
  const client = await connectWithOAuth(await startOAuth(), { exactScopes: 'read' });
  expect((await failureOf(client.call('write'))).message).toContain('still wants more scope (write)');
  expect(client.asked).toHaveLength(2);
});

const unnamed = { resourceMetadata: { scopes_supported: undefined } };
test.each([
  ['the challenge', { challenge: ', scope="a b"' }, { scopes: 'c' }, 'a b'],
  ['the metadata', {}, { scopes: 'c' }, 'read'],
  ['the fallback', unnamed, { scopes: 'c, d' }, 'c d'],
  ['nowhere', unnamed, {}, undefined],
  ['both servers', { metadata: { scopes_supported: ['offline_access'] } }, {}, 'read offline_access'],
  ['the selector', { challenge: ', scope="a"' }, { exactScopes: 'z' }, 'z'],
  ['an empty selector', { metadata: { scopes_supported: ['offline_access'] } }, { exactScopes: 'none' }, undefined],
])('scopes come from %s', async (_, server, settings, scope) => {
  const { asked } = await connectWithOAuth(await startOAuth(server), settings);
  expect(asked.map((request) => request.scope)).toEqual([scope]);
});

test('registration carries its options, and extra parameters replace none', async () => {
  const world = await startOAuth();
  const registrations = [];
  const dynamicClientRegistration = {
    clientName: 'Lab',
    clientUri: 'https://lab.example',
    initialAccessToken: 'made-up-initial-token',
    responseDelegate: (registration) => registrations.push(registration.client_id),
  };
  const additionalAuthorizationParameters = ['audience', 'client_id'].map((name) => ({ name, value: 'extra' }));
  const client = await connectWithOAuth(
    world,
    { additionalAuthorizationParameters },
    { options: { dynamicClientRegistration } },
  );
  expect(world.requests('register')).toMatchObject([
    {
      form: { client_name: 'Lab', client_uri: 'https://lab.example', application_type: 'native' },
      headers: { authorization: 'Bearer made-up-initial-token' },
    },
  ]);
  expect([registrations, client.asked]).toMatchObject([['client-1'], [{ audience: 'extra', client_id: 'client-1' }]]);
  expect(client.lines.join('')).not.toContain('made-up-initial-token');
});

test('the client is the entered one, else the document where supported, else a registered one', async () => {
  const document = 'https://lab.example/client.json';
  const idOf = async (supported, settings) => {
    const metadata = { client_id_metadata_document_supported: supported };
    const world = await startOAuth({ metadata, clients: { open: {}, [document]: {} } });
    const client = await connectWithOAuth(world, { clientMetadataDocumentUri: document, ...settings });
    return (await client.authorizer.facts()).clientId;
  };
  expect([await idOf(true, { clientId: 'open' }), await idOf(true), await idOf(false)]).toEqual([
    'open',
    document,
    'client-3',
  ]);
});

test('an authorization server can be chosen, among those that are named', async () => {
  const [world, other] = [await startOAuth(), await startOAuth()];
  world.settings.resourceMetadata = { authorization_servers: [other.issuer, world.issuer] };
  expect(await (await connectWithOAuth(world, { authorizationServer: `${world.issuer}/` })).call()).toBe('read it');
  const { failure } = await connectWithOAuth(world, { authorizationServer: other.origin });
  expect([failure.message, other.seen]).toEqual([expect.stringContaining('not one that the server names'), []]);
});

test.each([
  [{ state: 'another' }, "state is not this sign-in's"],
  [{ iss: 'https://another.example' }, 'but names https://another.example'],
  [{ error: 'access_denied' }, 'refused: access_denied'],
])('the answer %j is not redeemed', async (answer, reason) => {
  const world = await startOAuth({ answer });
  const client = await connectWithOAuth(world);
  expect(client.failure.message).toContain(reason);
  expect([client.steps().at(-1), world.grants()]).toEqual(['Check the answer failed', []]);
});

test.each(
  [
    ['/token', 200, { token_type: 'Bearer' }, 'lacks what OAuth requires'],
    ['/token', 200, { token_type: 'Bearer', access_token: 'a\r\nb' }, 'a header cannot carry'],
    ['/token', 200, { padding: 'x'.repeat(1_100_000) }, 'larger than the limit'],
    ['/register', 403, {}, 'refused to register a client (403)'],
    ['/oauth-authorization-server', 404, {}, 'publishes no metadata'],
  ].map(([path, status, body, reason]) => [reason, answering(path, status, body)]),
)('says "%s"', async (reason, intercept) => {
  expect((await connectWithOAuth(await startOAuth({ intercept }))).failure.message).toContain(reason);
});

test.each(['/token', '/register', '/mcp'])('a redirect of %s to another origin is not followed', async (path) => {
  const elsewhere = await mockHttp();
  const redirect = answering(path, 307, {}, { location: elsewhere.endpoint });
  const world = await startOAuth({
    intercept: (exchange) => (path !== '/mcp' || exchange.headers.authorization) && redirect(exchange),
  });
  expect((await connectWithOAuth(world)).failure.message).toContain('was redirected (307)');
  expect(elsewhere.seen).toEqual([]);
});

test('kept tokens serve the next connection, but no other address', async () => {
  const [world, other] = [await startOAuth(), await startOAuth()];
  const { tokenCache } = await connectWithOAuth(world);
  const again = await connectWithOAuth(world, {}, { hooks: { tokenCache } });
  expect([await again.call(), again.flows()]).toEqual(['read it', []]);
  await connectWithOAuth(other, {}, { hooks: { tokenCache } });
  expect(other.seen[0].headers.authorization).toBeUndefined();
});

test.each([
  ['a registered client', {}],
  ['an entered client', { clientId: 'mine', clientSecret: SECRET }],
])('with %s, nothing of one issuer goes to the next', async (_, settings) => {
  const [world, next] = [await startOAuth({ clients }), await startOAuth()];
  const client = await connectWithOAuth(world, settings);
  world.settings.resourceMetadata = { authorization_servers: [next.issuer] };
  next.resource = world.resource;
  world.accessTokens.clear();
  await failureOf(client.call());
  const sent = JSON.stringify(
    next.seen.map(({ form, headers }) => [form, atob(headers.authorization?.slice(6) ?? '')]),
  );
  expect([SECRET, ...world.issued].filter((secret) => sent.includes(secret))).toEqual([]);
  expect(next.grants()).toEqual(settings.clientId ? [] : ['authorization_code']);
});

test('a key file gives the same key as people save it', async () => {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const pem = privateKey.export({ type: 'pkcs1', format: 'pem' });
  const privateKeyFile = writeFile(scratchFolder(), 'key.pem', `\uFEFF${pem.replaceAll('\n', '\r\n')}\r\n`);
  const world = await startOAuth({ clients: { keyed: { publicKey } } });
  expect(await (await connectWithOAuth(world, { clientId: 'keyed', privateKeyFile })).call()).toBe('read it');
});

test.each(['ab3de', 'made~up +/=&"é-secret'])('the secret %s is masked in a form body', async (secret) => {
  const metadata = { token_endpoint_auth_methods_supported: ['client_secret_post'] };
  const world = await startOAuth({ metadata, clients: { mine: { secret } } });
  const client = await connectWithOAuth(world, { clientId: 'mine', clientSecret: secret });
  expect(client.lines.join('')).toMatch(/&client_secret=\[masked:[\w.]+\][&"]/);
});

test('client credentials need no browser, with a secret or a key, and renew themselves', async () => {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const privateKeyFile = writeFile(scratchFolder(), 'key.pem', privateKey.export({ type: 'sec1', format: 'pem' }));
  const world = await startOAuth({ clients: { ...clients, keyed: { publicKey } } });
  for (const settings of [
    { clientId: 'mine', clientSecret: SECRET },
    { clientId: 'keyed', privateKeyFile },
  ]) {
    const client = await connectWithOAuth(world, { grant: 'client_credentials', ...settings });
    world.accessTokens.clear();
    expect([await client.call('write'), client.asked]).toEqual(['wrote it', []]);
  }
});

test.each([
  ['chosen', {}, { dpop: true }],
  ['demanded', { scheme: 'DPoP' }, {}],
])('DPoP, %s, binds the tokens to a key that is kept with them', async (_, server, settings) => {
  const world = await startOAuth(server);
  const { tokenCache } = await connectWithOAuth(world, settings);
  world.accessTokens.clear();
  const client = await connectWithOAuth(world, settings, { hooks: { tokenCache } });
  expect(await client.call('blab')).toMatch(/^DPoP /);
  expect(world.grants()).toEqual(['authorization_code', 'refresh_token']);
});

test('signing out revokes both tokens, and forgets them even if that fails', async () => {
  const world = await startOAuth();
  const client = await connectWithOAuth(world);
  await client.authorizer.signOut();
  expect([world.accessTokens.size, world.refreshTokens.size, client.tokenCache.load()]).toEqual([0, 0, undefined]);
  await client.call();
  world.settings.intercept = answering('/revoke', 500, {});
  expect((await failureOf(client.authorizer.signOut())).message).toContain('gone from this machine');
  expect(client.tokenCache.load()).toBeUndefined();
});

test("the user's own Authorization header is used until it is challenged", async () => {
  const world = await startOAuth();
  world.accessTokens.set('made-up-own-token', {});
  const additionalHeaders = [{ name: 'Authorization', value: 'Bearer made-up-own-token' }];
  const client = await connectWithOAuth(world, {}, { profile: { additionalHeaders } });
  expect([await client.call('blab'), client.flows()]).toEqual(['Bearer made-up-own-token', []]);
  world.accessTokens.clear();
  expect([await client.call(), client.flows()]).toEqual(['read it', ['Sign-in done']]);
});

test('time limits pause while the user signs in', async () => {
  const skip = skippableClock();
  const authorizationCallbackHandler = (url) => {
    skip(60_000);
    return agree(url);
  };
  const profile = { startupTimeout: 60_000, requestTimeout: 60_000 };
  const client = await connectWithOAuth(await startOAuth(), {}, { profile, hooks: { authorizationCallbackHandler } });
  expect(await client.call('write')).toBe('wrote it');
});

test('a call cancelled during its sign-in ends the wait, and is not sent again', async () => {
  const world = await startOAuth({ anonymous: true });
  const cancellation = new AbortController();
  const authorizationCallbackHandler = (_url, _redirect, abandoned) => {
    cancellation.abort();
    return abandoned;
  };
  const client = await connectWithOAuth(world, {}, { hooks: { authorizationCallbackHandler } });
  await failureOf(client.call('read', { signal: cancellation.signal }));
  await expect.poll(client.flows).toEqual(['Sign-in failed']);
  expect(world.seen.filter(({ form }) => form.method === 'tools/call')).toHaveLength(1);
});
