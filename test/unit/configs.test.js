import fc from 'fast-check';
import { parse as parseToml, stringify as toToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { stringify as toYaml } from 'yaml';
import { planLaunch } from '../../electron/connections/launch-plan.ts';
import { exportProfile } from '../../electron/hosts/configs/exporting.ts';
import { planImport } from '../../electron/hosts/configs/importing.ts';
import { locate, userConfigs } from '../../electron/hosts/configs/locations.ts';
import { readConfig } from '../../electron/hosts/configs/read-config.ts';
import { profileOf } from '../../electron/hosts/configs/settings.ts';
import { parseTree } from '../../electron/hosts/configs/syntax.ts';
import { liftSecrets } from '../../electron/storage/profile-texts.ts';
import { looksLikeConfig, settingsFromPaste } from '../../shared/command-line.ts';
import { describeProblem } from '../../shared/configs.ts';
import { EXPECTED, sample } from '../support/configs.js';

const SEEDED = { seed: 6, numRuns: 300 };
const linux = { platform: 'linux', cwd: '/here', variables: { HOME: '/home/u', SET: 'yes' } };
const windows = { platform: 'win32', cwd: 'C:\\here', variables: { USERPROFILE: 'C:\\Users\\u', SET: 'yes' } };
const wrapped = (servers) => JSON.stringify({ mcpServers: servers });
const launches = ({ servers }) => servers.map((one) => [one.name, one.endpoint || one.command, ...one.arguments]);
const problemsOf = async (text, source) => (await readConfig(text, source)).problems.map(describeProblem);

describe('reading', () => {
  const FORMS = {
    'CRLF and a byte order mark': (text) => `\ufeff${text.replace('\ufeff', '').replace(/\r?\n/g, '\r\n')}`,
    'a README around it': (text) =>
      `# Set-up\n\n\`\`\`sh\nnpm i x\n\`\`\`\nThen:\n\n\`\`\`\n${text.trim()}\n\`\`\`\nDone.`,
    'no-break spaces': (text) => text.replace(/^ +| (?==)/gm, (spaces) => '\u00a0'.repeat(spaces.length)),
    'carriage returns alone': (text) => text.replace(/\r?\n/g, '\r'),
    'blank lines around it': (text) => `\n\n${text.replace('\ufeff', '')}\n\n`,
  };
  test.each(Object.keys(FORMS))('every sample reads the same with %s, pasted', async (form) => {
    for (const [name, expected] of Object.entries(EXPECTED)) {
      const config = await readConfig(FORMS[form](sample(name)));
      expect(config.problems, name).toEqual([]);
      expect(launches(config), name).toEqual(
        expected.map((one) => [one.name, one.endpoint ?? one.command, ...(one.arguments ?? [])]),
      );
    }
  });

  test.each([
    ['{ "command": "uvx", "args": ["maps-mcp"] }', ['maps-mcp', 'uvx', 'maps-mcp']],
    ['"mcpServers": {\n\u00a0\u00a0"a": { "command": "b", "args": ["c\u00a0d"] } }', ['a', 'b', 'c\u00a0d']],
    ['{ "mcp": { "servers": { "a": { "url": "http://h/mcp" } } } }', ['a', 'http://h/mcp']],
    [wrapped({ a: { command: 'C:\\My Tools\\a.exe --x' } }), ['a', 'C:\\My Tools\\a.exe', '--x']],
    [
      wrapped({ a: { command: 'porthole', args: ['tap', '--name', 'a', '--', 'b', '--', 'c'] } }),
      ['a', 'b', '--', 'c'],
    ],
    ['{"a": {"command": "b", "args": [9007199254740993, 1.10]}}', ['a', 'b', '9007199254740993', '1.10']],
    ['mcp_servers.a = { command = "b", args = [9007199254740993, \'c\\d\'] }', ['a', 'b', '9007199254740993', 'c\\d']],
    ['x: &x {type: stdio, cmd: b}\nextensions:\n  a:\n    <<: *x\n    args: [1.10, no]', ['a', 'b', '1.10', 'no']],
  ])('%s', async (text, launch) => expect(launches(await readConfig(text))).toEqual([launch]));

  test('registry packages and remotes become commands and URLs, and their variables are asked for', async () => {
    const config = await readConfig(
      JSON.stringify({
        name: 'x/y',
        packages: [
          { registryType: 'pypi', identifier: 'y', version: '1.0' },
          { registryType: 'oci', identifier: 'x/y', version: '2', environmentVariables: [{ name: 'A', value: 'b' }] },
          { registryType: 'mcpb', identifier: 'y.mcpb' },
        ],
        remotes: [{ type: 'sse', url: 'https://{tenant}.example/{other}', variables: { tenant: { choices: ['eu'] } } }],
      }),
    );
    expect(launches(config).map((words) => words.join(' '))).toEqual([
      'x/y uvx y@1.0',
      'x/y (2) docker run -i --rm -e A x/y:2',
      'x/y (4) https://{tenant}.example/{other}',
    ]);
    expect(config.problems).toMatchObject([{ server: 'x/y (3)', message: expect.stringContaining('mcpb') }]);
    expect(profileOf(config.servers[2], linux)).toMatchObject({
      endpoint: 'https://${input:tenant}.example/{other}',
      origin: { inputs: [{ id: 'tenant', options: ['eu'] }] },
    });
  });

  test('a bad entry is placed by line and column, and the others are read', async () => {
    const config = await readConfig(`{ "mcpServers": {
  "path": { "command": "C:\\Users\\x.exe" },
  "good": { "command": "a" },
  "list": { "command": "a", "args": "b" },
  "comma": { "command": "a" "args": [] },
  "socket": { "type": "ws", "url": "wss://h" },
  "typo": { "comand": "a", "args": [] },
  "last": { "command": "a" },
  "last": { "command": "b" }
} }`);
    expect(launches(config)).toEqual([
      ['good', 'a'],
      ['last', 'b'],
    ]);
    expect(config.problems.map(describeProblem)).toEqual([
      'line 2, column 24: "path": a backslash in a string must be doubled',
      'line 4, column 37: "list": "args" must be a list',
      'line 5, column 29: "comma": a comma is missing',
      'line 6, column 36: "socket": WebSocket servers are not supported',
      'line 7, column 3: "typo": it has neither a command nor a URL',
      'line 9, column 3: "last": it is given twice, and only this one counts',
    ]);
  });

  test.each([
    ['a.json', '{ "mcpServers": {\n "a": { "command": "b" }\n}', /^line 3, column 2: a } is missing/],
    ['a.json', '{ “mcpServers”: {} }', /^line 1, column 3: .*straight double quotes/],
    ['a.toml', '[mcp_servers.a]\ntoken = "made-up-1234\n', /^line 2, column \d+: /],
    ['a.yaml', 'extensions:\n  a: [\n  token: made-up-1234', /^line 3, column \d+: /],
    ['a.json', '['.repeat(100_000), /nested more than 200/],
    ['a.yaml', `a: ${'['.repeat(5000)}`, /nested more than 200/],
    ['a.toml', `a = ${'['.repeat(100_000)}`, /nested/],
    ['a.json', wrapped(Object.fromEntries(Array.from({ length: 2001 }, (_, at) => [at, {}]))), /more than 2,000/],
  ])('a broken %s is refused with its place, and is not quoted (%#)', async (file, text, problem) => {
    const problems = await problemsOf(text, { file });
    expect(problems).toEqual([expect.stringMatching(problem)]);
    expect(problems[0]).not.toContain('made-up');
  });
});

