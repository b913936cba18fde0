import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Auditor } from '../../electron/audit/auditor.ts';
import { Capture } from '../../electron/capture/capture.ts';
import { readRow } from '../../shared/capture/rows.ts';
import { serverScript } from '../support/paths.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { nodeServer, reporter } from '../support/servers.js';
import { openWorkspace } from '../support/workspace.js';

async function saved(profile) {
  const workspace = openWorkspace();
  const [auditor, server] = [new Auditor(workspace), await workspace.add(profile)];
  const audit = () => auditor.run(server, auditor.describe(server).options, { least: false, linger: 0 });
  return { auditor, server, audit };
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
