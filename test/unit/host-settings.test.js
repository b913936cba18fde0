import { expect, test } from 'vitest';
import { planLaunch } from '../../electron/connections/launch-plan.ts';
import { exportProfile } from '../../electron/hosts/configs/exporting.ts';
import { planImport, previewOf } from '../../electron/hosts/configs/importing.ts';
import { openInputs } from '../../electron/hosts/configs/inputs.ts';
import { locate, userConfigs } from '../../electron/hosts/configs/locations.ts';
import { maskedEntry } from '../../electron/hosts/configs/masked-entry.ts';
import { readConfig } from '../../electron/hosts/configs/read-config.ts';
import { profileOf } from '../../electron/hosts/configs/settings.ts';
import { HeaderCommands } from '../../electron/transports/http/header-commands.ts';
import { settingsFromPaste } from '../../shared/command-line.ts';
import { scratchMachine } from '../support/engine.js';
import { connectWithOAuth, freeRedirectUri, startOAuth } from '../support/oauth.js';

const machine = { platform: 'linux', cwd: '/here', variables: { HOME: '/home/u', SET: 'yes', EMPTY: '' } };
const url = 'https://shop.example/mcp';
const SECRET = 'made-up-client-secret';
const configOf = (entry, source) =>
  readConfig(JSON.stringify({ [source?.host === 'vscode' ? 'servers' : 'mcpServers']: { shop: entry } }), source);
const imported = async (entry, source) => profileOf((await configOf(entry, source)).servers[0], machine);
const plansOf = ({ servers }, saved = []) => planImport(servers, saved, machine, async () => new Map());

test.each([
  [
    'claude-code',
    { oauth: { clientId: 'c', callbackPort: 8080, scopes: 'a b' } },
    { exactScopes: 'a b', redirectUri: 'http://localhost:8080/callback' },
  ],
  [
    'cursor',
    { auth: { CLIENT_ID: 'c', CLIENT_SECRET: '${env:SHOP_SECRET}', scopes: ['a', 'b'] } },
    { clientSecret: '${env:SHOP_SECRET}', exactScopes: 'a b', redirectUri: 'http://localhost:8787/callback' },
  ],
  ['vscode', { oauth: { clientId: 'c' } }, { redirectUri: 'http://127.0.0.1:33418/' }],
  ['codex', { oauth: { client_id: 'c' }, scopes: ['a'] }, { exactScopes: 'a' }],
  [
    'gemini',
    {
      oauth: {
        enabled: true,
        clientId: 'c',
        clientSecret: '$S',
        audiences: ['api'],
        redirectUri: 'http://localhost:7/x',
      },
    },
    {
      clientSecret: '${env:S}',
      redirectUri: 'http://localhost:7/x',
      additionalAuthorizationParameters: [{ name: 'audience', value: 'api' }],
    },
  ],
  ['cline', { oauthClient: { clientId: 'c', clientSecret: '${env:S}' } }, { clientSecret: '${env:S}' }],
  [
    'opencode',
    { oauth: { clientId: 'c', clientSecret: '{env:S}', scope: 'a b' } },
    { clientSecret: '${env:S}', exactScopes: 'a b', redirectUri: 'http://127.0.0.1:19876/mcp/oauth/callback' },
  ],
  ['goose', { client_id: 'c', client_secret_key: 'S', scopes: ['a'] }, { clientSecret: '${env:S}', exactScopes: 'a' }],
])('the OAuth settings of %s are imported, and exported again', async (host, fields, expected) => {
  const profile = await imported({ url, ...fields }, { host });
  expect(profile.oauth).toEqual({ clientId: 'c', ...expected });
  const { text, losses } = await exportProfile(profile, host, machine);
  expect(losses.join()).not.toContain('left out');
  expect(profileOf((await readConfig(text, { host })).servers[0], machine).oauth).toEqual(profile.oauth);
});

test("a config's client and port are used to sign in", async () => {
  const world = await startOAuth();
  const callbackPort = Number(new URL(await freeRedirectUri()).port);
  const { oauth } = await imported({ url: world.endpoint, oauth: { clientId: 'from-config', callbackPort } });
  const { asked } = await connectWithOAuth(world, oauth);
  expect(asked).toMatchObject([
    { client_id: 'from-config', redirect_uri: `http://localhost:${callbackPort}/callback` },
  ]);
});

