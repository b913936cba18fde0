import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { joinCommandLine } from '../../shared/command-line.ts';
import { porthole, startPorthole } from '../support/cli.js';
import { ERAS, featurefulAt, startFeatureful } from '../support/features.js';
import { cliScript, scratchEnvironment } from '../support/paths.js';
import { scratchFolder } from '../support/scratch.js';
import { commandOf, scripted } from '../support/servers.js';

const answersIn = ({ stdout }) => JSON.parse(stdout.slice(stdout.indexOf('{')));
const soon = (read) => expect.poll(read, { timeout: 30_000 });

describe.each(ERAS)('in %s', (revision) => {
  const run = (...args) => porthole([...args, ...featurefulAt(revision)]);

  test('questions are answered in order, and a form gets its defaults', async () => {
    const answers = ['{"name":"Kit"}', 'decline', 'A bowline.'].flatMap((answer) => ['--answer', answer]);
    const outcome = await run(
      'call',
      'ask',
      '--arg',
      'steps=form page sample roots',
      '--root',
      'file:///sea',
      ...answers,
    );
    expect(answersIn(outcome)).toMatchObject({
      form: { action: 'accept', content: { name: 'Kit', seats: 2 } },
      page: { action: 'decline' },
      sample: { content: { text: 'A bowline.' } },
      roots: { roots: [{ uri: 'file:///sea', name: 'sea' }] },
    });
    expect(outcome.stderr).toMatch(/Who is travelling.*Visit https:\/\/pay.*system: Be brief.\nuser: Name a knot/s);
  });

  test('a question without an answer ends the command', async () => {
    const { status, stdout, stderr } = await run('call', 'ask', '--arg', 'steps=form');
    expect([status, stdout]).toEqual([1, '']);
    expect(stderr).toContain('Give one with --answer');
  });

  test('prompts, completions and logs', async () => {
    const [prompt, cities, log] = await Promise.all([
      run('prompt', 'trip', '--arg', 'country=Peru', '--arg', 'city=007'),
      run('complete', 'trip', 'city', '--arg', 'country=France', '--arg', 'city=L'),
      run('call', 'log', '--log-level', 'warning'),
    ]);
    expect([prompt.stdout, cities.stdout, log.stderr]).toEqual([
      'user: Plan a trip to 007, Peru.\n',
      'Lille\nLyon\n',
      '[log error] a line at error\n',
    ]);
  });
});

describe('over HTTP in 2026-07-28', () => {
  test('resources, skills, cache hints, mirrored headers and what each side declares', async () => {
    const [url, home] = [await startFeatureful(), scratchFolder()];
    const run = (...args) => porthole([...args, '--url', url], { home });
    const [port, counter, saved, skill, routed, info] = await Promise.all([
      run('read', 'ship://ports/{city}', '--arg', 'city=Le Havre'),
      run('read', 'ship://counter'),
      run('read', 'ship://flag', '--save', 'flag.png'),
      run('skill', 'skill://knots/SKILL.md', 'hitches.md'),
      run('call', 'route', '--arg', 'region=north'),
      run('info', '--json', '--capabilities', 'sampling'),
    ]);
    expect(port.stdout).toBe('Welcome to ship://ports/Le%20Havre\n');
    expect([counter.stdout, counter.stderr]).toEqual(['Count 0\n', '[cache] cacheable for 5 min, private\n']);
    expect([saved.status, readFileSync(join(home, 'flag.png'), 'latin1').slice(0, 4)]).toEqual([0, '\x89PNG']);
    expect([skill.stdout, routed.stdout]).toEqual(['A clove hitch slips.\n', 'Routed to north\n']);
    expect(info.json()).toMatchObject({ instructions: 'Mind the tide.', capabilities: { completions: {} } });
    expect(info.json().clientCapabilities).toEqual({ sampling: { tools: {} } });
    expect((await run('read', 'ship://counter', '--save', 'flag.png')).stderr).toContain('already exists');
  });

  test('watch prints updates and changes', async () => {
    const url = await startFeatureful();
    const watching = startPorthole(['watch', 'ship://counter', '--count', '4', '--url', url]);
    await soon(() => watching.output.stderr).toContain('Watching');
    for (const tool of ['bump', 'grow']) await porthole(['call', tool, '--url', url]);
    const { status, stdout } = await watching.finished;
    expect([status, ...stdout.trim().split('\n').toSorted()]).toEqual([
      0,
      'prompts: added seedling',
      'tools: added sprout',
      'tools: changed grow (description)',
      'updated ship://counter',
    ]);
  });

  test('a task outlives the command that detached from it, and not one that was interrupted', async () => {
    const url = await startFeatureful();
    const run = (...args) => porthole([...args, '--url', url]);
    const id = (await run('call', 'voyage', '--arg', 'how=ask', '--detach')).stdout.trim();
    expect((await run('task', 'result', id, '--answer', '{"name":"Kit"}')).stdout).toBe('Arrived Kit\n');

    const lingering = startPorthole(['call', 'voyage', '--arg', 'how=linger', '--url', url]);
    await soon(() => lingering.output.stderr).toContain('under way');
    lingering.child.kill('SIGINT');
    const { status, stderr } = await lingering.finished;
    const state = await run('task', 'get', /\[task] (\S+)/.exec(stderr)[1], '--json');
    expect([status, state.json().status]).toEqual([130, 'cancelled']);
  });
});

