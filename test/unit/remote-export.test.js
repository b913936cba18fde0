import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { exportProfile } from '../../electron/hosts/configs/exporting.ts';
import { readConfig } from '../../electron/hosts/configs/read-config.ts';
import { profileOf } from '../../electron/hosts/configs/settings.ts';

const machine = { platform: 'linux', cwd: '/here', variables: { HOME: '/home/u' } };
const host = 'claude-code';
const KEY = 'Hc7madeUpK39dj2LmQ0x';

async function exported(entry) {
  const { servers } = await readConfig(JSON.stringify({ mcpServers: { shop: { type: 'http', ...entry } } }), { host });
  return exportProfile(profileOf(servers[0], machine), host, machine);
}

test.each([`echo '{"X-Key":"${KEY}"}'`, `echo "it's" "X-Key: ${KEY}" 'b';`])(
  'the header command %s prints the same once its secret is a variable',
  async (headersHelper) => {
    const { text } = await exported({ url: 'https://shop.example/mcp', headersHelper });
    const line = JSON.parse(text).mcpServers.shop.headersHelper;
    const env = { [/\$\{(\w+)\}/.exec(line)[1]]: KEY };
    const outputOf = (command) => execFileSync('/bin/sh', ['-c', command], { env, encoding: 'utf8' });
    expect(line).not.toContain(KEY);
    expect(outputOf(line)).toBe(outputOf(headersHelper));
  },
);

test('a socket is named among what a host may not read', async () => {
  const profile = {
    ...profileOf(
      (await readConfig('{"mcpServers":{"shop":{"url":"https://shop.example"}}}', { host })).servers[0],
      machine,
    ),
    endpoint: 'unix:/run/shop.sock',
  };
  expect((await exportProfile(profile, host, machine)).losses.join()).toContain("socket's address");
});
