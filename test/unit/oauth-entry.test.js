import { expect, test } from 'vitest';
import { exportProfile } from '../../electron/hosts/configs/exporting.ts';
import { readConfig } from '../../electron/hosts/configs/read-config.ts';
import { profileOf } from '../../electron/hosts/configs/settings.ts';

const machine = { platform: 'linux', cwd: '/here', variables: { HOME: '/home/u' } };
const [authorizationUrl, tokenUrl] = ['https://id.example/authorize', 'https://id.example/token'];
const configOf = (entry) => JSON.stringify({ mcpServers: { shop: { url: 'https://shop.example/mcp', ...entry } } });
const serverIn = async (text, host) => (await readConfig(text, { host })).servers[0];

test.each([
  [
    'gemini',
    { oauth: { authorizationUrl, tokenUrl } },
    { authorizationEndpoint: authorizationUrl, tokenEndpoint: tokenUrl },
  ],
  ['codex', { oauth_resource: 'api://shop' }, { resource: 'api://shop' }],
])("%s's endpoints or resource are imported, and exported again", async (host, entry, oauth) => {
  const profile = profileOf(await serverIn(configOf(entry), host), machine);
  expect(profile.oauth).toEqual(oauth);
  const { text, losses } = await exportProfile(profile, host, machine);
  expect(losses.join()).not.toContain('left out');
  expect(profileOf(await serverIn(text, host), machine).oauth).toEqual(oauth);
});

test('an endpoint without the other is named, and leaves discovery on', async () => {
  const server = await serverIn(configOf({ oauth: { clientId: 'c', tokenUrl } }), 'gemini');
  expect(profileOf(server, machine).oauth).toEqual({ clientId: 'c' });
  expect(JSON.stringify(server)).toContain('oauth.tokenUrl');
});

test.each([
  ['gemini', { tokenEndpoint: tokenUrl }],
  ['codex', { resource: 'none' }],
])('%s is not given %j, which it would misread', async (host, oauth) => {
  const profile = { ...profileOf(await serverIn(configOf({}), host), machine), oauth };
  const { losses } = await exportProfile(profile, host, machine);
  expect(losses).toContain(`These OAuth settings are left out: ${Object.keys(oauth)[0]}.`);
});
