import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Workspace } from '../../electron/connections/workspace.ts';
import { scratchHost } from './engine.js';
import { root } from './paths.js';

export function openWorkspace() {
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
