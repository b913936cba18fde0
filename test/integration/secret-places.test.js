import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Masker } from '../../electron/secrets/masker.ts';
import { HostSecrets } from '../../electron/tap/host-secrets.ts';
import { porthole } from '../support/cli.js';
import { mockHttp } from '../support/mock-http.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, scripted } from '../support/servers.js';
import { openWorkspace } from '../support/workspace.js';
import { StreamMasker } from '../../electron/secrets/stream-masker.ts';
import { summarizeTask } from '../../electron/workspace/task-board.ts';

const WORDS = ['postgresql://postgres:postgres@localhost/db', '--password', 'admin', '--header', 'X-Api-Key: abc'];
const IN_CLEAR = /:postgres@|admin|Key: abc/;
const KEY = `fc-${'0f'.repeat(16)}`;

const shop = () =>
  scripted(({ reply }) => ({
    'tools/call': ({ id }) => reply(id, { content: [], structuredContent: { password: `madeUp${process.pid}` } }),
  }));

test('a short password is masked wherever Porthole prints the command line, and reports mask what a tool gave', async () => {
  const home = scratchFolder();
  const { command, arguments: own } = shop();
  const args = [...own, ...WORDS];
  const steps = [{ call: 'get', expect: { values: { 'structuredContent.password': 'x' } } }];
  const script = { porthole: 'script', format: 1, title: 'Shop', servers: { shop: { command, args } }, steps };
  writeFile(home, 'shop.yaml', JSON.stringify(script));
  writeFile(home, 'mcp.json', JSON.stringify({ mcpServers: { shop: { command, args } } }));
  const run = async (...words) => (await porthole(words, { home })).stdout;
  const printed = await Promise.all([
    run(
      'audit',
      '--unconfined',
      '--linger',
      '0',
      '--least',
      '--format',
      'html',
      '--capture',
      'audit.jsonl',
      ...commandOf({ command, arguments: args }),
    ),
    run('run', 'shop.yaml', '--dry-run'),
    run('why', '--server', 'shop', '--config', 'mcp.json', '--host', 'claude-code', '--dry-run', '--json'),
    run('import', 'mcp.json', '--dry-run'),
  ]);
  for (const text of [...printed, readFileSync(join(home, 'audit.jsonl'), 'utf8')]) {
    expect(text).toContain('postgresql://postgres:[masked:');
    expect(text).not.toMatch(IN_CLEAR);
  }
  expect(printed[0]).toContain('StdioServerParameters');

  await Promise.all(
    ['a', 'b'].map((name) => run('run', 'shop.yaml', '--capture', `${name}.jsonl`, '--junit', `${name}.xml`)),
  );
  const reports = await Promise.all([
    run('compare', 'a.jsonl', 'b.jsonl'),
    run('log', 'a.jsonl', '--export', 'capture'),
  ]);
  for (const text of [...reports, readFileSync(join(home, 'a.xml'), 'utf8')]) {
    expect(text).toContain('[masked:likely.');
    expect(text).not.toContain('madeUp');
  }
});

test('an imported entry is masked where its secrets stand, and the same words stay elsewhere', async () => {
  const home = scratchFolder();
  const entry = (inUrl, password, fallback, key) => ({
    args: ['server-postgres', `postgresql://postgres:${inUrl}@localhost/postgres`],
    env: {
      PGUSER: 'postgres',
      PGPASSWORD: password,
      DB: `\${DB_PASSWORD:-${fallback}}`,
      A_TOKEN: '${A_TOKEN}',
      API_KEY: key,
      NOTE: `uses ${key}`,
    },
  });
  const mcpServers = { shop: { command: 'npx', ...entry('postgres', 'postgres', 'shop', 'made-Up-9f3k') } };
  writeFile(home, '.mcp.json', JSON.stringify({ mcpServers }));
  const [shown] = (await porthole(['import', '.mcp.json', '--dry-run', '--json'], { home })).json();
  expect({ args: shown.arguments, env: shown.environmentVariables }).toEqual(
    entry(...['argument', 'PGPASSWORD', 'DB', 'API_KEY'].map((name) => `[masked:${name}]`)),
  );
});

test('an HTTP server’s secrets are masked in its path, when short, and when the user names them', async () => {
  const home = scratchFolder();
  const { origin } = new URL((await mockHttp()).endpoint);
  const url = `${origin}/${KEY}/mcp?token=qzx&tenant=made-up-a`;
  const headers = ['--header', 'X-Api-Key: qzy', '--header', 'X-Shop: made-up-b'];
  const marks = ['--secret', 'x-shop', '--secret', 'tenant'];
  const { status } = await porthole(['list', 'tools', '--capture', 'run.jsonl', '--url', url, ...headers, ...marks], {
    home,
  });
  expect(status).toBe(0);
  const { stdout: har } = await porthole(['log', 'run.jsonl', '--export', 'har'], { home });
  expect(JSON.parse(har).log.entries[0].request.url).toContain('/[masked:endpoint');
  expect(contentOf(home) + har).not.toMatch(/0f0f0f0f|qz[xy]|made-up/);
});

