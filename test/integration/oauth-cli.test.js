import { join } from 'node:path';
import { expect, test } from 'vitest';
import { porthole, startPorthole } from '../support/cli.js';
import { freeRedirectUri, startOAuth } from '../support/oauth.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';

const KEY = { PORTHOLE_TOKEN_KEY: 'a made-up passphrase' };

async function terminalFor(settings, env) {
  const world = await startOAuth(settings);
  const home = scratchFolder();
  const BROWSER = writeFile(home, 'browser', '#!/usr/bin/env node\nfetch(process.argv[2]);', 0o755);
  const target = ['--url', world.endpoint, '--redirect-uri', await freeRedirectUri()];
  const start = (args, more) => startPorthole([...args, ...target], { home, env: { BROWSER, ...env, ...more } });
  return { world, home, target, start, run: (args, more) => start(args, more).finished };
}

test('login shows its steps and the claims, and without a key keeps nothing', async () => {
  const { world, home, run } = await terminalFor();
  const { status, stdout, stderr } = await run(['login', '--capture', 'c.jsonl']);
  expect([status, stderr]).toEqual([0, expect.stringContaining('The tokens were not kept')]);
  expect(stdout).toMatch(/7\. +Exchange the code +done.*"uid":9007199254740993/s);
  expect(world.issued.filter((secret) => (stdout + stderr + contentOf(home)).includes(secret))).toEqual([]);
});

test('under a key, tokens serve later commands until logout, and are sealed', async () => {
  const { world, home, run } = await terminalFor({}, KEY);
  await run(['login']);
  const blabbed = await run(['call', 'blab']);
  expect(blabbed.stdout).toMatch(/^Bearer .*access_token/);
  const { access_token: token, steps } = (await run(['login', '--refresh', '--json', '--reveal'])).json();
  expect([world.accessTokens.has(token), steps.at(-1).title]).toEqual([true, 'Refresh the token']);
  expect(world.grants()).toEqual(['authorization_code', 'refresh_token']);
  expect(world.issued.filter((secret) => contentOf(home).includes(secret))).toEqual([]);
  expect((await run(['logout'])).stdout).toContain('Revoke the refresh token');
  expect([world.refreshTokens.size, contentOf(join(home, 'data', 'tokens'))]).toEqual([0, '']);
});

test('logout with another key or other flags fails, and leaves the tokens to be revoked', async () => {
  const { world, run } = await terminalFor({}, KEY);
  await run(['login']);
  const mistaken = [await run(['logout'], { PORTHOLE_TOKEN_KEY: 'mistyped' }), await run(['logout', '--dpop'])];
  expect(mistaken.map(({ status }) => status)).toEqual([1, 1]);
  expect([(await run(['logout'])).status, world.refreshTokens.size]).toEqual([0, 0]);
});

test('a failed sign-in prints its steps and exits with 3', async () => {
  const { run } = await terminalFor({ answer: { error: 'access_denied', error_description: 'no\u001b[2J' } });
  const { status, stderr } = await run(['list', 'tools']);
  expect([status, stderr.includes('\u001b')]).toEqual([3, false]);
  expect(stderr).toMatch(/6\. +Check the answer +failed.*failed at step 6.*access_denied/s);
});

test('Ctrl+C ends the wait for the browser', async () => {
  const { start } = await terminalFor();
  const { child, output, finished } = start(['login'], { BROWSER: 'no-such-browser' });
  await expect.poll(() => output.stderr).toContain('/authorize?');
  child.kill('SIGINT');
  expect((await finished).status).toBe(130);
});

test('client credentials take their secret from a variable', async () => {
  const secret = 'made-up-client-secret';
  const { run } = await terminalFor({ clients: { mine: { secret } } }, { LAB: secret });
  const flags = ['--grant', 'client_credentials', '--client-id', 'mine', '--client-secret', '${env:LAB}'];
  expect(await run(['call', 'read', ...flags])).toMatchObject({ status: 0, stdout: 'read it\n' });
});

test.each([
  [['--grant', 'client_credentials'], '(--client-id): is required for the client_credentials grant'],
  [['--client-metadata', 'https://lab.example'], '(--client-metadata): must be an https URL with a path'],
  [['--redirect-uri', 'https://lab.example/back'], '(--redirect-uri): must be an http address on 127.0.0.1'],
  [['--client-id', 'mine', '--private-key', 'absent.pem'], '(--private-key): must be a PEM file'],
])('%j is refused by name, before anything is sent', async (flags, message) => {
  const world = await startOAuth();
  const { status, stderr } = await porthole(['login', '--url', world.endpoint, ...flags]);
  expect([status, stderr, world.seen.length]).toEqual([2, expect.stringContaining(message), 0]);
});