describe('references', () => {
  async function resolved(host, value, machine = linux) {
    const text = wrapped({ a: { command: 'b', env: { X: value } } });
    const [server] = (await readConfig(text, { host, project: '/shop' })).servers;
    const { profile, issues } = planLaunch(profileOf(server, machine), machine, () => undefined);
    return issues[0]?.message ?? profile.environment.variables[0].value;
  }

  test.each([
    ['claude-code', '${SET} ${NO:-else} $SET ${CLAUDE_PROJECT_DIR:-.}', 'yes else $SET /shop'],
    ['claude-code', '${NO}', '${env:NO} refers to a variable that is not set'],
    ['cursor', '${env:SET} ${userHome}${/}${workspaceFolderBasename} ${SET}', 'yes /home/u/shop ${SET}'],
    ['gemini', '$SET ${SET} %SET%', 'yes yes %SET%'],
    ['opencode', '{env:SET} ${SET}', 'yes ${SET}'],
    ['zed', '${env:SET} ${secret:A} $${file:/x}', '${env:SET} ${secret:A} $${file:/x}'],
    [undefined, '$SET', 'yes'],
    [undefined, 'pa$SET', 'pa$SET'],
    [undefined, '<YOUR_TOKEN>', '${input:X} has not been given a value'],
    [undefined, '<b>', '<b>'],
  ])('in %s, %s', async (host, value, expected) => expect(await resolved(host, value)).toBe(expected));

  test('%NAME% counts for Gemini on Windows', async () =>
    expect(await resolved('gemini', '%SET%', windows)).toBe('yes'));

  test.each(['made-up-1234', 'postgres://u:made-up-1234@h/db'])(
    'a secret that is a default, %s, moves to the store and stays the default',
    async (fallback) => {
      const text = wrapped({ a: { command: 'b', env: { DB_PASSWORD: `\${MINE:-${fallback}}` } } });
      const { profile, added } = liftSecrets(profileOf((await readConfig(text)).servers[0], linux));
      expect(JSON.stringify(profile)).not.toContain('made-up');
      expect(liftSecrets(profile)).toMatchObject({ profile, added: new Map() });
      const valueWith = (variables) =>
        planLaunch(profile, { ...linux, variables }, (name) => added.get(name)).profile.environment.variables[0].value;
      expect([valueWith({}), valueWith({ MINE: 'mine' })]).toEqual([fallback, 'mine']);
      expect((await exportProfile(profile, 'claude-code', linux)).text).toContain('"DB_PASSWORD": "${MINE}"');
    },
  );

  test("folders and env files start from the config's project", async () => {
    const source = locate('/shop/.vscode/mcp.json', linux);
    const [crm] = (await readConfig(sample('vscode-comments-trailing-commas.json'), source)).servers;
    expect(profileOf(crm, linux)).toMatchObject({
      workingDirectory: '/shop',
      environment: { base: 'defaults', files: ['/shop/.env'] },
      origin: { inputs: [{ id: 'crm-key', description: 'CRM key', secret: true }] },
    });
  });
});

