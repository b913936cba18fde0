// A capture that holds more than one server, and each command that reads it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { porthole, startPorthole } from '../support/cli.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { HEAD } from '../support/scripts.js';
import { commandOf, scripted } from '../support/servers.js';

/** Each has a `find` of its own, and a tool that is named after it. */
const store = () =>
  commandOf(
    scripted(({ reply, text }) => {
      const { STORE: name, ABOUT: description = 'Finds it.' } = process.env;
      const tool = (toolName) => ({ name: toolName, description, inputSchema: { type: 'object' } });
      const serverInfo = { name: `${name}-server`, version: '1' };
      return {
        initialize: ({ id }) => reply(id, { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo }),
        'tools/list': ({ id }) => reply(id, { tools: [tool('find'), tool(name)] }),
        'tools/call': ({ id }) => reply(id, text(`from the ${name}`)),
      };
    }),
  );

async function runScript(shopSettings = {}) {
  const [, command, ...args] = store();
  const server = (name, more) => `  ${name}: ${JSON.stringify({ command, args, env: { STORE: name, ...more } })}\n`;
  const steps = ['shop', 'depot', 'shop'].map((name) => `  - { server: ${name}, call: find }\n`).join('');
  const folder = scratchFolder();
  const text = `${HEAD}servers:\n${server('shop', shopSettings)}${server('depot')}steps:\n${steps}`;
  const capture = join(folder, 'run.jsonl');
  await porthole(['run', writeFile(folder, 'two.porthole.yaml', text), '--capture', capture]);
  return capture;
}

async function appendCalls() {
  const capture = join(scratchFolder(), 'calls.jsonl');
  for (const [name, ...words] of [
    ['shop', 'call', 'find'],
    ['depot', 'call', 'find'],
    ['depot', 'list', 'tools'],
    ['shop', 'list', 'tools'],
  ])
    await porthole([...words, '--capture', capture, '--env', `STORE=${name}`, ...store()]);
  return capture;
}

/** The replayed server's name, its tools, and its answers to two calls of `find`. */
async function replayed(capture, server) {
  const { child, finished } = startPorthole(['replay', capture, '--instant', '--server', server]);
  const find = ['tools/call', { name: 'find', arguments: {} }];
  for (const [id, [method, params]] of [['initialize', {}], ['tools/list', {}], find, find].entries())
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
  child.stdin.end();
  const replies = (await finished).stdout.trim().split('\n').map(JSON.parse);
  const [{ serverInfo }, { tools }, ...calls] = replies.toSorted((a, b) => a.id - b.id).map(({ result }) => result);
  return [serverInfo.name, tools.map(({ name }) => name), ...calls.map(({ content }) => content[0].text)];
}

test.each([
  ['a script', runScript, ''],
  ['commands that name one file', appendCalls, '-server'],
])('replay and check take one server of a capture from %s', async (_, record, suffix) => {
  const capture = await record();
  for (const command of ['replay', 'check'])
    for (const flags of [[], ['--server', 'mall']]) {
      const { child, finished } = startPorthole([command, capture, ...flags]);
      child.stdin.end();
      expect(await finished).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(`shop${suffix}, depot${suffix}`),
      });
    }
  const exported = writeFile(scratchFolder(), 'e.jsonl', (await porthole(['log', capture, '--export=capture'])).stdout);
  for (const name of ['shop', 'depot']) {
    const answer = `from the ${name}`;
    expect(await replayed(exported, name + suffix)).toEqual([`${name}-server`, ['find', name], answer, answer]);
    const report = (await porthole(['check', capture, '--json', '--server', name + suffix])).json();
    expect(report).toMatchObject({ server: name + suffix, findings: [] });
    expect(report.tools.map((tool) => tool.name).toSorted()).toEqual(['find', name].toSorted());
  }
});

test("log and compare keep a script's servers apart", async () => {
  const [before, after] = [await runScript(), await runScript({ ABOUT: 'Finds more.' })];
  const { stdout } = await porthole(['log', before, '--filter', 'server:depot tool:find']);
  expect(stdout).toMatch(/^.*tools\/call +\[depot\] find.*from the depot.*\n$/);
  const { methods } = (await porthole(['log', before, '--stats', '--json', '--filter', 'tool:find'])).json();
  expect(methods).toMatchObject([
    { server: 'shop', count: 2 },
    { server: 'depot', count: 1 },
  ]);
  const { changes } = (await porthole(['compare', before, after, '--json'])).json();
  expect(changes.map(({ request, path }) => `${request} ${path}`)).toEqual([
    'shop: tools/list find.description',
    'shop: tools/list shop.description',
  ]);

  const unnamed = readFileSync(before, 'utf8').replace(/,"server":"\w+"/g, '');
  const { stderr } = await porthole([
    'check',
    writeFile(scratchFolder(), 'old.jsonl', unnamed),
    '--server=shop-server',
  ]);
  expect(stderr).toContain('does not say which server each entry is from');
});
