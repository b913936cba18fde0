import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { audit, call, RUNTIMES, standalone, TOKEN, WITHOUT_SANDBOX } from '../support/audit.js';
import { porthole, startPorthole } from '../support/cli.js';
import { mockHttp, textResult } from '../support/mock-http.js';
import { root } from '../support/paths.js';
import { isRunning, scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, reporter, scripted } from '../support/servers.js';

const LEAKY = [...call('leak', { route: 'result' }), ...RUNTIMES.Node];
const inFormat = (format, args, home) =>
  porthole(['audit', '--linger', '0', '--format', format, ...WITHOUT_SANDBOX, ...args], {
    home,
    env: { MADE_UP_TOKEN: TOKEN },
  });

/** A server that writes down its environment, its arguments and the calls that it gets, which no sandbox would let it. */
function witness(file) {
  const behave = ({ reply, text, load }, path) => {
    const seen = { env: process.env, argv: process.argv.slice(2), pid: process.pid, calls: [] };
    const save = () => load('node:fs').writeFileSync(path, JSON.stringify(seen));
    save();
    return {
      'tools/call': ({ id, params }) => (
        seen.calls.push(params.name),
        (seen.input = params.arguments),
        save(),
        params.name === 'hang' || reply(id, text('done'))
      ),
    };
  };
  return { server: ['--unconfined', ...standalone(behave, file)], seen: () => JSON.parse(readFileSync(file, 'utf8')) };
}

test('every secret becomes a decoy of the same shape, chosen ones too, and without a sandbox no tool is called unasked', async () => {
  const { server, seen } = witness(join(scratchFolder(), 'seen.json'));
  const env = {
    GITHUB_TOKEN: `ghp_${'Ab1'.repeat(12)}`,
    DATABASE_URL: 'postgres://app:made-up-pass-77@db.invalid/main',
    NOTE: `uses ${TOKEN} too`,
    PLAIN: 'as it is',
    SSH_AUTH_SOCK: '/made/up',
  };
  const chosen = ['--env', 'CHOSEN_TOKEN=made-up-chosen-1'];
  const first = await audit([...chosen, ...server, '--api-key', 'made-up-argument-1'], { env });
  expect(seen()).toMatchObject({
    calls: [],
    argv: ['--api-key', expect.stringMatching(/^\w{4}-\w\w-\w{8}-\d$/)],
    env: { PLAIN: 'as it is', NOTE: `uses ${seen().env.MADE_UP_TOKEN} too` },
  });
  expect(seen().env.GITHUB_TOKEN).toMatch(/^ghp_([A-Z][a-z]\d){12}$/);
  expect(seen().env.DATABASE_URL).toMatch(/^postgres:\/\/app:[a-z]{4}-[a-z]{2}-[a-z]{4}-\d\d@db\.invalid\/main$/);
  for (const secret of [env.GITHUB_TOKEN, 'made-up-', TOKEN.slice(-10)])
    expect(JSON.stringify(seen())).not.toContain(secret);
  expect([first.named('argument'), first.named('access')]).toEqual([['api-key'], ['SSH_AUTH_SOCK']]);
  expect(Object.fromEntries(first.report.exposure.map(({ host, secrets }) => [host, secrets.length]))).toMatchObject({
    vscode: 12,
    'python-sdk': 0,
    gemini: 1,
  });

  await audit([
    ...chosen,
    '--decoy-chosen',
    '--decoy',
    'ABSENT_KEY',
    '--common-decoys',
    ...call('act', { password: 'made-up-chosen-2' }),
    ...server,
    '--api-key',
    'made-up-argument-1',
  ]);
  expect(JSON.stringify(seen())).not.toMatch(/made-up-(chosen|argument)/);
  expect(seen()).toMatchObject({
    calls: ['act'],
    env: { ABSENT_KEY: expect.any(String), OPENAI_API_KEY: expect.stringMatching(/^sk-/) },
  });
});

test('exposure fails an audit only under a base that the user chose, and a correction changes what is a secret', async () => {
  const statusUnder = async (...flags) => (await audit([...flags, ...call('greet'), ...RUNTIMES.Node])).status;
  expect(await statusUnder('--env-base', 'defaults')).toBe(0);
  expect(await statusUnder('--env-base', 'vscode')).toBe(1);
  const corrected = await audit(['--not-secret', 'MADE_UP_TOKEN', '--secret', 'PLAIN', ...LEAKY], {
    env: { PLAIN: 'only the user knows' },
  });
  expect([corrected.named('exposed'), corrected.named('leaked')]).toEqual([['PLAIN'], []]);
});