test('a client secret goes to the store, is shown nowhere, and what has no option is named', async () => {
  const config = await configOf({ url, oauth: { clientId: 'c', clientSecret: SECRET, tokenParamName: 't' } });
  const plans = await plansOf(config);
  expect([...plans[0].secrets]).toEqual([['clientSecret', SECRET]]);
  const preview = previewOf(config, plans, machine);
  expect(preview.servers[0].notes).toContain('Not imported: oauth.tokenParamName');
  const exports = await Promise.all(
    ['cursor', 'goose', 'claude-code', 'zed'].map((host) => exportProfile(plans[0].profile, host, machine)),
  );
  expect(JSON.stringify([preview, plans[0].lifted, maskedEntry(plans[0], machine), exports])).not.toContain(SECRET);
  expect(exports[3].losses).toContain('These OAuth settings are left out: clientId, clientSecret.');
});

test('a secret that the user added stays with its client, and never goes to another', async () => {
  const source = { file: '/p/.mcp.json', host: 'claude-code' };
  const saved = await imported({ url, oauth: { clientId: 'c' } }, source);
  saved.oauth.clientSecret = '${env:S}';
  const again = async (oauth) => (await plansOf(await configOf({ url, oauth }, source), [saved]))[0].profile.oauth;
  expect(await again({ clientId: 'c', scopes: 'a' })).toEqual({
    clientId: 'c',
    clientSecret: '${env:S}',
    exactScopes: 'a',
  });
  expect(await again({ clientId: 'other' })).toEqual({ clientId: 'other' });
});

test('OAuth that is switched off stays off, and a bad port is refused by name', async () => {
  expect((await imported({ url, oauth: false })).oauth).toBeUndefined();
  expect((await imported({ url, oauth: { enabled: false, clientId: 'c' } })).oauth.off).toBe(true);
  const { problems } = await configOf({ url, oauth: { callbackPort: 70000 } });
  expect(problems[0].message).toBe('"oauth.callbackPort" must be a port, from 1 to 65535');
});

test.each([
  ['codex', { command: 'x', env_vars: ['SET', 'EMPTY', 'UNSET', { name: 'GONE' }] }, { SET: 'yes', EMPTY: '' }],
  ['codex', { url, env_http_headers: { A: 'SET', B: 'EMPTY', C: 'UNSET' } }, { A: 'yes' }],
  ['opencode', { command: ['x'], environment: { A: '{env:SET}{env:UNSET}' } }, { A: 'yes' }],
  ['gemini', { command: 'x', env: { A: '$UNSET', B: '${UNSET:-b}' } }, { A: '', B: 'b' }],
  ['vscode', { command: 'x', env: { A: '${env:UNSET}' } }, { A: '' }],
])('%s goes without a variable that is not set: %j', async (host, entry, expected) => {
  const { issues, target } = planLaunch(await imported(entry, { host }), machine, () => undefined);
  expect(issues).toEqual([]);
  const { HOME: _home, ...given } = target.stdio?.environmentVariables ?? target.http.additionalHeaders;
  expect(given).toEqual(expected);
});

test.each([
  ['claude-code', { command: 'x', env: { A: '${UNSET}' } }],
  ['codex', { url, bearer_token_env_var: 'UNSET' }],
])('a variable that %s cannot go without stops the launch', async (host, entry) => {
  const { issues } = planLaunch(await imported(entry, { host }), machine, () => undefined);
  expect(issues[0].message).toContain('${env:UNSET}');
});

