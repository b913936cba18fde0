import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Auditor } from '../../electron/audit/auditor.ts';
import { standingOf } from '../../shared/audit-summary.ts';
import { standalone } from '../support/audit.js';
import { porthole } from '../support/cli.js';
import { entryOf, writeConfig } from '../support/configs.js';
import { serverScript } from '../support/paths.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { nodeServer } from '../support/servers.js';
import { openWorkspace } from '../support/workspace.js';

const env = { GITHUB_TOKEN: `ghp_${'Mu7'.repeat(12)}` };
const weather = (...faults) => nodeServer(serverScript('weather.js'), ...faults);

test('every configured server gets a row, whatever happens to the others, and a baseline applies to each', async () => {
  const home = scratchFolder();
  const config = writeConfig(home, '.cursor/mcp.json', {
    careless: entryOf(weather('careless')),
    broken: entryOf(nodeServer('-e', 'process.exit(7)')),
    missing: { command: 'no-such-program' },
    asking: entryOf(weather(), { env: { WEATHER_KEY: '<YOUR_API_KEY>' } }),
    remote: { url: 'http://127.0.0.1:9/mcp' },
    off: entryOf(weather('careless'), { disabled: true }),
    plain: entryOf(weather()),
  });
  const first = await porthole(['audit', '--run', '--linger', '0', '--machine', '--json'], { home, env });
  const { verdict, servers, findings } = first.json();
  expect([first.status, verdict]).toEqual([1, 'findings']);
  const outcome = ({ report, notRun }) => notRun?.label ?? report.problem?.code ?? report.verdict;
  expect(Object.fromEntries(servers.map((row) => [row.name, outcome(row)]))).toEqual({
    careless: 'findings',
    broken: 'exited',
    missing: 'spawn',
    asking: 'needs input',
    remote: 'remote',
    off: 'switched off',
    plain: 'clean',
  });
  expect(findings).toContainEqual(
    expect.objectContaining({ server: 'careless', rule: 'sent', variable: 'GITHUB_TOKEN' }),
  );
  expect(first.stdout + first.stderr).not.toContain(env.GITHUB_TOKEN);

  const baseline = writeFile(home, 'all.json', first.stdout);
  const again = await porthole(['audit', '--run', '--linger', '0', '--config', config, '--baseline', baseline], {
    home,
    env,
  });
  expect(again.stdout).toMatch(/careless \(Cursor\) +partial +3 of 3 +Nothing new since the baseline/);
  expect(again.stdout).toContain(
    '7 servers: 1 partial, 2 did not start, 1 needing input, 1 remote, 1 switched off, 1 clean.',
  );
  expect(again.status).toBe(3);
});

test('a server that starts but cannot list its tools fails with the status of a protocol error', async () => {
  const [, command, ...args] = standalone(({ refuse }) => ({ 'tools/list': ({ id }) => refuse(id, -32603) }));
  const config = writeConfig(scratchFolder(), 'mcp.json', { mute: { command, args } });
  const { status, stdout } = await porthole(['audit', '--run', '--config', config]);
  expect([status, stdout]).toEqual([1, expect.stringContaining('1 server: 1 failed.')]);
});

test.each([
  [['--format', 'sarif'], 0, /"porthole": "audit"[^]*"verdict": "partial"/],
  [['--format', 'html'], 0, /1 server: 1 remote\./],
  [['--jobs', '0'], 2, /--jobs takes a whole number/],
  [['--allow-host', 'a.example'], 2, /--allow-host does not apply to an audit of many servers/],
])('audit --run %s', async (flags, status, text) => {
  const config = writeConfig(scratchFolder(), 'mcp.json', { remote: { url: 'http://127.0.0.1:9/mcp' } });
  const outcome = await porthole(['audit', '--run', '--config', config, ...flags]);
  expect(outcome.stdout + outcome.stderr).toMatch(text);
  expect(outcome.status).toBe(status);
});

test('a decision outlasts an audit that finds the same, kept calls hold no password, and the stored audit goes with its server', async () => {
  const workspace = openWorkspace();
  const auditor = new Auditor(workspace);
  const server = await workspace.add(weather());
  const audit = () => auditor.run(server, auditor.describe(server).options, { least: false, linger: 0 });
  await audit();
  auditor.decide(server, { decision: 'approved', remark: 'Fine.' });
  await audit();
  expect(auditor.describe(server).report.decisions.review).toMatchObject({ decision: 'approved', remark: 'Fine.' });

  const calls = ['set_units', 'unlisted'].map((name) => ({ name, toolArguments: '{"pin":"made-up-5521"}' }));
  auditor.remember(server, { ...auditor.describe(server).options, calls });
  expect(auditor.describe(server).options.calls).toEqual([
    { name: 'set_units', toolArguments: expect.stringMatching(/^{"pin":"\[masked:pin/) },
  ]);

  const file = join(workspace.services.dataFolder, 'audits', `${server.profile.id}.json`);
  expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({ format: 1, last: { report: { verdict: 'clean' } } });
  await workspace.remove(server.profile.id);
  await workspace.removals.deleteForGood(workspace.removals.list()[0].id);
  expect(existsSync(file)).toBe(false);
});

test('a damaged stored audit is reported, and counts as none', async () => {
  const workspace = openWorkspace();
  const server = await workspace.add(weather());
  writeFile(workspace.services.dataFolder, `audits/${server.profile.id}.json`, '{"format":1,"last":{"report":{}}}');
  expect(new Auditor(workspace).describe(server).report).toBeUndefined();
  expect(workspace.state.notices).toEqual([expect.stringContaining('is not an audit report')]);
});

test.each([
  [{ verdict: 'clean' }, false, 'ok clean'],
  [{ verdict: 'clean', decision: 'approved' }, true, 'old out of date'],
  [{ verdict: 'clean', decision: 'rejected' }, false, 'error rejected'],
  [{ verdict: 'clean', decision: 'lapsed' }, false, 'question decide again'],
  [{ verdict: 'partial', decision: 'approved' }, false, 'partial approved'],
  [{ verdict: 'partial', problem: 'It exited.' }, false, 'error did not start'],
  [{ verdict: 'findings', failing: 2, decision: 'approved' }, false, 'warning approved'],
  [{ verdict: 'findings', failing: 1, questions: 1 }, false, 'question 1 question'],
])('only what is clean and current looks like a pass: %o', (summary, outOfDate, expected) => {
  const { sign, label } = standingOf({ failing: 0, questions: 0, ...summary }, { outOfDate });
  expect(`${sign} ${label}`).toBe(expected);
});
