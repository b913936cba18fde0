import { expect, test } from 'vitest';
import { porthole } from '../support/cli.js';
import { DISCOVERY, mockHttp, textResult } from '../support/mock-http.js';
import { commandOf, scripted, startSdkHttp } from '../support/servers.js';

async function probed(...target) {
  const { status, json, stderr } = await porthole(['check', '--json', '--probe', ...target]);
  expect(stderr).not.toContain('late reply');
  const { probes, findings } = json();
  const outcomes = probes.map(({ outcome }) => ({ passed: '+', failed: 'x', 'not applicable': '-' })[outcome]).join('');
  return { status, outcomes, probes, rules: findings.filter(({ level }) => level !== 'note').map(({ rule }) => rule) };
}

test('a server on the SDK passes all that applies, in both eras', async () => {
  const url = await startSdkHttp();
  const runs = [['--url', url], ['--url', url, '--protocol', '2025-11-25'], ['--demo']];
  expect(await Promise.all(runs.map((target) => probed(...target)))).toMatchObject(
    ['++++++++++', '++----++-+', '------++++'].map((outcomes) => ({ status: 0, outcomes, rules: [] })),
  );
});

test('a server that refuses nothing fails, and no real tool is called', async () => {
  const capabilities = { tools: { listChanged: true } };
  const server = await mockHttp({
    'server/discover': ({ reply }) => reply({ ...DISCOVERY, capabilities }),
    'porthole/no-such-method': ({ reply }) => reply(textResult('done')),
    'subscriptions/listen': ({ stream, message }) =>
      stream().event({
        jsonrpc: '2.0',
        method: 'notifications/tools/list_changed',
        params: { _meta: { 'io.modelcontextprotocol/subscriptionId': message.id } },
      }),
  });
  const { status, outcomes, rules, probes } = await probed('--url', server.endpoint);
  expect([status, outcomes]).toEqual([1, 'xxxxxxxxx+']);
  expect(rules).toEqual(expect.arrayContaining(['origin', 'header-validation', 'unknown-method', 'subscription']));
  expect(probes[0].detail).toBe('It answered with a result. It must answer with HTTP 403.');
  expect(server.all('tools/call').map(({ message }) => message.params.name)).not.toContain('act');
});

test('a server that dies of a late cancellation fails', async () => {
  const server = scripted(() => ({ 'notifications/cancelled': () => process.exit(1) }));
  expect((await probed(...commandOf(server))).outcomes).toBe('------+x-x');
});