test.each([
  [
    'claude mcp add -s user a -e A=b=c B=d -- npx -y e --env f',
    {
      command: 'npx',
      arguments: ['-y', 'e', '--env', 'f'],
      environment: {
        variables: [
          { name: 'A', value: 'b=c' },
          { name: 'B', value: 'd' },
        ],
      },
    },
  ],
  ['gemini mcp add --trust a python b.py --port 1', { command: 'python', arguments: ['b.py', '--port', '1'] }],
  [
    'claude mcp add --transport sse a https://h/sse --header "X-A: b: c"',
    { endpoint: 'https://h/sse', transportMode: 'sse', additionalHeaders: [{ name: 'X-A', value: 'b: c' }] },
  ],
  [
    'codex mcp add a --url=https://h/mcp --bearer-token-env-var T',
    { endpoint: 'https://h/mcp', additionalHeaders: [{ name: 'Authorization', value: 'Bearer ${env:T}' }] },
  ],
])('a pasted %s gives the server that it would add', (line, settings) => {
  expect(looksLikeConfig(line)).toBe(false);
  expect(settingsFromPaste(line)).toMatchObject({ name: 'a', ...settings });
});

test('configs are looked for where each platform keeps them', () => {
  const files = (host) => userConfigs(host, () => ['Claude_abc', 'Other']).map(({ file }) => file);
  expect(files(windows)).toEqual(
    expect.arrayContaining([
      'C:\\Users\\u\\AppData\\Roaming\\Claude\\claude_desktop_config.json',
      'C:\\Users\\u\\AppData\\Local\\Packages\\Claude_abc\\LocalCache\\Roaming\\Claude\\claude_desktop_config.json',
      'C:\\Users\\u\\AppData\\Roaming\\Block\\goose\\config\\config.yaml',
    ]),
  );
  expect(files({ ...linux, platform: 'darwin' })).toEqual(
    expect.arrayContaining([
      '/home/u/Library/Application Support/Code/User/mcp.json',
      '/home/u/.config/zed/settings.json',
      '/home/u/.claude.json',
    ]),
  );
});

test('one server in two hosts is imported once, unless its secrets differ', async () => {
  const read = async (host, TOKEN) =>
    (await readConfig(wrapped({ a: { command: 'b', env: { TOKEN } } }), { host, file: `/${host}.json` })).servers;
  const servers = [await read('cursor', 'made-up-1'), await read('zed', 'made-up-1'), await read('cline', 'made-up-2')];
  const plans = await planImport(servers.flat(), [], linux, async () => new Map());
  expect(plans.map(({ state, profile }) => `${state} ${profile.name}`)).toEqual([
    'new a',
    'repeated a',
    'new a (Cline)',
  ]);
});

