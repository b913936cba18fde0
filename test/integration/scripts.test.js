import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { porthole, startPorthole } from '../support/cli.js';
import { root } from '../support/paths.js';
import { captureOf } from '../support/recordings.js';
import { contentOf, scratchFolder } from '../support/scratch.js';
import { scriptFile, serverOf } from '../support/scripts.js';
import { commandOf, scripted } from '../support/servers.js';

const SAMPLE = join(root, 'test', 'fixtures', 'format-1', 'orders.porthole.yaml');
const TOKEN = 'ghp_madeUp0123456789madeUp0123456789abcd';
const statuses = (run) => run.json().steps.map(({ status }) => status);

test('the sample script passes, live and against its own capture', async () => {
  const capture = join(scratchFolder(), 'run.jsonl');
  const live = await porthole(['run', SAMPLE, '--capture', capture]);
  expect(live).toMatchObject({ status: 0, stdout: expect.stringContaining('6 passed, 0 failed, 0 skipped.') });
  const replay = [process.execPath, join(root, 'dist', 'porthole.cjs'), 'replay', capture];
  expect(statuses(await porthole(['run', SAMPLE, '--json', '--', ...replay]))).toEqual(Array(6).fill('passed'));
});

test('a slide is no test, and speaker notes reach no report or capture', async () => {
  const script = scriptFile(
    ' [{ slide: Welcome, speakerNotes: Breathe }, { call: echo, arguments: { text: a }, speakerNotes: Breathe }]',
  );
  const [junit, capture] = ['report.xml', 'run.jsonl'].map((name) => join(dirname(script), name));
  const run = await porthole(['run', script, '--json', '--junit', junit, '--capture', capture]);
  expect(run.json()).toMatchObject({ passed: 1, skipped: 0, steps: [{ name: '2. echo' }] });
  expect(run.stdout + readFileSync(junit, 'utf8') + readFileSync(capture, 'utf8')).not.toMatch(/Welcome|Breathe/);
});

