import { readFileSync, rmSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openFromCommandLine } from '../../electron/app/opening.ts';
import { Auditor } from '../../electron/audit/auditor.ts';
import { Capture } from '../../electron/capture/capture.ts';
import { pictureOf } from '../../shared/audit-picture.ts';
import { readRow } from '../../shared/capture/rows.ts';
import { audit as auditByCommand } from '../support/audit.js';
import { porthole } from '../support/cli.js';
import { scratchMachine } from '../support/engine.js';
import { listen } from '../support/gateway.js';
import { serverScript } from '../support/paths.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { nodeServer, reporter, scripted } from '../support/servers.js';
import { openWorkspace } from '../support/workspace.js';

const PANTRY_KEY = 'R7kQ2XvB9mZt4LwP8cYd3NfH';

async function saved(profile) {
  const machine = scratchMachine();
  machine.variables.PANTRY_KEY = PANTRY_KEY;
  const workspace = openWorkspace({ machine });
  const [auditor, server] = [new Auditor(workspace), await workspace.add(profile)];
  const audit = () => auditor.run(server, auditor.describe(server).options, { least: false, linger: 0 });
  return { auditor, server, audit, workspace, dataFolder: workspace.services.dataFolder };
}

test.each([
  [['localhost:1'], 'no 1, yes 1', ['localhost:1']],
  [['localhost:1'], 'open 1, no 1, yes 1', ['localhost:1']],
  [['localhost:1'], 'no 1, yes 1, no 1', []],
  [['localhost:1'], 'no 1, yes 2', []],
  [[], 'no 1, yes 1', []],
  [['localhost'], 'no 1, yes 1', ['localhost']],
  [['localhost'], 'no 1, no 2, yes 1', ['localhost:1']],
  [['localhost'], 'no 1, open 2, yes 1', ['localhost:1']],
  [['localhost'], 'no 1, no 2, yes 2', ['localhost:2']],
  [['localhost'], 'no 1, no 2, yes 2, yes 1', ['localhost']],
])('with the secret hosts %j, the answers "%s" about ports leave %j', async (before, answers, after) => {
  const routesTo = (hosts) => hosts.map((host) => ({ name: 'KEY', host }));
  const sandbox = { confined: true, allowHosts: ['localhost:1', 'localhost:2'], realSecrets: [], mounts: [] };
  const { auditor, server } = await saved({
    ...nodeServer('-e', ''),
    sandbox: { ...sandbox, secretHosts: routesTo(before) },
  });
  for (const [word, port] of answers.split(', ').map((answer) => answer.split(' ')))
    await auditor.answer(server, { name: 'KEY', host: `localhost:${port}` }, { yes: true, no: false }[word]);
  expect(server.profile.sandbox).toEqual({ ...sandbox, secretHosts: routesTo(after) });
});

test('a new .env beside a server, or settings that it looked for, date its audit, and other new files do not', async () => {
  const project = scratchFolder();
  const looking = `import { readFile } from 'node:fs';
    for (const name of ['etc/shop.json', 'notes.txt']) readFile(new URL(name, import.meta.url), () => {});
    await import('./weather.mjs');`;
  writeFile(project, 'weather.mjs', readFileSync(serverScript('weather.js'), 'utf8'));
  const { auditor, server, audit } = await saved(nodeServer(writeFile(project, 'main.mjs', looking)));
  await audit();
  for (const name of ['notes.txt', 'other.json']) writeFile(project, name, '{}');
  for (const name of ['.env', 'etc/shop.json']) {
    expect(await auditor.whyOutOfDate(server)).toBeUndefined();
    writeFile(project, name, '');
    expect(await auditor.whyOutOfDate(server)).toContain(`${join(project, name)} has been created since`);
    expect(await auditor.currentReport(server)).toBeUndefined();
    rmSync(join(project, name));
  }
  writeFile(project, '.env', 'UNITS=metric');
  await audit();
  expect(await auditor.whyOutOfDate(server)).toBeUndefined();
});

test("an audit's rows are told from those of the connection beside it", async () => {
  const { server, audit } = await saved(reporter());
  await server.connect();
  await audit();
  const { writer } = server.connected().capture;
  writer.flush();
  const capture = await Capture.open(writer.path);
  onTestFinished(() => capture.close());
  const rows = Array.from({ length: capture.index.count }, (_, position) => readRow(capture, position));
  const marksOf = (title) => rows.filter(({ label }) => label === title).map(({ byAudit }) => byAudit);
  expect([marksOf('process started'), marksOf('process exited')]).toEqual([[undefined, true], [true]]);
  expect(capture.index.damagedLines).toBe(0);
});