describe('fuzzing', () => {
  const plain = (tree) =>
    tree.type === 'table'
      ? Object.fromEntries(Array.from(tree.members, ([key, value]) => [key, plain(value)]))
      : tree.type === 'list'
        ? tree.items.map(plain)
        : tree.type === 'string'
          ? tree.text
          : JSON.parse(tree.text);
  const text = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.string({ unit: fc.constantFrom(...'"\'\\\n#[]{},.= a'.split('')) }),
  );
  const key = text.filter((name) => name !== '<<' && name !== '__proto__');
  const { table } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.boolean(),
      fc.array(tie('value'), { maxLength: 3 }),
      tie('table'),
    ),
    table: fc.dictionary(key, tie('value'), { maxKeys: 4, noNullPrototype: true }),
  }));

  test.each([
    ['json', JSON.stringify],
    ['toml', toToml],
    [
      'yaml',
      (value) => toYaml(value, { blockQuote: false, defaultStringType: 'QUOTE_DOUBLE', doubleQuotedAsJSON: true }),
    ],
  ])('the %s tree holds what was written', (syntax, write) =>
    fc.assert(
      fc.asyncProperty(
        table,
        async (value) => void expect(plain((await parseTree(write(value), syntax)).root)).toEqual(value),
      ),
      SEEDED,
    ),
  );

  test('TOML as people write it agrees with the library', async () => {
    const written = `a . "b.c" = '''x\n''y''''' # ]\n[t] # [u]\nd = [ # c\n  """a\\\n  b""", {e.f = 1},\n]\n[[l]]\n[l.m]\nn = true\n[[l]]`;
    expect(plain((await parseTree(written, 'toml')).root)).toEqual(parseToml(written));
  });

  test('a damaged sample gives servers or placed problems, and never throws', () => {
    const junk = fc.oneof(
      fc.string(),
      fc.constantFrom('null', '[]', '{}', '"', '${', '\0', '\n', '"__proto__"', '*a', '```'),
    );
    const damage = fc.array(fc.tuple(fc.nat(), fc.nat(12), junk), { minLength: 1, maxLength: 3 });
    return fc.assert(
      fc.asyncProperty(fc.constantFrom(...Object.keys(EXPECTED)), damage, fc.boolean(), async (name, cuts, named) => {
        const damaged = cuts.reduce(
          (now, [at, length, put]) => now.slice(0, at % now.length) + put + now.slice((at % now.length) + length),
          sample(name),
        );
        const { servers, problems } = await readConfig(damaged, named ? { file: `/${name}` } : {});
        for (const { line, column } of problems) expect(Math.min(line, column)).toBeGreaterThan(0);
        for (const server of servers) expect(server.command || server.endpoint).toBeTruthy();
        expect(await planImport(servers, [], linux, async () => new Map())).toHaveLength(servers.length);
      }),
      { ...SEEDED, numRuns: 800 },
    );
  });

  test('any value in any field is read or refused by name', () => {
    const field = fc.constantFrom(
      ...'command cmd args env envs url uri headers type transport cwd env_vars'.split(' '),
    );
    return fc.assert(
      fc.asyncProperty(fc.dictionary(field, fc.jsonValue({ maxDepth: 2 })), async (entry) => {
        const { servers, problems } = await readConfig(wrapped({ odd: entry, good: { command: 'a' } }));
        expect(servers.at(-1).name).toBe('good');
        expect(problems.filter(({ server }) => server !== 'odd')).toEqual([]);
        for (const server of servers) profileOf(server, linux);
      }),
      SEEDED,
    );
  });
});

test('a large config gives the same servers, places and problems as a small one', async () => {
  const entry = '{"command": "npx", "args": ["a", 1.50], "env": {"K": "v"}}';
  const servers = `"mcpServers": {"a\\"b": ${entry},\r\n "twice": {"url": null}, "twice": ${entry},\n "bad": []}`;
  const read = (padding) => readConfig(`\ufeff{"history": ["${padding}"],\n${servers}}`, { file: 'mcp.json' });
  const small = await read('');
  expect([small.servers.length, small.problems.length > 0]).toEqual([2, true]);
  expect(await read('x'.repeat(600_000))).toEqual(small);
});