test('the audit of a config flags a password in a connection string and a key in a path', async () => {
  const home = scratchFolder();
  const mcpServers = {
    variable: { command: 'node', env: { DB: 'Server=db;UID=shop;PWD=madeUp1' } },
    argument: { command: 'node', args: ['Server=db;UID=shop;PWD=madeUp2'] },
    path: { type: 'http', url: `https://example.test/${KEY}/v2/mcp` },
  };
  writeFile(home, 'mcp.json', JSON.stringify({ mcpServers }));
  const [audit, ...others] = await Promise.all(
    [
      ['audit', '--config', 'mcp.json', '--format', 'json'],
      ['import', 'mcp.json', '--json'],
      ['env', '--server', 'variable', '--config', 'mcp.json'],
      ['export', 'vscode', '--server', 'path', '--config', 'mcp.json'],
    ].map((words) => porthole(words, { home })),
  );
  const flagged = audit.json().findings.filter(({ rule }) => rule === 'plaintext');
  expect(flagged.map(({ server }) => server)).toEqual(Object.keys(mcpServers));
  expect(others.map(({ status, stderr }) => status && stderr)).toEqual([0, 0, 0]);
  expect([audit, ...others].map(({ stdout }) => stdout).join('') + contentOf(join(home, 'data'))).not.toMatch(
    /madeUp|0f0f/,
  );
});

test('an export in the window knows the secrets of every server and script, also once they are gone', async () => {
  const workspace = openWorkspace();
  const secret = (name) => [{ name, value: `${name}-9f3Kq7Zx`, role: 'quiet' }];
  const removed = await workspace.add({ transport: 'stdio', command: 'removed' });
  removed.masker.learn(secret('gone'));
  await workspace.remove(removed.profile.id);
  await workspace.add({ transport: 'stdio', command: 'idle', arguments: ['--token', 'idle-9f3Kq7Zx'] });
  for (const name of ['past', 'last']) workspace.noteScriptMasker(new Masker(secret(name)));
  const masker = await workspace.outboundMasker();
  expect(['gone', 'idle', 'past', 'last'].map((name) => masker.mask(`${name}-9f3Kq7Zx`))).toEqual(
    ['gone', 'token', 'past', 'last'].map((name) => `[masked:${name}]`),
  );
});

const TOOLS = [
  { name: 'unlock', inputSchema: { type: 'object', properties: { word: { type: 'string', format: 'password' } } } },
  { name: 'define', inputSchema: { type: 'object', properties: { word: { type: 'string' } } } },
];

test('under a mistyped tool name, a password is known by the schemas of the tools that are listed', async () => {
  const server = scripted(
    ({ reply, text }, tools) => ({
      'tools/list': ({ id }) => reply(id, { tools }),
      'tools/call': ({ id, params }) => reply(id, text(`Got ${params.arguments.word}`)),
    }),
    TOOLS,
  );
  const home = scratchFolder();
  const steps = [{ call: 'unlok', arguments: { word: 'plum-otter-3' } }];
  const servers = { shop: { command: server.command, args: server.arguments } };
  const script = writeFile(
    scratchFolder(),
    's.yaml',
    JSON.stringify({ porthole: 'script', format: 1, title: 'Shop', servers, steps }),
  );
  const runs = await Promise.all(
    [
      ['call', 'define', '--arg', 'word=lighthouse', ...commandOf(server)],
      ['call', 'unlok', '--arg', 'word=plum-otter-1', ...commandOf(server)],
      ['check', '--call', 'unlok={"word":"plum-otter-2"}', ...commandOf(server)],
      ['run', script],
    ].map(([command, ...rest], index) => porthole([command, '--capture', `${index}.jsonl`, ...rest], { home })),
  );
  expect(runs.slice(0, 2).map(({ stdout }) => stdout)).toEqual(['Got lighthouse\n', 'Got [masked:word]\n']);
  expect(runs.map(({ stdout, stderr }) => stdout + stderr).join('') + contentOf(home)).not.toContain('plum-otter');
});

test('a tap knows such a password too, and one that was sent before the list from then on', () => {
  const masker = new Masker();
  const secrets = new HostSecrets(masker);
  const note = (dir, value) => secrets.note({ dir, text: JSON.stringify(value), value });
  const call = (name, word) => note('out', { id: word, method: 'tools/call', params: { name, arguments: { word } } });
  call('unlock', 'too-early-1');
  call('define', 'lighthouse');
  for (const tool of TOOLS.toReversed()) note('in', { id: tool.name, result: { tools: [tool] } });
  call('unlok', 'mistyped-2');
  call('define', 'harbourmaster');
  expect(masker.known().map(({ value }) => value)).toEqual(['too-early-1', 'mistyped-2']);
});

test('progress that spells out a secret is printed as it is recorded', async () => {
  const server = scripted(({ reply, notify }) => ({
    'tools/call'({ id, params: { _meta } }) {
      for (const [progress, message] of [...process.env.SHOP_TOKEN.match(/.{8}/g), 'done'].entries())
        notify('notifications/progress', { progressToken: _meta.progressToken, progress, message });
      reply(id, { content: [] });
    },
  }));
  const env = ['--env', 'SHOP_TOKEN=R7kq2XvB9mZt4LwP8cYd3NfH'];
  const { stderr } = await porthole([
    'request',
    'tools/call',
    '--params',
    '{"name":"a"}',
    ...env,
    ...commandOf(server),
  ]);
  expect(stderr.match(/(?<=\[progress\] \d ).*/g)).toEqual([
    'R7kq2XvB',
    '[masked:SHOP_TOKEN]',
    '[masked:SHOP_TOKEN]',
    'done',
  ]);
});

test("so is a task's status that does", () => {
  const masker = new Masker([{ name: 'SHOP_TOKEN', value: 'R7kq2XvB9mZt4LwP8cYd3NfH' }]);
  const messages = new StreamMasker(masker);
  const shown = (statusMessage) => summarizeTask({ taskId: 'one', statusMessage }, masker, messages).message;
  expect(['R7kq2XvB', '9mZt4LwP', '8cYd3NfH'].map(shown)).toEqual([
    'R7kq2XvB',
    '[masked:SHOP_TOKEN]',
    '[masked:SHOP_TOKEN]',
  ]);
});
