import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SecretStore } from '../../electron/storage/secret-store.ts';
import { tokenFile } from '../../electron/storage/token-file.ts';
import { checkAddress } from '../../electron/transports/http/oauth/addresses.ts';
import { challengeOf, parseChallenges } from '../../electron/transports/http/oauth/challenge.ts';
import { factsOf, parseCredentials } from '../../electron/transports/http/oauth/credentials.ts';
import { awaitRedirect } from '../../electron/transports/http/oauth/loopback.ts';
import { listenOnLoopback } from '../support/mock-http.js';
import { freeRedirectUri } from '../support/oauth.js';
import { root } from '../support/paths.js';
import { contentOf, scratchFolder } from '../support/scratch.js';

const challenge = (status, ...headers) =>
  challengeOf({ status, responseHeaders: headers.map((value) => ['www-authenticate', value]) });

describe('challenges', () => {
  test('any quoted value comes back as it was, and junk never throws', () => {
    const parameters = fc.dictionary(fc.stringMatching(/^[a-z][a-z_]{0,8}$/), fc.string(), { noNullPrototype: true });
    fc.assert(
      fc.property(parameters, fc.string({ unit: 'binary' }), (given, junk) => {
        const list = Object.entries(given).map(([name, value]) => `${name}="${value.replace(/["\\]/g, '\\$&')}"`);
        const parsed = parseChallenges(`Basic realm="x", BEARER ${list.join(' , ')}`);
        expect(Object.fromEntries(parsed.get('bearer'))).toEqual(given);
        expect(challenge(401, junk).kind).toBe('token');
      }),
    );
  });

  test.each([
    [401, [], { kind: 'token', scopes: [] }],
    [401, ['Basic scope="no"', 'Bearer Scope = files:read'], { scopes: ['files:read'] }],
    [401, ['Bearer error_description="no scope=\\"x\\""'], { scopes: [], reason: 'no scope="x"' }],
    [401, ['DPoP error="use_dpop_nonce"'], { kind: 'nonce', needsDpop: true }],
    [401, ['Bearer, DPoP algs="ES256"'], { needsDpop: false }],
    [403, ['Bearer error="insufficient_scope", scope="a b"'], { kind: 'scope', scopes: ['a', 'b'] }],
  ])('%i with %j', (status, headers, expected) => expect(challenge(status, ...headers)).toMatchObject(expected));

  test('a plain 403 is none', () => expect(challenge(403, 'Bearer error="invalid_token"')).toBeUndefined());
});

test('the rule for addresses allows https, and this machine only for a server on it or by choice', () => {
  const verdict = (address, endpoint, chosen = false) => {
    try {
      return checkAddress(new URL(address), new URL(endpoint), chosen) ?? 'allowed';
    } catch (error) {
      return /not an https|on this machine/.exec(error.message)[0];
    }
  };
  const [remote, local] = ['https://mcp.example', 'http://127.0.0.1:1'];
  expect([
    verdict('https://id.example', remote),
    verdict('http://localhost:2', local),
    verdict('http://localhost:2', remote, true),
    verdict('http://localhost:2', remote),
    verdict('http://id.example', remote),
    verdict('app:open', local),
  ]).toEqual(['allowed', 'allowed', 'allowed', 'on this machine', 'not an https', 'not an https']);
});

test('any stored text or token gives facts or nothing', () => {
  const payload = fc.oneof(
    fc.json(),
    fc.string(),
    fc.double().map((exp) => JSON.stringify({ exp })),
  );
  fc.assert(
    fc.property(payload, (text) => {
      expect(parseCredentials(text, 'binding', {})).toBeUndefined();
      const tokens = { access_token: `e30.${Buffer.from(text).toString('base64url')}.`, token_type: 'Bearer' };
      const { expiresAt = 0 } = factsOf({ issuer: 'i', scopes: [], tokens });
      expect(new Date(expiresAt).getTime()).not.toBeNaN();
    }),
  );
});

describe('the loopback listener', () => {
  const never = new Promise(() => {});

  test('serves two sign-ins by their state, ignores strangers, and then frees its port', async () => {
    const uri = await freeRedirectUri();
    const visit = async (query) => (await fetch(`${uri}?${query}`)).status;
    const statuses = [];
    const signIn = (state) =>
      awaitRedirect(`https://id.example/?state=${state}`, uri, never, async () =>
        statuses.push(await visit('state=stranger&code=no'), await visit(`state=${state}&code=for-${state}`)),
      );
    expect(await Promise.all([signIn('a'), signIn('b')])).toMatchObject([{ code: 'for-a' }, { code: 'for-b' }]);
    expect(statuses).toEqual([400, 200, 400, 200]);
    const next = createServer().listen(new URL(uri).port, '127.0.0.1');
    await once(next, 'listening');
    next.close();
  });

  test('names a port that is taken, and sends nobody to the browser', async () => {
    const uri = `http://127.0.0.1:${await listenOnLoopback(createServer())}/callback`;
    await expect(awaitRedirect('https://id.example/', uri, never, expect.unreachable)).rejects.toThrow('EADDRINUSE');
  });
});

describe('kept tokens', () => {
  const open = (folder, key = 'sample', warn = expect.unreachable) =>
    tokenFile(folder, 'https://mcp.example/mcp', key, warn);

  test('the sample of format 1 opens with its key alone', () => {
    const folder = scratchFolder();
    cpSync(join(root, 'test/fixtures/format-1/tokens'), join(folder, 'tokens'), { recursive: true });
    const warnings = [];
    expect(open(folder, 'other', (text) => warnings.push(text)).load()).toBeUndefined();
    expect(warnings).toEqual([expect.stringContaining('does not open')]);
    expect(factsOf(parseCredentials(open(folder).load(), 'sample', {})).issuer).toBe('https://id.example');
  });

  test("a running command sees another's refresh", () => {
    const folder = scratchFolder();
    const [one, other] = [open(folder), open(folder)];
    one.save('first');
    expect([one.load(), other.load()]).toEqual(['first', 'first']);
    other.save('second');
    expect(one.load()).toBe('second');
  });

  test("the window's outlive a restart and an edit, sealed, and go with their server", async () => {
    const folder = scratchFolder();
    const flip = (bytes) => Buffer.from(bytes).map((byte) => byte ^ 255);
    const cipher = {
      protects: async () => true,
      encrypt: async (text) => flip(text),
      decrypt: async (bytes) => flip(bytes).toString(),
    };
    await new SecretStore(folder, cipher, expect.unreachable).saveTokens('server', 'made-up-token');
    const store = new SecretStore(folder, cipher, expect.unreachable);
    await store.load();
    await store.update('server', new Map(), new Set());
    expect([store.tokensOf('server').value, contentOf(folder).includes('made-up')]).toEqual(['made-up-token', false]);
    await store.remove('server');
    expect(contentOf(folder)).toBe('');
  });
});
