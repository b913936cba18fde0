import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exportProfile } from '../../electron/hosts/configs/exporting.ts';
import { readConfig } from '../../electron/hosts/configs/read-config.ts';
import { profileOf } from '../../electron/hosts/configs/settings.ts';
import { newProfile } from '../../electron/storage/profile-store.ts';
import { CONFIG_HOSTS } from '../../shared/configs.ts';

const machine = { platform: 'linux', cwd: '/here', variables: { HOME: '/home/u' } };
const byName = (rows) => Object.fromEntries(rows.map(({ name, value }) => [name, value]));
const essence = ({ id: _id, origin: _origin, environment, additionalHeaders, ...rest }) => ({
  ...rest,
  files: environment.files,
  variables: byName(environment.variables),
  headers: byName(additionalHeaders),
});

async function throughHost(settings, host) {
  const profile = newProfile({ name: 'shop', ...settings });
  const exported = await exportProfile(profile, host, machine);
  const { servers, problems } = await readConfig(exported.text, { host, file: exported.file });
  expect(problems).toEqual([]);
  return { ...exported, before: essence(profile), after: essence(profileOf(servers[0], machine)) };
}

const stdio = (variables, more) => ({ transport: 'stdio', command: 'shop', environment: { variables }, ...more });
const http = (more) => ({ transport: 'http', endpoint: 'https://shop.example/mcp', ...more });

test.each(CONFIG_HOSTS)('%s: import after export gives the same server, unless a loss was named', async (host) => {
  const odd = fc.constantFrom(
    '${env:B}',
    '${env:B:-c}',
    '$${env:B}',
    '$B',
    '${B}',
    '{env:B}',
    '${file:/k}',
    'no',
    '1.10',
  );
  const text = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 6 }),
    odd,
    fc.constantFrom('a b', 'C:\\x\\', '"\'', 'a\nb'),
  );
  const rows = (value) =>
    fc.uniqueArray(fc.record({ name: fc.constantFrom('A', 'B', 'X-y'), value }), { selector: ({ name }) => name });
  const maybe = (...values) => fc.constantFrom(undefined, undefined, ...values);
  const settings = fc.oneof(
    fc.record({
      transport: fc.constant('stdio'),
      command: fc.constantFrom('npx', '/opt/My App/run', 'C:\\Program Files\\x.exe'),
      arguments: fc.array(text, { maxLength: 3 }),
      workingDirectory: maybe('/srv/a b'),
      requestTimeout: maybe(30_000),
      environment: fc.record({ variables: rows(fc.option(text, { freq: 10 })), files: maybe(['/a/.env']) }),
    }),
    fc.record({ additionalHeaders: rows(text), transportMode: maybe('sse', 'streamableHttp') }).map(http),
  );
  let whole = 0;
  await fc.assert(
    fc.asyncProperty(settings, async (one) => {
      const { before, after, losses, needs } = await throughHost(one, host);
      if (losses.length + needs.length > 0) return;
      whole++;
      // What a variable that is not set gives is the host's to decide.
      const plain = (profile) => JSON.parse(JSON.stringify(profile).replace(/(\$\{env:\w+)(:-|\?)\}/g, '$1}'));
      expect(plain(after)).toEqual(plain(before));
    }),
    { seed: 6, numRuns: 300 },
  );
  expect(whole).toBeGreaterThan(10);
});

test.each([
  ['claude-code', '"SHOP_TOKEN": "${SHOP_TOKEN}"', '"Authorization": "Bearer ${SHOP_TOKEN}"'],
  ['cursor', '"SHOP_TOKEN": "${env:SHOP_TOKEN}"', 'Bearer ${env:SHOP_TOKEN}'],
  ['vscode', '"password": true', 'Bearer ${input:SHOP_TOKEN}'],
  ['opencode', '"SHOP_TOKEN": "{env:SHOP_TOKEN}"', '"type": "remote"'],
  ['codex', 'env_vars = [ "SHOP_TOKEN" ]', 'bearer_token_env_var = "SHOP_TOKEN"'],
  ['goose', 'env_keys:\n      - SHOP_TOKEN', 'env_keys:\n      - SHOP_TOKEN'],
  ['cline', '"type": "stdio"', '"type": "streamableHttp"'],
  ['zed', '"SHOP_TOKEN": "<YOUR_SHOP_TOKEN>"', 'Bearer <YOUR_SHOP_TOKEN>'],
])('%s gets a reference in place of each secret', async (host, inStdio, inHttp) => {
  const local = await throughHost(
    stdio([{ name: 'SHOP_TOKEN', value: 'made-up-1234' }], { arguments: ['--password=made-up-5678'] }),
    host,
  );
  const remote = await throughHost(
    http({ additionalHeaders: [{ name: 'Authorization', value: 'Bearer made-up-1234' }] }),
    host,
  );
  expect(local.text).toContain(inStdio);
  expect(remote.text).toContain(inHttp);
  for (const { text, needs, losses } of [local, remote]) expect([text, needs, losses].join()).not.toContain('made-up');
  expect(local.after.variables.SHOP_TOKEN).toMatch(/^\$\{(env|input):SHOP_TOKEN(:-|\?)?\}$/);
});

test('what a format cannot express is named', async () => {
  const settings = stdio([{ name: 'TERM', value: null }], { workingDirectory: '/srv', shutdownTimeout: 5 });
  expect((await throughHost(settings, 'cursor')).losses).toEqual([
    'Cursor cannot set the working directory, /srv.',
    'Cursor cannot withhold TERM.',
    'These options are left out: shutdownTimeout.',
  ]);
  expect((await throughHost(http({ transportMode: 'sse' }), 'codex')).losses).toEqual([
    'Codex CLI does not support SSE.',
  ]);
});

test('the password in a variable does not take the name of the whole variable', async () => {
  const settings = stdio([{ name: 'DATABASE_URL', value: 'postgres://shop:madeUp1234@db.test/a' }]);
  const { after, needs } = await throughHost(settings, 'cursor');
  expect(after.variables).toEqual({ DATABASE_URL: 'postgres://shop:${env:DATABASE_URL_SECRET}@db.test/a' });
  expect(needs).toEqual(['Set DATABASE_URL_SECRET in the environment of Cursor to the secret part of DATABASE_URL.']);
});