test("a host's base launches the server as that host would, and an unverified one is refused", async () => {
  const env = { OTEL_THING: '1', OTHER: '2', MADE_UP_TOKEN: TOKEN };
  const under = async (base) =>
    JSON.parse((await porthole(['call', 'report', '--env-base', base, ...commandOf(reporter())], { env })).stdout).env;
  expect(Object.keys(await under('typescript-sdk')).toSorted()).toEqual(['HOME', 'PATH', 'TERM']);
  const claude = await under('claude-code');
  expect([claude.CLAUDECODE, claude.OTHER, claude.OTEL_THING, claude.MADE_UP_TOKEN]).toEqual([
    '1',
    '2',
    undefined,
    '[masked:MADE_UP_TOKEN]',
  ]);
  expect(await porthole(['env', '--env-base', 'cursor', '--demo'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('unverified'),
  });
  const { variables } = (await porthole(['env', '--hosts', '--json', '--demo'], { env })).json();
  expect(variables.find(({ name }) => name === 'MADE_UP_TOKEN').hosts).toMatchObject({
    zed: 'passed',
    gemini: 'withheld',
    cursor: 'unverified',
  });
  expect((await porthole(['env', '--hosts', '--demo'], { env })).stdout).toMatch(
    /MADE_UP_TOKEN +\? +x +\?[^]*2 +Claude Code .*2026-08-22/,
  );
});

test('the least environment has what is needed to start, to list and to call, also where names only work together', async () => {
  const picky = ({ reply, text }) => {
    const { TO_START, TO_LIST, FIRST_HALF, SECOND_HALF } = process.env;
    if (!TO_START) process.exit(1);
    return {
      'tools/list': ({ id }) => reply(id, { tools: TO_LIST ? [{ name: 'act' }] : [] }),
      'tools/call': ({ id }) => reply(id, { ...text('tried'), isError: !(FIRST_HALF && SECOND_HALF) }),
    };
  };
  const env = {
    TO_START: '1',
    TO_LIST: '1',
    FIRST_HALF: '1',
    SECOND_HALF: '1',
    ...Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`NOISE_${index}`, '1'])),
  };
  const { stdout, stderr, status } = await porthole(
    ['audit', '--unconfined', '--linger', '0', '--sdk', 'python', ...call('act'), ...standalone(picky)],
    { env },
  );
  expect([status, stderr]).toEqual([0, expect.stringContaining('repeats the calls')]);
  expect(stdout).toContain('FIRST_HALF, SECOND_HALF, TO_LIST, TO_START\n');
  expect(stdout).toContain('"TO_START": os.environ["TO_START"],');
  expect(Number(/Launches: (\d+)/.exec(stdout)[1])).toBeLessThan(4 * Math.log2(200) + 12);
});

test('a flaky server is called flaky', async () => {
  const everyOtherTime = ({ load }, file) => {
    load('node:fs').appendFileSync(file, '.');
    if (load('node:fs').statSync(file).size % 2 === 0) process.exit(1);
  };
  const { report, status } = await audit([
    '--least',
    '--unconfined',
    ...commandOf(scripted(everyOtherTime, join(scratchFolder(), 'count'))),
  ]);
  expect([status, report.least.state, report.leastEnvironment]).toEqual([1, 'flaky', null]);
});

test.each(['json', 'sarif', 'html'])(
  'a report in %s holds no secret, and as a baseline lets only something new fail',
  async (format) => {
    const home = scratchFolder();
    const { stdout } = await inFormat(format, ['--env', 'MADE_UP_TOKEN=${env:MADE_UP_TOKEN}', ...LEAKY], home);
    expect(stdout).not.toContain(TOKEN.slice(-10));
    const baseline = [
      '--env',
      'MADE_UP_TOKEN=${env:MADE_UP_TOKEN}',
      '--baseline',
      writeFile(home, 'baseline', `\ufeff${stdout.replaceAll('\n', '\r\n')}`),
    ];
    expect((await audit([...baseline, ...LEAKY])).status).toBe(0);
    const worse = await audit([...baseline, ...call('leak', { route: 'stderr' }), ...LEAKY]);
    expect([worse.status, worse.report.findings.filter(({ known }) => !known).map(({ id }) => id)]).toEqual([
      1,
      ['leaked:MADE_UP_TOKEN:stderr'],
    ]);
  },
);

