import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { toolCall } from '../../electron/connections/call.ts';
import { importServers, previewImport } from '../../electron/hosts/workspace-configs.ts';
import { ScriptRecords } from '../../electron/scripts/script-records.ts';
import { ScriptService } from '../../electron/scripts/script-service.ts';
import { standingOfStep } from '../../shared/scripts.ts';
import { porthole } from '../support/cli.js';
import { entryOf, writeConfig } from '../support/configs.js';
import { scratchMachine } from '../support/engine.js';
import { contentOf, scratchFolder } from '../support/scratch.js';
import { scriptFile } from '../support/scripts.js';
import { scripted } from '../support/servers.js';
import { openWorkspace } from '../support/workspace.js';

const TOKEN = 'made-up-token-48213';
const ignore = () => {};

/** `repeat` answers with its text, many times over. */
const repeater = () =>
  scripted(({ reply, text }) => ({
    'tools/list': ({ id }) => reply(id, { tools: [{ name: 'repeat', inputSchema: { type: 'object' } }] }),
    'tools/call': ({ id, params: { arguments: given } }) =>
      reply(id, text((given.text ?? process.env.A_TOKEN).repeat(given.times ?? 1))),
  }));

function start(machine = scratchMachine()) {
  const workspace = openWorkspace({ machine });
  const records = new ScriptRecords(workspace.services.dataFolder, ignore, ignore);
  const scripts = new ScriptService(workspace, records, ignore);
  async function failuresOf(id) {
    await scripts.runner.rehearse(id);
    return Object.values(scripts.runner.run.state.outcomes).flatMap(({ failures }) => failures);
  }
  return { workspace, records, scripts, failuresOf };
}

const callOf = (input, title = '') => ({ ...toolCall('repeat', JSON.stringify(input)), title });

test('without a keyring, a script gets an imported secret as its saved server does, or says how to give it', async () => {
  const machine = scratchMachine();
  const entry = entryOf(repeater(), { env: { A_TOKEN: TOKEN } });
  const source = { file: writeConfig(machine.cwd, 'mcp.json', { one: entry }) };
  const first = start(machine);
  const [{ servers }] = await previewImport(first.workspace, source);
  const [serverId] = await importServers(first.workspace, source, [servers[0].key]);
  const scriptId = await first.scripts.editor.saveCall(await first.workspace.server(serverId), callOf({}));
  await first.workspace.close();

  const second = start(machine);
  await second.scripts.editor.saveCall(await second.workspace.server(serverId), {
    ...callOf({ text: TOKEN }),
    scriptId,
  });
  const { path, secrets } = second.records.get(scriptId);
  expect([readFileSync(path, 'utf8').match(/secret:\w+/g), secrets]).toEqual([
    ['secret:A_TOKEN', 'secret:A_TOKEN'],
    [],
  ]);
  expect(await second.failuresOf(scriptId)).toEqual([]);
  await second.workspace.close();
  expect(readFileSync(second.records.get(scriptId).rehearsals[0].path, 'utf8')).toContain(
    'by Porthole, at the end of the run',
  );
  expect(contentOf(second.workspace.services.dataFolder)).not.toContain(TOKEN);

  writeConfig(machine.cwd, 'mcp.json', {});
  const third = start(machine);
  expect((await third.failuresOf(scriptId))[0]).toContain(
    'A_TOKEN is not available here; open one under Servers and type the value in place of the reference, or start',
  );
  const { profile } = await third.workspace.server(serverId);
  const variables = [{ name: 'A_TOKEN', value: TOKEN }];
  await third.workspace.save({ ...profile, environment: { ...profile.environment, variables } });
  expect(await third.failuresOf(scriptId)).toEqual([]);

  expect((await porthole(['run', path])).stdout).toContain('so set the environment variable A_TOKEN');
  expect((await porthole(['run', path], { env: { A_TOKEN: TOKEN } })).status).toBe(0);
});

test('marked calls become a script all together or not at all', async () => {
  const { workspace, records, scripts, failuresOf } = start();
  const server = await workspace.add({ ...repeater(), reload: true });
  await server.connect();
  const { reruns } = server.reloading;
  for (const [input, meta] of [[{ text: 'small' }, '{"tenant":"acme"}'], [{ text: 'large text ', times: 1e6 }]]) {
    const toolArguments = JSON.stringify(input);
    reruns.mark({ name: 'repeat', toolArguments, meta });
    await server.callTool(input.text, 'repeat', toolArguments, false, meta);
  }
  await expect(scripts.editor.saveReruns(server)).rejects.toThrow(
    /No script was made, because of call 2, repeat\. .* larger than a script may be/,
  );
  // Its bytes count, as they do when the file is read.
  await expect(scripts.editor.saveCall(server, callOf({ text: '語'.repeat(1.7e6) }))).rejects.toThrow('larger than');
  expect([records.byId.size, existsSync(records.folder)]).toEqual([0, false]);

  await server.callTool('again', 'repeat', '{"text":"small"}', false, '{"tenant":"acme"}');
  reruns.setMarked(reruns.shown[1].key, false);
  const id = await scripts.editor.saveReruns(server);
  expect(await scripts.show(id)).toMatchObject({ trusted: true, steps: [{ meta: '{"tenant":"acme"}' }] });
  expect(await failuresOf(id)).toEqual([]);
});

test('a recorded answer is judged by the present expectations, or not at all', async () => {
  const { command, arguments: args } = repeater();
  const server = `    command: ${JSON.stringify(command)}\n    args: ${JSON.stringify(args)}\n    env: { A_TOKEN: ${TOKEN} }\n`;
  const folder = scratchFolder();
  const write = (plain, leaky) =>
    scriptFile(` [{ call: repeat, arguments: { text: Salt }, expect: ${plain} }, { call: repeat, expect: ${leaky} }]`, {
      server,
      folder,
    });
  const { scripts, failuresOf } = start();
  const { library, editor, runner } = scripts;
  const id = library.open(write('{ contains: Slat }', '{ leaks: [] }'));
  editor.trust(id, library.load(id).version);
  expect(await failuresOf(id)).toEqual(['The result does not contain "Slat".', 'Nothing may leak, but A_TOKEN did.']);

  const edits = [
    ['{ contains: Salt }', '{}', ['passed', 'passed']],
    ['{ contains: Pepper }', '{ leaks: A_TOKEN }', ['failed', 'passed']],
    ['{ contains: "${secret:WORD}" }', '{ contains: A_TOKEN }', ['not checked', 'not checked']],
    ['{ error: true }', '{ values: { "content[0].text": other } }', ['failed', 'not checked']],
    ['{ values: { "content[0].text": Salt } }', '{ leaks: [], contains: made-up }', ['passed', 'failed']],
  ];
  const onScreen = () => Object.values(runner.run.state.outcomes).map((outcome) => standingOfStep(outcome).status);
  for (const [plain, leaky] of edits) {
    write(plain, leaky);
    const { steps } = await scripts.show(id);
    expect(onScreen()).toEqual(steps.map(({ standing }) => standing.status));
  }
  for (const [plain, leaky, statuses] of edits) {
    write(plain, leaky);
    await runner.present(id, false);
    const { steps } = runner.run.state;
    for (const { key } of steps) await runner.runStep(id, key, 'recorded at once');
    expect(onScreen()).toEqual(statuses);
    expect(steps.map(({ rehearsed }) => rehearsed)).toEqual(statuses.map((status) => status !== 'failed'));
    expect(steps.map(({ standing }) => standing)).toMatchObject(
      statuses.map((status, index) => ({ status, hasLeaks: index === 1 })),
    );
  }
});
