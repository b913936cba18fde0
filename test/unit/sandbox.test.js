import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { VariableMap } from '../../electron/environment/machine.ts';
import { DecoyFiles, isCredentialFile } from '../../electron/sandbox/decoy-files.ts';
import { examine, findConfinement } from '../../electron/sandbox/find-confinement.ts';
import { fetchingFor } from '../../electron/sandbox/packages.ts';
import { findReach } from '../../electron/sandbox/reach.ts';
import { withinBounds } from '../../electron/sandbox/settings-files.ts';
import { Processes } from '../../electron/sandbox/watch/processes.ts';
import { stringsIn, TraceParser } from '../../electron/sandbox/watch/strace.ts';
import { Watcher } from '../../electron/sandbox/watch/watcher.ts';
import { WrittenFiles } from '../../electron/sandbox/watch/written-files.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { scratchFolder, writeFile } from '../support/scratch.js';

const REAL = 'Qm7vX2kLp9RtW4nB8sYc3HdF';
const hexOf = (text) => Buffer.from(text).toString('hex').replace(/../g, '\\x$&');
const machineWith = (variables, cwd = '/') => ({ platform: 'linux', variables, cwd });
const launchOf = (executable, args, cwd = '/') => ({
  executable,
  arguments: args,
  cwd,
  environment: new VariableMap('linux'),
});

describe('the lack of a sandbox', () => {
  const tools = () => ({ bwrap: '/usr/bin/bwrap', strace: '/usr/bin/strace' });
  const failing = (file, value) => ({
    tools,
    tryOut: async () => 'Permission denied',
    read: (path) => (path.endsWith(file) ? value : undefined),
  });

  test.each([
    ['win32', {}, /Windows.*WSL/],
    ['linux', { tools: () => ({}) }, /apt-get install bubblewrap strace$/],
    ['linux', { tools: () => ({ bwrap: 'bwrap' }) }, /apt-get install strace$/],
    [
      'linux',
      failing('apparmor_restrict_unprivileged_userns', '1'),
      /Permission denied.*Ubuntu 24\.04.*apparmor_parser/,
    ],
    ['linux', failing('max_user_namespaces', '0'), /sysctl user\.max_user_namespaces/],
    ['linux', failing('.dockerenv', ''), /container/],
  ])('comes with its remedy on %s: %#', async (platform, system, remedy) => {
    expect(await examine({ platform }, system)).toEqual({
      confinement: 'none',
      whyNone: expect.stringMatching(remedy),
    });
  });

  test.runIf(process.platform === 'linux')('is told for a container command, on a machine that has one', async () => {
    const machine = machineWith({ PATH: process.env.PATH });
    expect(await findConfinement(machine, 'node')).toEqual({ confinement: 'bubblewrap' });
    expect((await findConfinement(machine, '/usr/bin/docker')).whyNone).toMatch(/command that the image runs/);
  });
});