test.each([
  [['read', 'x://{a}'], 'The template needs --arg a=VALUE.'],
  [['read', 'x://a', '--arg', 'b=1'], 'The URI has no {b}'],
  [['task', 'stop', '1'], 'task takes one of'],
  [['watch', '--count', 'all'], '--count takes a number'],
])('%j is bad usage', async (args, message) => {
  const { status, stderr } = await porthole([...args, '--demo']);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('a resource that holds a secret is saved only on purpose', async () => {
  const home = scratchFolder();
  const server = scripted(({ reply }) => ({
    'resources/read': ({ id }) => reply(id, { contents: [{ uri: 'x://a', text: `key ${process.env.API_TOKEN}` }] }),
  }));
  const save = (...flags) =>
    porthole(['read', 'x://a', '--save', 'a', '--env', 'API_TOKEN=made-up-token-1', ...flags, ...commandOf(server)], {
      home,
    });
  expect([(await save()).stderr, existsSync(join(home, 'a'))]).toEqual([expect.stringContaining('--reveal'), false]);
  await save('--reveal');
  expect(readFileSync(join(home, 'a'), 'utf8')).toBe('key made-up-token-1');
});

/** Types each answer once its prompt shows. script(1) gives the command a terminal. */
async function atTerminal(args, dialogue) {
  const child = spawn('script', ['-qec', joinCommandLine([process.execPath, cliScript, ...args]), '/dev/null'], {
    env: scratchEnvironment(scratchFolder()),
  });
  let stdout = '';
  child.stdout.on('data', (text) => (stdout += text));
  const closed = once(child, 'close');
  for (const [prompt, typed] of dialogue) {
    await soon(() => stdout).toContain(prompt);
    child.stdin.write(`${typed}\n`);
  }
  const [status] = await closed;
  return { stdout, status };
}

test('at a terminal, a form is asked field by field', async () => {
  const outcome = await atTerminal(
    ['call', 'ask', '--arg', 'steps=form sample', ...featurefulAt(ERAS[0])],
    [
      ['Answer it?', 'y'],
      ['name (string, required)', 'Kit'],
      ['seats (integer) [2]', 'many'],
      ['seats must be a number', ''],
      ["The model's reply", 'A bowline.'],
    ],
  );
  expect(answersIn(outcome)).toMatchObject({
    form: { content: { name: 'Kit', seats: 2 } },
    sample: { content: { text: 'A bowline.' } },
  });
});

test('at a terminal, a password is not echoed, and Ctrl+C interrupts', async () => {
  const server = scripted(({ reply, text, write }) => {
    let call;
    const requestedSchema = { type: 'object', properties: { user: { type: 'string' }, api_key: { type: 'string' } } };
    const question = {
      jsonrpc: '2.0',
      id: 'q',
      method: 'elicitation/create',
      params: { message: 'Who?', requestedSchema },
    };
    return {
      'tools/call': ({ id }) => (call = id) + write(`${JSON.stringify(question)}\n`),
      undefined: ({ result }) => reply(call, text(`${result?.content.api_key.length} characters`)),
    };
  });
  const args = ['call', 'act', ...commandOf(server)];
  const { stdout } = await atTerminal(args, [
    ['Answer it?', 'y'],
    ['user', 'skipper'],
    ['api_key', 'made-up-6120'],
  ]);
  expect(stdout).toMatch(/skipper[^]*12 characters/);
  expect(stdout).not.toContain('6120');
  expect((await atTerminal(args, [['Answer it?', '\u0003']])).status).toBe(130);
});

test("a tool's file is saved, and its password fields are masked whatever their names", async () => {
  const home = scratchFolder();
  const server = scripted(({ reply, text }) => {
    const inputSchema = { properties: { word: { type: 'string', format: 'password' } } };
    const image = { type: 'image', mimeType: 'image/png', data: 'YWJj' };
    return {
      'tools/list': ({ id }) => reply(id, { tools: [{ name: 'act', inputSchema }] }),
      'tools/call': ({ id, params }) =>
        reply(id, { content: [...text('Here.').content, image, ...(params.arguments.word ? [] : [image])] }),
    };
  });
  const call = (...flags) => porthole(['call', 'act', ...flags, ...commandOf(server)], { home });
  await call('--args', '{"word":"open sesame"}', '--save', 'a.png', '--capture', 'c.jsonl');
  expect(readFileSync(join(home, 'a.png'), 'utf8')).toBe('abc');
  expect(readFileSync(join(home, 'c.jsonl'), 'utf8')).toContain('{"word":"[masked:word]"}');
  const two = await call('--save', 'b.png');
  expect([two.status, two.json().content.length, existsSync(join(home, 'b.png'))]).toEqual([1, 3, false]);
});
