import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { porthole, startPorthole } from '../support/cli.js';
import { DISCOVERY } from '../support/mock-http.js';
import { cliScript, scratchEnvironment } from '../support/paths.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, scripted } from '../support/servers.js';

test("Node does not take a server's .env file as its own", () => {
  const home = scratchFolder();
  const preload = writeFile(home, 'preload.cjs', 'console.log("preloaded")');
  writeFile(home, '.env', `NODE_OPTIONS=--require=${preload}\n`);
  const run = (file) =>
    spawnSync(cliScript, ['env', '--json', '--env-file', file, '--', 'node'], {
      cwd: home,
      env: scratchEnvironment(home),
      encoding: 'utf8',
    });
  expect(JSON.parse(run('~/.env').stdout).variables).toContainEqual(expect.objectContaining({ name: 'NODE_OPTIONS' }));
  expect(run('.env').stdout).not.toContain('preloaded');
  expect(run('missing')).toMatchObject({ status: 2, stderr: expect.stringContaining('does not exist') });
});

test('a path that no shell expanded starts from home, and an unchecked file of a skill says so', async () => {
  const home = scratchFolder();
  const server = scripted(
    ({ reply }, discovery) => ({
      'server/discover': ({ id }) => reply(id, discovery),
      'skills/get': ({ id, params }) => reply(id, { skill: { uri: params.uri, resources: 'dynamic' } }),
      'resources/read': ({ id, params }) => reply(id, { contents: [{ uri: params.uri, text: 'Notes' }] }),
    }),
    DISCOVERY,
  );
  const flags = ['--save=~/notes.md', '--capture', '~/c.jsonl'];
  const read = await porthole(['skill', 'skill://s/SKILL.md', '~/notes', ...flags, ...commandOf(server)], { home });
  expect(read).toMatchObject({ status: 0, stderr: expect.stringContaining('Not checked') });
  expect([readFileSync(join(home, 'notes.md'), 'utf8'), existsSync(join(home, '~'))]).toEqual(['Notes', false]);
  expect((await porthole(['log', '~/c.jsonl'], { home })).stdout).toContain('skill://s/~/notes');
});

test('a stdio tap says who sent bytes that are not UTF-8', async () => {
  const home = scratchFolder();
  const echo = [process.execPath, '-e', 'process.stdin.pipe(process.stdout)'];
  const { child, finished } = startPorthole(['tap', '--capture', 'c.jsonl', '--', ...echo], { home });
  child.stdin.write(Buffer.from('{"jsonrpc":"2.0","method":"caf\xe9"}\n', 'latin1'));
  await once(child.stdout, 'data');
  child.stdin.end();
  await finished;
  expect(readFileSync(join(home, 'c.jsonl'), 'utf8').match(/\w+ sent bytes that are not UTF-8, first \w+/g)).toEqual([
    'host sent bytes that are not UTF-8, first 0xE9',
    'server sent bytes that are not UTF-8, first 0xE9',
  ]);
});

test('importing again says which tokens are in the keyring, and leaves them there', async () => {
  const home = scratchFolder();
  const importWith = (env) => {
    writeFile(home, '.mcp.json', JSON.stringify({ mcpServers: { shop: { command: 'shop', env } } }));
    return porthole(['import', '.mcp.json'], { home });
  };
  expect((await importWith({ API_TOKEN: 'made-up-first-81' })).stderr).toContain('read from the config at launch');
  const [file] = readdirSync(join(home, 'data', 'servers'));
  const sealed = JSON.stringify({ format: 1, sealed: { API_TOKEN: 'c2VhbGVk' } });
  mkdirSync(join(home, 'data', 'secrets'), { recursive: true });
  const kept = writeFile(join(home, 'data', 'secrets'), file, sealed);
  for (const more of [{}, { REGION: 'eu' }]) {
    const { stderr } = await importWith({ API_TOKEN: 'made-up-second-82', ...more });
    expect(stderr).toMatch(/^shop: API_TOKEN could not be compared or updated.*\n$/);
  }
  expect(readFileSync(kept, 'utf8')).toBe(sealed);
});

test('a crash at the start is told once, and an address without its flag is put right', async () => {
  const home = scratchFolder();
  const bad = writeFile(home, 'bad.js', 'throw new Error("no database");');
  const [crash, address] = await Promise.all([
    porthole(['list', 'tools', '--', process.execPath, bad], { home }),
    porthole(['list', 'tools', 'http://127.0.0.1:1/mcp'], { home }),
  ]);
  const count = (pattern) => crash.stderr.match(pattern)?.length;
  expect([crash.status, count(/Node\.js v/g), count(/^> 1 \|/gm), count(/exited with code 1/g)]).toEqual([3, 1, 1, 1]);
  expect(address).toMatchObject({ status: 2, stderr: expect.stringContaining('goes after --url') });
});