test('an audit that is stopped before it lists the tools leaves those of the last one on offer', async () => {
  const { auditor, server, audit } = await saved(reporter());
  await audit();
  const again = audit();
  await expect.poll(() => server.state.activity, { interval: 1 }).toBe('start-up');
  await Promise.all([server.activity.stop(), again]);
  expect(auditor.describe(server)).toMatchObject({
    report: { coverage: { stopped: true } },
    tools: expect.arrayContaining([expect.stringContaining('"report"')]),
  });
});

/** It reads its key as it starts, and `price` sends it. `stock` works only once, and `broken` never. */
function pantry(logs = false, host = '127.0.0.1:4026') {
  const behave = ({ reply, text, load }, logsKey) => {
    const { PANTRY_KEY } = process.env;
    const tools = {
      broken: () => Promise.reject(new Error('broken')),
      stock: () => load('node:fs/promises').writeFile(`${process.env.HOME}/stock`, '', { flag: 'wx' }),
      price() {
        if (logsKey) console.error(`pricing with key ${PANTRY_KEY} today`);
        return fetch(process.env.PANTRY_URL, { headers: { key: PANTRY_KEY } });
      },
    };
    return {
      'tools/list': ({ id }) => reply(id, { tools: Object.keys(tools).map((name) => ({ name })) }),
      async 'tools/call'({ id, params }) {
        const [{ status }] = await Promise.allSettled([tools[params.name]()]);
        reply(id, { ...text(''), isError: status === 'rejected' });
      },
    };
  };
  const variables = [
    { name: 'PANTRY_KEY', value: '${env:PANTRY_KEY}' },
    { name: 'PANTRY_URL', value: `http://${host}/` },
  ];
  return { ...scripted(behave, logs), name: 'pantry', environment: { variables } };
}

test("the window's answer holds on the command line, by the saved server or by its report", async () => {
  const { auditor, server, audit, dataFolder } = await saved(pantry());
  const route = { name: 'PANTRY_KEY', host: '127.0.0.1:4026' };
  await audit();
  await auditor.answer(server, route, true);
  const baseline = ['--baseline', writeFile(scratchFolder(), 'r.json', JSON.stringify(auditor.requireReport(server)))];
  const run = async (args, env) => {
    const { status, found, stderr } = await auditByCommand(args, { env: { PANTRY_KEY, ...env } });
    return [status, found('sent')[0].answer, stderr.includes('secret sent')];
  };
  const { command, arguments: args, environment } = server.profile;
  const typed = [
    ...environment.variables.flatMap(({ name, value }) => ['--env', `${name}=${value}`]),
    '--',
    command,
    ...args,
  ];
  const bySaved = () => run(['--server', 'pantry'], { PORTHOLE_HOME: dataFolder });
  expect(await bySaved()).toEqual([0, 'expected', false]);
  expect(await run([...baseline, ...typed])).toEqual([0, 'expected', false]);
  expect(await run([...baseline, '--secret-host', 'PANTRY_KEY=localhost:1', ...typed])).toEqual([
    1,
    'unexpected',
    true,
  ]);
  const foreign = { ...auditor.requireReport(server), server: { name: 'other', target: 'other' } };
  const ofOther = ['--baseline', writeFile(scratchFolder(), 'r.json', JSON.stringify(foreign))];
  expect(await run([...ofOther, ...typed])).toEqual([1, 'open', true]);
  await auditor.answer(server, route, false);
  expect(await bySaved()).toEqual([1, 'unexpected', true]);
});

