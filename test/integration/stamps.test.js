import { expect, test } from 'vitest';
import { configurationDigests } from '../../electron/connections/configuration-digest.ts';
import { whyOld } from '../../shared/stamp.ts';
import { planOf } from '../support/engine.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { scripted } from '../support/servers.js';
import { openWorkspace } from '../support/workspace.js';

test('the lasting digest follows the settings and their files, but no secret, name or id', () => {
  const folder = scratchFolder();
  const digestsOf = (text, more) => {
    const environment = { files: [writeFile(folder, '.env', text)] };
    const plan = planOf({ transport: 'stdio', command: 'node', environment, ...more });
    return configurationDigests(plan.profile, plan);
  };
  const file = 'MODE=a\nDB_PASSWORD=made-up-1';
  const first = { ...digestsOf(file), at: 0 };
  expect(whyOld(first, digestsOf(file, { name: 'Renamed' }))).toBeUndefined();
  expect(whyOld(first, digestsOf(file, { arguments: ['x'] }))).toMatch(/settings/);
  expect(whyOld(first, digestsOf(file.replace('=a', '=b')))).toMatch(/settings/);
  const rotated = digestsOf(file.replace('up-1', 'up-2'));
  expect(rotated.configuration).toBe(first.configuration);
  expect(whyOld(first, rotated)).toMatch(/secret/);
  expect(whyOld({ ...first, secrets: 'another run:0' }, rotated)).toBeUndefined();
});

test('a result is old once its process or its settings have changed, and stays so among the earlier runs', async () => {
  const workspace = openWorkspace();
  const server = await workspace.add(scripted());
  await server.connect();
  await expect.poll(() => server.state.toolCount).toBe(1);
  const why = ({ stamp }) => whyOld(stamp, server.state.now);
  const first = await server.callTool('first', 'act', '{}');
  expect(why(first)).toBeUndefined();
  const { profile } = server;
  await workspace.save({ ...profile, requestTimeout: 1234 });
  expect(why(await server.callTool('second', 'act', '{}'))).toMatch(/settings/);
  await workspace.save(profile);
  expect(why(first)).toBeUndefined();
  await server.connect();
  expect(why(await server.pastOutcome('first'))).toMatch(/restarted/);
  await server.connection.disconnect();
  expect(why(first)).toMatch(/has ended/);
});