test('each unmet expectation is named, in the output and in the JUnit report', async () => {
  const script = scriptFile(`
  - title: Wrong <& "values">
    call: find_orders
    expect: { contains: "nowhere\\e", values: { "structuredContent.orders[0].id": 7, absent: 1 }, leaks: TOKEN }
  - { id: broken, call: absent }
  - { call: echo, arguments: { text: "\${step:broken.x}" } }
  - { call: fail }
  - { call: echo, arguments: { text: a }, expect: { error: true } }
  - { call: slow_count, arguments: { steps: 1, stepMs: 30 }, expect: { within: 1 } }
  - { call: crash, expect: { error: true } }
  - { call: echo, arguments: { text: back } }`);
  const junit = join(dirname(script), 'reports', 'junit.xml');
  const run = await porthole(['run', script, '--json', '--junit', junit]);
  expect(run.status).toBe(1);
  expect(run.json().steps.map(({ failures }) => failures.join(' '))).toEqual(
    [
      /not contain "nowhere.*orders\[0\].id is 1041, not 7. absent is absent, not 1. TOKEN was expected to leak/,
      /absent/,
      /step "broken" has given no result/,
      /The tool reported an error: This tool always fails/,
      /An error was expected/,
      /It took .* more than 1 ms/,
      /code 3/,
      /^$/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  const xml = readFileSync(junit, 'utf8');
  expect(xml).toContain('<testsuite name="The show" tests="8" failures="7"');
  expect(xml).toContain('name="1. Wrong &#60;&#38; &#34;values&#34;&#62;"');
  expect(xml).not.toContain('\u001b');
});

test('secrets reach the server, and no output, report or capture', async () => {
  const script = scriptFile(
    `
  - { id: env, call: get-env, expect: { values: { "content[0].text.KEY": "\${env:REAL}" }, leaks: [] } }
  - { call: echo, arguments: { message: "\${secret:PASSWORD}" }, expect: { values: { "content[0].text": other } } }
  - { call: trigger-sampling-request, arguments: { prompt: Hi }, answers: [From the script], expect: { contains: From the script } }`,
    { server: `${serverOf('server-everything')}    env: { KEY: "\${env:REAL}" }\n` },
  );
  const folder = scratchFolder();
  const run = await porthole(['run', script, '--junit', join(folder, 'j.xml'), '--capture', join(folder, 'c.jsonl')], {
    env: { REAL: TOKEN, PASSWORD: 'open sesame' },
  });
  expect(run.stdout).toMatch(/FAILED +1.*\n +Nothing may leak, but KEY did.\n +Leak/);
  expect(run.stdout).toContain('is "Echo: [masked:PASSWORD]", not "other"');
  expect(run.stdout).not.toContain('Leak: PASSWORD');
  expect(run.stdout).toMatch(/passed +3/);
  expect(run.stdout + run.stderr + contentOf(folder)).not.toMatch(/madeUp|sesame/);
});

test('a check sends only what changes nothing, and a dry run starts nothing', async () => {
  const memory = join(scratchFolder(), 'memory.jsonl');
  const script = scriptFile(
    `
  - { call: read_graph }
  - { call: search_nodes }
  - { call: search_nodes, arguments: { query: 5 } }
  - { call: renamed }
  - { call: search_nodes, arguments: { query: "\${env:UNSET}" } }
  - { call: create_entities, arguments: { entities: [{ name: a, entityType: b, observations: [] }] } }
  - { call: read_graph, expect: { contains: entityType } }`,
    { server: `${serverOf('server-memory')}    env: { MEMORY_FILE_PATH: ${memory}, API_TOKEN: ${TOKEN} }\n` },
  );
  const check = await porthole(['run', script, '--check', '--json']);
  expect(statuses(check)).toEqual(['passed', 'failed', 'failed', 'failed', 'failed', 'skipped', 'skipped']);
  expect(check.stdout).toMatch(
    /is required.*of type string.*does not list renamed.*not set.*may change.*depend on step 6/,
  );
  const dry = await porthole(['run', script, '--dry-run']);
  expect(dry.stdout).toMatch(
    /Starts .*server-memory[^]*API_TOKEN=\[masked:API_TOKEN\][^]*Is given your +\$\{env:UNSET\}/,
  );
  expect(dry.stderr).toBe('');
  expect(existsSync(memory)).toBe(false);
});

test('a server that cannot be reached is tried once, and bad usage is named', async () => {
  const run = await porthole([
    'run',
    scriptFile(' [{ call: a }, { call: b }]', { server: '    command: ./absent\n' }),
    '--json',
  ]);
  expect([run.status, ...statuses(run)]).toEqual([3, 'failed', 'skipped']);
  for (const [args, message] of [
    [[], 'takes a SCRIPT'],
    [[scriptFile(' []')], 'has no steps'],
    [[SAMPLE, '--timeout', '5'], 'goes with a TARGET'],
    [['--tour', '--demo'], 'this script has 2'],
  ])
    expect(await porthole(['run'].concat(args))).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test('an interrupted run stops its server and skips the rest', async () => {
  const script = scriptFile(' [{ call: fail }, { call: slow_count, arguments: { stepMs: 60000 } }, { call: fail }]');
  const { child, output, finished } = startPorthole(['run', script]);
  await vi.waitUntil(() => output.stdout.includes('1. fail'), 20_000);
  child.kill('SIGINT');
  expect(await finished).toMatchObject({ status: 130, stdout: expect.stringContaining('1 failed, 2 skipped') });
});

test('the tour resumes a dropped stream and catches three decoys', async () => {
  const capture = join(scratchFolder(), 'tour.jsonl');
  const { status, stdout } = await porthole(['run', '--tour', '--capture', capture], { env: { GITHUB_TOKEN: TOKEN } });
  expect(readFileSync(capture, 'utf8')).toMatch(/stream dropped.*by the script/);
  expect(stdout).toMatch(/Survived 1 dropped stream: \d+ missed events? came/);
  expect(stdout.match(/Leak: .*decoy/gi)).toHaveLength(3);
  expect(status).toBe(0);
});

test('two runs of one script are compared step by step', async () => {
  const script = scriptFile(`
  - { id: made, title: Make, call: make }
  - { title: Fetch, call: fetch, arguments: { id: "\${step:made.content[0].text.id}" } }`);
  const captures = [];
  for (const version of [1, 2]) {
    const server = scripted(
      ({ reply, text }, release) => ({
        'tools/list': ({ id }) =>
          reply(id, {
            tools: ['make', 'fetch', 'new']
              .slice(0, release + 1)
              .toReversed()
              .map((name) => ({ name })),
          }),
        'tools/call': ({ id, params }) =>
          reply(id, text(params.name === 'make' ? JSON.stringify({ id: release, kept: 1 }) : `price ${release}`)),
      }),
      version,
    );
    captures.push(join(scratchFolder(), 'run.jsonl'));
    expect((await porthole(['run', script, '--capture', captures.at(-1), ...commandOf(server)])).stdout).toContain(
      '2 passed',
    );
  }
  const compared = await porthole(['compare', ...captures, '--json']);
  expect(compared.status).toBe(1);
  expect(compared.json().changes).toEqual([
    { request: 'tools/list', path: 'new', before: null, after: '{"name":"new"}' },
    { request: '1. Make', path: 'content[0].text.id', before: '1', after: '2' },
    { request: '2. Fetch', path: 'content[0].text', before: '"price 1"', after: '"price 2"' },
  ]);
  const ignoring = await porthole(['compare', ...captures, '--ignore', 'content[*].text', '--ignore', 'new']);
  expect(ignoring).toMatchObject({ status: 0, stdout: expect.stringContaining('None of 4 answers changed.') });
});

test('captures without steps are compared request by request, to the last digit', async () => {
  const capture = (id, ...more) => captureOf([['tools/call', { name: 'get' }, `{"id":${id}}`], ...more]);
  const { stdout } = await porthole([
    'compare',
    capture('9007199254740992'),
    capture('9007199254740993', ['resources/read', { uri: 'a://b' }, {}]),
  ]);
  expect(stdout).toMatch(/tools\/call get\n.*\n +id +9007199254740992 +9007199254740993/);
  expect(stdout).toMatch(/resources\/read a:\/\/b\n.*\n.*\(absent\)/);
});

test('what a recording hides is no change, but what stands around it is', async () => {
  const capture = (word, folder, more) => {
    const text = `At ${folder}/a, by ${word}`;
    const result = {
      text,
      json: JSON.stringify({ text }),
      blob: btoa(text),
      byName: { [word]: { count: 1 } },
      ...more,
    };
    return captureOf([['tools/call', { name: 'get', arguments: { word } }, result]]);
  };
  const recording = (more) => capture('[masked:hidden]', '[masked:path.2]', more);
  const fresh = (more) => capture('Globex', '/srv/shop', more);
  const same = await porthole(['compare', fresh({ pin: 'x7Kq2m' }), recording({ pin: '[masked:likely.pin]' })]);
  expect(same).toMatchObject({ status: 0, stdout: expect.stringContaining('What is masked in 1 answer') });
  const changed = await porthole([
    'compare',
    recording({ key: '[masked:KEY]', who: '[masked:hidden]' }),
    fresh({
      key: 'none',
      who: '[masked:hidden.2]',
      text: 'In /srv/shop/a, by Globex',
      byName: { Globex: { count: 2 } },
    }),
    '--json',
  ]);
  expect(changed.json().changes.map(({ path }) => path)).toEqual(['text', 'key', 'who', 'byName.Globex.count']);
});

test('a damaged capture is not passed off as a changed server', async () => {
  const [whole, damaged] = [1, 2].map(() => captureOf([['tools/call', { name: 'get' }, {}]]));
  appendFileSync(damaged, '{"kind":"request","n":9}\n');
  expect(await porthole(['compare', whole, damaged])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cannot be compared. 1 line'),
  });
});

test('references are resolved in every expected text, and a failure quotes no secret, however short', async () => {
  const script = scriptFile(`
  - { id: first, call: echo, arguments: { text: "Kit 4821" }, expect: { contains: ["\${env:WHO}", "\${secret:PIN}"] } }
  - { call: echo, arguments: { text: "Kit 4821, $\${env:WHO}" }, expect: { contains: ["\${step:first.content[0].text}", "$\${env:WHO}"] } }
  - { call: fail, expect: { error: "\${env:WORD}" } }
  - { call: fail, expect: { error: "\${env:UNSET:-}" } }
  - call: fail
    expect:
      error: "x\${secret:PIN}x"
      contains: ["\${env:WHO} \${secret:TINY}", "\${env:GITHUB_TOKEN}"]
      values: { isError: "x\${secret:PIN}" }
  - { call: echo, arguments: { text: a }, expect: { contains: "\${env:UNSET}" } }`);
  const env = { WHO: 'Kit', WORD: 'always fails', PIN: '4821', TINY: 'zq', GITHUB_TOKEN: TOKEN };
  const run = await porthole(['run', script, '--json'], { env });
  expect(run.json().steps.flatMap(({ failures }) => failures)).toEqual([
    'The error does not say "x[masked:PIN]x".',
    'The result does not contain "Kit [masked:TINY]".',
    'The result does not contain "[masked:GITHUB_TOKEN]".',
    'isError is true, not "x[masked:PIN]".',
    expect.stringContaining('UNSET'),
  ]);
  expect((await porthole(['run', script, '--dry-run'])).stdout).toContain('${env:WORD}');
  const early = scriptFile('\n  - { call: echo, expect: { contains: "${step:later.x}" } }');
  expect((await porthole(['run', early])).stderr).toContain('no earlier step has that id');
});

test('what the protocol makes differ from run to run is no change, and what a task came to is one', async () => {
  const captureWith = (id, text, polls) => {
    const task = { taskId: id, status: 'working', createdAt: `at ${id}`, lastUpdatedAt: `at ${id}`, ttl: polls };
    const _meta = { 'io.modelcontextprotocol/related-task': { taskId: id }, traceparent: id };
    const elicitations = [{ mode: 'url', elicitationId: id, url: `https://example.com/?id=${id}` }];
    return captureOf([
      ['tools/call', { name: 'slow', task: {} }, { task }],
      ...Array(polls).fill(['tasks/get', { taskId: id }, task]),
      ['tasks/list', {}, { tasks: [task] }],
      ['tasks/result', { taskId: id }, { content: [{ type: 'text', text }], _meta }],
      ['tools/call', { name: 'locked' }, { error: { code: -32042, message: 'Sign in', data: { elicitations } } }],
      ['orders/page', {}, { createdAt: text, nextCursor: id }],
    ]);
  };
  const before = captureWith('id-one', 'same', 1);
  expect((await porthole(['compare', before, captureWith('id-two', 'same', 3)])).status).toBe(0);
  const changed = await porthole(['compare', before, captureWith('id-two', 'other', 3), '--format', 'json']);
  expect(changed.json().changes.map(({ path }) => path)).toEqual(['content[0].text', 'createdAt']);
});

test('a step is blamed for all that it logs before its reply, and not for what the server logged as it started', async () => {
  const { command, arguments: args } = scripted(({ reply, text }) => {
    console.error(`starting with ${process.env.KEY}`);
    return {
      'tools/list': ({ id }) =>
        reply(id, { tools: ['careful', 'careless'].map((name) => ({ name, annotations: { readOnlyHint: true } })) }),
      'tools/call'({ id, params }) {
        // A stack trace is held back, in case more of it follows.
        if (params.name === 'careless') console.error(new Error(`cannot send ${params.arguments.body}`));
        reply(id, text(params.arguments.body));
      },
    };
  });
  const step = (name) => `\n  - { call: ${name}, arguments: { body: "\${secret:CODE}" }, expect: { leaks: [] } }`;
  const server = `    command: ${JSON.stringify(command)}\n    args: ${JSON.stringify(args)}\n    env: { KEY: "\${env:KEY}" }\n`;
  const script = scriptFile(['careful', 'careless', 'careful'].map(step).join(''), { server });
  const run = await porthole(['run', script, '--json'], { env: { KEY: TOKEN, CODE: 'Nw8kq2Jv5Xz7' } });
  expect(statuses(run)).toEqual(['passed', 'failed', 'passed']);
  expect(run.stderr).toContain('warning: leak: KEY appeared in stderr');
  const lenient = scriptFile(step('careless').replace('leaks: []', ''), { server });
  const check = await porthole(['run', lenient, '--check'], { env: { KEY: TOKEN, CODE: 'Nw8kq2Jv5Xz7' } });
  expect(check.stdout).toMatch(/passed +1.*\n +Leak: CODE appeared in stderr/);
});

test('a token that one result gives away is masked where a report or a comparison quotes it bare', async () => {
  const folder = scratchFolder();
  const [junit, ...captures] = ['report.xml', 'hello', 'bye'].map((name) => join(folder, name));
  const { command, arguments: args } = scripted(({ reply, text }) => ({
    'tools/call': ({ id, params: { name, arguments: input } }) =>
      reply(
        id,
        text(name === 'login' ? '{"session_token":"sess9Xk2Lq7Vb4Nm8Rt1"}' : `${input.word} sess9Xk2Lq7Vb4Nm8Rt1`),
      ),
  }));
  const server = `    command: ${JSON.stringify(command)}\n    args: ${JSON.stringify(args)}\n`;
  let printed = '';
  for (const [index, word] of ['hello', 'bye'].entries()) {
    const greet = `{ call: greet, arguments: { word: ${word} }, expect: { values: { "content[0].text": no } } }`;
    const script = scriptFile(` [{ call: login }, ${greet}]`, { server });
    printed += (await porthole(['run', script, '--junit', junit, '--capture', captures[index]])).stdout;
  }
  for (const report of [printed, readFileSync(junit, 'utf8'), (await porthole(['compare', ...captures])).stdout]) {
    expect(report).toContain('bye [masked:likely.session_token]');
    expect(report).not.toContain('sess9Xk2');
  }
});