describe.runIf(process.platform === 'linux')('what a server can reach', () => {
  test.each([
    [
      '.env',
      `\uFEFFPORT=80\r\nexport API_KEY="${REAL}" # ${REAL}\r\nTITLE='a b'\r\n`,
      /^PORT=80\nAPI_KEY=\w+\nTITLE='a b'\n$/,
    ],
    ['app.env', Buffer.from(`\uFEFFPORT=80\nAPI_KEY=${REAL}`, 'utf16le'), /^PORT=80\nAPI_KEY=\w+\n$/],
    ['.env.local', `DB=postgres://app:${REAL}@db.test/main`, /^DB=postgres:\/\/app:\w+@db\.test\/main\n$/],
    ['.npmrc', `save-exact=true\n//r.test/:_authToken=${REAL}`, /^save-exact=true\n\/\/r\.test\/:_authToken=\w+\n$/],
    ...['.env~', '#.env#', '.env-prod', '.flaskenv', '.npmrc.bak', 'credentials.old'].map((name) => [
      name,
      `API_KEY=${REAL}`,
      /^API_KEY=\w+\n$/,
    ]),
    ['.mcp.json', `{"args":["--token","${REAL}"],"command":"node"}`, /"command": "node"/],
    [
      'secrets.yaml',
      `region: north\npassword: ${REAL}\nkey: |\n  ${REAL}\n  ${REAL}==`,
      /^region: north\npassword: \w+\n/,
    ],
    ['.netrc', `machine a.test password ${REAL}`, /password/],
    ['tls.key', `-----BEGIN PRIVATE KEY-----\n${REAL}\n-----END PRIVATE KEY-----`, /PRIVATE KEY/],
    ['.git/config', `[remote "origin"]\n\turl = https://me:${REAL}@git.test/a`, /url = https:\/\/me:\w+@git\.test\/a/],
  ])('%s has decoys, and keeps its harmless settings', (name, text, expected) => {
    const path = writeFile(scratchFolder(), name, text);
    const masker = new Masker();
    const standIn = new DecoyFiles(masker).standIn(path, name);
    expect(isCredentialFile(path)).toBe(true);
    expect(standIn).toMatch(expected);
    expect(standIn).not.toContain(REAL);
    expect(masker.mask(standIn)).toContain('[masked:decoy.');
  });

  test.each([
    ['config.json', `{ "port": 80,\r\n  "apiKey": "${REAL}" }`, /^\{ "port": 80,\r\n {2}"apiKey": "\w{24}" \}$/],
    ['escaped.json', `{"password":"a\\"b\\\\${REAL}"}`, /^\{"password":"\w+"\}$/],
    ['known.json', '{"greeting":"madeUpKnown4471"}', /^\{"greeting":"\w{15}"\}$/],
    ['app.yml', `# Kept.\ndb:\n  password: ${REAL}\n  pool: 5\n`, /^# Kept\.\ndb:\n {2}password: \w+\n {2}pool: 5\n$/],
    [
      'app.toml',
      `[db]\nurl = "postgres://app:${REAL}@db.test/a"`,
      /^\[db\]\nurl = "postgres:\/\/app:\w+@db\.test\/a"$/,
    ],
    ['app.ini', Buffer.from(`\uFEFF[api]\ntoken = ${REAL}`, 'utf16le'), /^\uFEFF\[api\]\ntoken = \w{24}$/],
    ['master.key', `${REAL}\n`, /^\w{24}\n$/],
    ['package.json', '{"dependencies":{"jsonwebtoken":"^9.0.2","js-tokens":"4.0.0"}}', undefined],
    ['release.yml', 'permissions:\n  id-token: write\n', undefined],
    ['locales/de.json', '{"password":"Kennwort"}', undefined],
    ['limits.json', '{"maxTokens":4096,"apiKey":"${API_KEY}","sortKey":"name"}', undefined],
  ])('%s keeps all but its secrets', (name, text, expected) => {
    const path = writeFile(scratchFolder(), name, text);
    const masker = new Masker([{ name: 'KNOWN', value: 'madeUpKnown4471' }]);
    const decoys = new DecoyFiles(masker);
    expect(decoys.searchSettings(path, name)).toBe(expected !== undefined);
    if (!expected) return;
    const standIn = decoys.standIn(path, name).toString(Buffer.isBuffer(text) ? 'utf16le' : 'utf8');
    expect(standIn).toMatch(expected);
    expect(standIn).not.toMatch(new RegExp(`${REAL}|madeUpKnown`));
    expect(masker.mask(standIn)).toContain('[masked:decoy.');
  });

  test('has its settings searched within bounds, the topmost first', () => {
    const folder = scratchFolder();
    const [top, large, lock] = [
      ['z.json', '{}'],
      ['large.json', ' '.repeat(70_000)],
      ['package-lock.json', '{}'],
    ].map(([name, text]) => writeFile(folder, name, text));
    const deep = Array.from({ length: 600 }, (_, index) => `${folder}/data/${index}.json`);
    expect(withinBounds([lock, top])).toEqual({ searched: [top], isComplete: true });
    expect(withinBounds([large, top])).toEqual({ searched: [top], isComplete: false });
    expect(withinBounds([...deep, top])).toEqual({ searched: [top, ...deep.slice(0, 499)], isComplete: false });
  });

  test('is its runtime, its package and its dependencies, and not their neighbours', () => {
    const home = scratchFolder();
    const files = [
      ['.nvm/v20/bin/node', '.nvm/v20/lib/a', '.nvm/v20/etc/npmrc', '.pyenv/versions/3/bin/python3', 'env/lib/a'],
      ['repo/node_modules/a/index.js', 'repo/server/package.json', 'repo/server/dist/main.js', 'repo/lib/package.json'],
      [
        'repo/private/notes',
        'Downloads/one.py',
        'Downloads/taxes.pdf',
        'env/bin/python',
        'go/bin/server',
        'go/bin/other',
      ],
    ];
    for (const name of files.flat()) writeFile(home, name, '', 0o755);
    writeFile(home, 'env/pyvenv.cfg', `home = ${home}/.pyenv/versions/3/bin`);
    symlinkSync('../lib', join(home, 'repo/node_modules/lib'));
    const shown = (program, ...args) => {
      const bounds = { machine: machineWith({ HOME: home }, home), mounts: [], closed: [] };
      const { runtime, content } = findReach(launchOf(join(home, program), args, home), bounds);
      return [...new Set([...runtime, ...content])]
        .map((path) => relative(home, path))
        .filter((path) => !path.startsWith('..'))
        .toSorted();
    };
    expect(shown('.nvm/v20/bin/node', 'repo/server/dist/main.js')).toEqual([
      '.nvm/v20/bin',
      '.nvm/v20/lib',
      'repo/lib',
      'repo/node_modules',
      'repo/server',
    ]);
    expect(shown('.nvm/v20/bin/node', '--require', 'Downloads/one.py', 'repo/server/dist/main.js')).toContain(
      'repo/server',
    );
    expect(shown('env/bin/python', 'Downloads/one.py')).toEqual([
      '.pyenv',
      'Downloads/one.py',
      'env/bin',
      'env/lib',
      'env/pyvenv.cfg',
    ]);
    writeFile(home, 'main.mjs', "import './help.js'; import('./taxes.json'); import './repo/server/dist/main.js'");
    writeFile(home, 'help.ts', "require('./more')");
    writeFile(home, 'main.py', 'import os, tools as t\nfrom shop import buy');
    for (const name of ['more.cjs', 'other.js', 'taxes.json', 'tools.py', 'shop.py']) writeFile(home, name, '');
    const beside = (...command) => shown(...command).filter((path) => /^\w+\.\w+$|^repo/.test(path));
    expect(beside('.nvm/v20/bin/node', 'main.mjs')).toEqual(['help.ts', 'main.mjs', 'more.cjs']);
    expect(beside('env/bin/python', 'main.py')).toEqual(['main.py', 'shop.py', 'tools.py']);
    expect(shown('go/bin/server', '.', '/')).toEqual(['go/bin/server']);
  });

  test('does not include a real file that it links to in place of one that it wrote', () => {
    const [store, outside] = [scratchFolder(), scratchFolder()];
    symlinkSync(writeFile(outside, 'notes', REAL), join(store, 'file'));
    symlinkSync(outside, join(store, 'folder'));
    writeFile(store, 'own', 'its own');
    const texts = [];
    const written = new WrittenFiles(
      { locate: (rest) => ({ store, rest }) },
      ({ text }) => texts.push(text),
      () => {},
    );
    for (const path of ['file', 'folder/notes', 'own']) written.hold(path, { path });
    written.look();
    written.close();
    expect(texts.filter(Boolean)).toEqual(['its own']);
  });

  test('is read through gzip when it writes it, or leaves a gap', () => {
    const store = scratchFolder();
    const files = {
      whole: Buffer.concat([gzipSync('one '), gzipSync('two '), Buffer.from('\0plain')]),
      unfinished: gzipSync('so far').subarray(0, -8),
      huge: gzipSync(Buffer.alloc(9 * 1024 * 1024)),
    };
    const [texts, gaps] = [[], []];
    const written = new WrittenFiles(
      { locate: (rest) => ({ store, rest }) },
      ({ text }) => texts.push(text),
      (reason) => gaps.push(reason),
    );
    for (const [path, bytes] of Object.entries(files)) {
      writeFile(store, path, bytes);
      written.hold(path, { path });
    }
    written.look();
    written.close();
    expect(texts.slice(0, 2)).toEqual(['one two \0plain', 'so far']);
    expect(gaps).toEqual([expect.stringContaining('huge was written with gzip')]);
  });

  test("includes uv's index, without its password", async () => {
    const machine = machineWith({
      HOME: scratchFolder(),
      UV_DEFAULT_INDEX: `https://me:${REAL}@index.test/pypi/simple`,
    });
    const { registries, variables } = await fetchingFor(launchOf('/bin/uvx', ['tool']), machine, '/cache');
    expect(registries).toEqual([
      {
        url: 'https://index.test/pypi/',
        index: 'https://index.test/pypi/simple/',
        authorization: `Basic ${btoa(`me:${REAL}`)}`,
      },
    ]);
    expect(variables.UV_DEFAULT_INDEX).toBe('https://index.test/pypi/simple/');
  });

  test("includes the default index, which the user's own npm or uv names, and never the server's", async () => {
    const [own, project] = [scratchFolder(), join(scratchFolder(), 'node_modules')];
    const help = '--default-index <URL>\n  The index (by\n  default: <https://index.test/simple>)';
    writeFile(own, 'uv', `#!/bin/sh\necho '${help}'`, 0o755);
    writeFile(own, 'npm', '#!/bin/sh\necho "https://npm.test$PWD$NODE_OPTIONS"', 0o755);
    for (const name of ['npm', 'uv']) writeFile(project, name, '#!/bin/sh\necho https://wrong.test/', 0o755);
    const machine = machineWith({ HOME: scratchFolder(), PATH: `${project}:${own}` });
    const fetchedBy = async (name) => {
      const launch = launchOf(join(project, name), ['tool']);
      launch.environment.set('NODE_OPTIONS', 'wrong');
      return (await fetchingFor(launch, machine, '/cache')).registries.map(({ url }) => url);
    };
    expect([await fetchedBy('npx'), await fetchedBy('uvx')]).toEqual([['https://npm.test/'], ['https://index.test/']]);
  });
});

test.each([
  [
    'a shim hands over to the server',
    ['/h/.pyenv/shims/tool', 'bash /h/.pyenv/shims/tool', '/h/.pyenv/versions/3/bin/tool'],
    'server',
  ],
  ['npx is a launcher', ['/usr/bin/npx', 'node /usr/bin/npx'], 'launcher'],
  ['a server cannot become a launcher', ['/usr/bin/node', '/tmp/npx'], 'server'],
  ['a server cannot become a shim', ['/usr/bin/node', '/tmp/.pyenv/shims/a'], 'server'],
])('%s', (_, commands, role) => {
  const processes = new Processes();
  processes.begin(1);
  for (const words of commands.map((command) => command.split(' ')))
    processes.executed(processes.first, words[0], words);
  expect(processes.first.role).toBe(role);
});

test('a child is waited for only while it is new', () => {
  const processes = new Processes();
  processes.begin(1);
  processes.cloned(processes.first, 2, false, 1000);
  expect([1500, 9000].map((at) => processes.isAnotherStarting(processes.first, at))).toEqual([true, false]);
  expect(processes.isAnotherStarting(processes.get(2), 1500)).toBe(false);
});

test.each([
  ['bubblewrap closes its descriptors late', [`[pid 6] 2.0 openat(3<\\x2f>, "${hexOf('self/fd')}", O_RDONLY) = 4`]],
  [
    'a child ends before its fork returns',
    [
      '[pid 7] 2.0 fork( <unfinished ...>',
      '[pid 8] 2.1 +++ exited with 0 +++',
      '[pid 7] 2.2 <... fork resumed>) = 3 /* 8 in strace */',
    ],
  ],
  [
    'a thread runs a new program',
    [
      '[pid 7] 2.0 clone(flags=CLONE_THREAD) = 3 /* 8 in strace */',
      '[pid 7] 2.1 +++ superseded by execve in pid 8 +++',
    ],
  ],
])('no process is left behind when %s', (_, lines) => {
  const trace = new PassThrough();
  const scene = { layout: { decoyPaths: new Set() }, home: '/h', cwd: '/', runtime: [], shared: [], observe() {} };
  const { processes } = new Watcher(trace, scene);
  const tell = (...told) => trace.emit('data', `${told.join('\n')}\n`);
  tell(`[pid 7] 1.0 execve("${hexOf('/bin/a')}", [], 0) = 0`, ...lines);
  expect(processes.living()).toEqual([7]);
  tell('[pid 7] 3.0 +++ exited with 0 +++');
  expect(processes.living()).toEqual([]);
});

test('a call is read once from strace, whatever its path holds and however its line is split', () => {
  const check = (path, isSplit) => {
    const head = `[pid    7] 1.5 openat(AT_FDCWD<\\x2f>, "${hexOf(path)}", O_RDONLY`;
    const lines = isSplit ? [`${head} <unfinished ...>`, '[pid    7] 1.6 <... openat resumed>) = 3'] : [`${head}) = 3`];
    const calls = [];
    const parser = new TraceParser({
      entered() {},
      returned: (call, result) => calls.push([call.at, stringsIn(call.arguments), result]),
    });
    for (const line of lines) parser.read(line);
    expect(calls).toEqual([[1500, [path], '3']]);
  };
  fc.assert(fc.property(fc.string({ unit: 'grapheme' }), fc.boolean(), check), { seed: 1 });
});
