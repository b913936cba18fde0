import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Workspace } from '../../electron/connections/workspace.ts';
import { scratchHost } from '../support/engine.js';
import { root } from '../support/paths.js';
import { reporter } from '../support/servers.js';

function openWorkspace() {
  const host = scratchHost();
  const workspace = new Workspace({
    dataFolder: join(host.cwd, 'data'),
    programFolder: join(root, 'dist'),
    parent: Promise.resolve({ ...host, source: 'a test' }),
    cipher: { protects: async () => false },
    onState() {},
    onTraffic() {},
    onTopic() {},
  });
  onTestFinished(() => workspace.close());
  return workspace;
}

test('the same command is one server with the same secret, and another with a different one', async () => {
  const workspace = openWorkspace();
  const add = async (value) =>
    (await workspace.add({ ...reporter(), environment: { variables: [{ name: 'API_TOKEN', value }] } })).profile.id;
  const [first, again, other] = [await add('made-up-one'), await add('made-up-one'), await add('made-up-two')];
  expect([again === first, other === first]).toEqual([true, false]);
  expect([first, other].map((id) => workspace.services.secrets.get(id, 'API_TOKEN'))).toEqual([
    'made-up-one',
    'made-up-two',
  ]);
});