test.each([
  ['/p/.mcp.json', '${CLAUDE_PLUGIN_ROOT}/a ${CLAUDE_PROJECT_DIR:-.}', '/p/a /p'],
  ['/p/.claude-plugin/plugin.json', '${CLAUDE_PLUGIN_ROOT}/a', '/p/a'],
  ['/p/gemini-extension.json', '${extensionPath}${/}a ${workspacePath}', '/p/a ${input:workspaceFolder}'],
  ['/home/u/.claude.json', '${CLAUDE_PROJECT_DIR}', '${input:workspaceFolder}'],
  [undefined, '${CLAUDE_PLUGIN_ROOT}/a', '${input:CLAUDE_PLUGIN_ROOT}/a'],
])('what the host supplies to %s is filled in or asked for', async (file, written, expected) => {
  const profile = await imported({ command: 'x', args: [written] }, file && locate(file, machine));
  expect(profile.arguments).toEqual([expected]);
  expect(openInputs(profile).every(({ description }) => description)).toBe(true);
});

test.each([
  ['linux', { GEMINI_CLI_HOME: '/g' }, '/g/.gemini/extensions/one/gemini-extension.json'],
  ['linux', {}, '/etc/gemini-cli/settings.json'],
  ['darwin', {}, '/Library/Application Support/GeminiCli/settings.json'],
  ['win32', {}, 'C:\\ProgramData\\gemini-cli\\settings.json'],
  ['linux', { CLINE_DIR: '/c' }, '/c/data/settings/cline_mcp_settings.json'],
  ['linux', { CLINE_MCP_SETTINGS_PATH: '/c.json' }, '/c.json'],
  ['linux', { OPENCODE_CONFIG: '/o.json' }, '/o.json'],
  ['darwin', { GOOSE_PATH_ROOT: '/g' }, '/g/config/config.yaml'],
  ['darwin', {}, '/home/u/Library/Application Support/Code/User/profiles/one/mcp.json'],
])('on %s with %j, a config is looked for at %s', (platform, variables, file) => {
  const found = userConfigs({ platform, cwd: '/', variables: { HOME: '/home/u', ...variables } }, () => ['one']);
  expect(found.map((config) => config.file)).toContain(file);
});

test('a pasted line keeps its client and port', () => {
  const { oauth } = settingsFromPaste(
    `claude mcp add -t http --client-id c --client-secret --callback-port 80 a ${url}`,
  );
  expect(oauth).toEqual({ clientId: 'c', redirectUri: 'http://localhost:80/callback' });
});

test.each([
  ['claude-code', 'headersHelper'],
  ['codex', 'http_headers_helper'],
])('the header command of %s is shown, runs only once it is allowed, and is exported again', async (host, key) => {
  const line = `printf '{"X-For":"%s"}' "$CLAUDE_CODE_MCP_SERVER_NAME" | cat`;
  const source = { host, file: '/p/a.json' };
  const config = await configOf({ url, [key]: line }, source);
  const plans = await plansOf(config);
  const { profile } = plans[0];
  expect(previewOf(config, plans, machine).servers[0].notes.join()).toContain("Runs, once you allow it: sh -c 'printf");
  expect(planLaunch(profile, machine, () => undefined).target).toBeUndefined();
  const { text } = await exportProfile(profile, host, machine);
  expect((await readConfig(text, { host })).servers[0].headersHelper).toBe(line);

  delete profile.headerCommands[0].needsApproval;
  const real = scratchMachine();
  const commands = new HeaderCommands(planLaunch(profile, real, () => undefined).target.http, { report() {} }, real);
  expect(await commands.current()).toEqual([['X-For', 'shop']]);
  const asksAgain = async (more) =>
    (await plansOf(await configOf({ url, [key]: line, ...more }, source), [profile]))[0].profile.headerCommands[0]
      .needsApproval;
  expect(await asksAgain({ headers: { A: 'b' } })).toBeUndefined();
  expect([await asksAgain({ url: `${url}2` }), await asksAgain({ [key]: 'other' })]).toEqual([true, true]);
});

test('an entry that is pasted again with a new token changes its server', async () => {
  const pasted = async (token) => (await configOf({ command: 'node', env: { SHOP_TOKEN: token } })).servers;
  const [first] = await planImport(await pasted('made-up-1234'), [], machine, async () => new Map());
  const plans = await planImport(await pasted('made-up-5678'), [first.lifted], machine, async () => first.secrets);
  expect(plans).toMatchObject([
    { state: 'changed', profile: { id: first.lifted.id }, given: new Map([['SHOP_TOKEN', 'made-up-5678']]) },
  ]);
});