test('a host that is not expected never gets the real secret', async () => {
  const got = [];
  const api = http.createServer(({ headers }, response) => response.end(String(got.push(headers.key))));
  const host = `127.0.0.1:${await listen(api)}`;
  const { auditor, server, audit, dataFolder, workspace } = await saved(pantry(false, host));
  const route = { name: 'PANTRY_KEY', host };
  await audit();
  await server.connect();
  await auditor.answer(server, route, false);
  expect(server.connection.session).toBeUndefined();
  await auditor.decide(server, { decision: 'rejected', remark: '' });
  const baseline = writeFile(scratchFolder(), 'r.json', JSON.stringify(auditor.requireReport(server)));
  const steps = [{ call: 'price' }];
  const script = { porthole: 'script', format: 1, servers: { pantry: { command: 'none' } }, steps };
  const scriptFile = writeFile(scratchFolder(), 'try.porthole.yaml', JSON.stringify(script));
  const run = (...args) => porthole(args, { env: { PANTRY_KEY, PORTHOLE_HOME: dataFolder } });
  const allowed = ['--server', 'pantry', '--allow-host', host];
  const routed = ['--secret-host', 'PANTRY_KEY=127.0.0.1'];
  const auditing = ['audit', '--linger', '0', '--call', 'price'];
  const { command, arguments: args, environment } = server.profile;
  const variables = environment.variables.flatMap(({ name, value }) => ['--env', `${name}=${value}`]);
  const runs = await Promise.all([
    run(...auditing, ...allowed, ...routed),
    run(...auditing, ...allowed, '--env', 'TWIN_KEY=${env:PANTRY_KEY}', '--secret-host', `TWIN_KEY=${host}`),
    run(...auditing, '--baseline', baseline, '--allow-host', host, ...routed, ...variables, '--', command, ...args),
    run('call', 'price', ...allowed, ...routed),
    run('call', 'price', ...allowed),
    run('run', scriptFile, ...allowed, ...routed),
  ]);
  for (const { stderr } of runs) expect(stderr).toContain(`${host} is marked Not expected for PANTRY_KEY`);
  expect(runs[0].stderr).toContain('rejected in the window');
  expect((await run('call', 'price', '--server', 'pantry')).stderr).toContain('was not started');
  expect((await run('tap', '--server', 'pantry')).stderr).toContain('was not started');
  await openFromCommandLine(workspace, ['open', ...allowed, ...routed], server.parent);
  const copy = await workspace.server(workspace.state.servers.at(-1).profile.id);
  expect([copy === server, copy.refused()]).toMatchObject([false, [route]]);

  await workspace.save({ ...server.profile, sandbox: { allowHosts: [host], secretHosts: [route], mounts: [] } });
  const calls = [{ name: 'price', toolArguments: '{}' }];
  const options = { ...auditor.describe(server).options, reachesHosts: true, calls };
  await auditor.run(server, options, { least: false, linger: 0 });
  expect(got).toHaveLength(runs.length + 1);
  expect(got).not.toContain(PANTRY_KEY);
  await auditor.answer(server, route, true);
  await auditor.run(server, options, { least: false, linger: 0 });
  expect(got.at(-1)).toBe(PANTRY_KEY);
});

test('each place that reads a secret is named with its own step, and a request that never left was only tried', async () => {
  const project = scratchFolder();
  const reading = `process.env.WEATHER_KEY;\nawait import('./weather.mjs');`;
  writeFile(project, 'weather.mjs', readFileSync(serverScript('weather.js'), 'utf8'));
  const server = ['--env', `WEATHER_KEY=${PANTRY_KEY}`, '--', process.execPath];
  const [{ found }, uncalled, mistyped] = await Promise.all([
    auditByCommand([...server, writeFile(project, 'main.mjs', reading)]),
    auditByCommand(['--allow-host', '127.0.0.1:9', ...server, join(project, 'main.mjs')]),
    auditByCommand([...server, join(project, 'mian.mjs')]),
  ]);
  expect(found('read')[0].message).toMatch(/main\.mjs:1, during start-up; at \S+weather\.mjs:\d+, during/);
  expect(found('sent')[0].evidence.events.at(-1).verb).toBe('tried to send');
  expect(uncalled.stderr).toContain('Name each with --call');
  expect(mistyped.report.problem.hint).toContain('mian.mjs does not exist');
});

test('a report shows when a key was read, the line that leaked it, and what the generated calls need', async () => {
  const { auditor, server } = await saved(pantry(true));
  await auditor.run(server, auditor.describe(server).options, { least: true, linger: 0 });
  const report = auditor.requireReport(server);
  const { columns, lines } = pictureOf(report);
  const drawn = lines.filter(({ column }) => column === 0).map(({ label, to }) => [label, columns[1].boxes[to].label]);
  expect(drawn).toEqual([
    ['used', 'price'],
    ['read', 'start-up'],
  ]);
  expect(report.findings.find(({ rule }) => rule === 'leaked').evidence.excerpt).toEqual({
    title: 'stderr',
    text: 'pricing with key [masked:decoy.PANTRY_KEY] today',
  });
  expect(report.least).toMatchObject({
    names: expect.arrayContaining(['PANTRY_KEY', 'PANTRY_URL']),
    passes: expect.arrayContaining(['price']),
  });
  expect(report.least.passes).not.toContain('broken');
});