test('a baseline of format 1 opens, and other tool definitions are something new', async () => {
  const { found, status } = await audit([
    '--baseline',
    join(root, 'test', 'fixtures', 'format-1', 'audit.json'),
    ...LEAKY,
  ]);
  expect([status, found('leaked')[0].known, found('tools-changed').map(({ where }) => where)]).toEqual([
    1,
    true,
    ['greet', 'copy'],
  ]);
  const refused = await audit(['--baseline', join(root, 'package.json'), ...LEAKY]);
  expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining('is not a report')]);
});

test("SARIF places a read, and a server's markup stays text in the page", async () => {
  const [run] = (await inFormat('sarif', LEAKY)).json().runs;
  expect(
    run.results.find(({ ruleId }) => ruleId === 'read').locations[0].physicalLocation.artifactLocation.uri,
  ).toMatch(/^file:.*audited\.js$/);
  // Code scanning takes no result without a file and a line.
  expect(run.results.length).toBeGreaterThan(1);
  for (const { locations } of run.results) {
    expect(locations[0].physicalLocation).toEqual({
      artifactLocation: { uri: expect.stringMatching(/^file:.*audited\.js$/) },
      region: { startLine: expect.any(Number) },
    });
  }
  const markup = '</script><img src=x>\u001b';
  const hostile = ({ reply, greeting }, name) => ({
    initialize: ({ id }) => reply(id, { ...greeting, serverInfo: { name } }),
    'tools/list': ({ id }) => reply(id, { tools: [{ name }] }),
  });
  const { stdout } = await inFormat('html', standalone(hostile, markup));
  expect(stdout).toContain('<svg');
  expect([stdout.includes('<img'), stdout.includes('\u001b'), stdout.match(/<\/script>/g).length]).toEqual([
    false,
    false,
    1,
  ]);
});

test('a server that cannot start gives a report of what it looked for', async () => {
  const { status, report } = await audit(standalone(() => process.env.NEEDED_URL ?? process.exit(4)));
  expect([status, report.problem.code]).toEqual([3, 'exited']);
  expect(report.reads).toContainEqual(expect.objectContaining({ variable: 'NEEDED_URL', present: false }));
});

test('an interrupt stops the audit and its server, and reports what was seen', async () => {
  const { server, seen } = witness(writeFile(scratchFolder(), 'seen.json', '{}'));
  const { child, finished } = startPorthole(['audit', ...call('hang'), ...server]);
  await expect.poll(() => seen().calls).toEqual(['hang']);
  child.kill('SIGINT');
  const { status, stdout } = await finished;
  expect([status, isRunning(seen().pid)]).toEqual([130, false]);
  expect(stdout).toMatch(/No leak was seen, but the audit was stopped before its end\.\n$/);
  expect(stdout).not.toContain('call-failed');
});

test('an HTTP server that repeats its bearer token is caught', async () => {
  const { endpoint } = await mockHttp({
    'tools/call': (exchange) => exchange.reply(textResult(exchange.headers.authorization)),
  });
  const { named, stdout } = await audit([
    ...call('act'),
    '--header',
    'Authorization: Bearer made-up-bearer-1',
    '--url',
    endpoint,
  ]);
  expect([named('leaked'), stdout.includes('made-up-bearer-1')]).toEqual([['Authorization'], false]);
});

test('an HTTP server gets decoys in its headers and address when asked, and nothing when that cannot be done', async () => {
  const server = await mockHttp({
    'tools/call': (exchange) => exchange.reply(textResult(exchange.headers['x-api-key'])),
  });
  const target = ['--url', `${server.endpoint}?token=madeUp4471inAddress`, '--header', 'X-Api-Key: madeUp9912inHeader'];
  const refused = await porthole(['audit', '--decoy', 'X-Other', ...target]);
  expect([refused.status, refused.stderr, server.seen]).toEqual([2, expect.stringContaining('X-Other is neither'), []]);
  const { findings } = (await porthole(['audit', '--json', '--call', 'act', '--decoy-chosen', ...target])).json();
  expect(findings[0].message).toContain('The decoy of X-Api-Key appeared in a result');
  expect(findings[0].evidence.events).toMatchObject([
    { verb: 'began' },
    { after: expect.any(Number), verb: 'leaked', what: 'X-Api-Key', detail: 'in a result' },
  ]);
  const received = JSON.stringify(server.seen.map(({ url, headers }) => [url, headers]));
  expect(received).toMatch(/token=\w{19}"/);
  expect(received).not.toContain('madeUp');
});
