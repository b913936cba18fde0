import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Workspace } from '../../electron/workspace/workspace.ts';
import { scratchHost } from './engine.js';
import { root } from './paths.js';

export function openWorkspace({ stored, cipher = { protects: async () => false } } = {}) {
  const host = scratchHost();
  const dataFolder = join(host.cwd, 'data');
  if (stored) cpSync(stored, dataFolder, { recursive: true });
  const workspace = new Workspace({
    dataFolder,
    programFolder: join(root, 'dist'),
    parent: Promise.resolve({ ...host, source: 'a test' }),
    cipher,
    onState() {},
    onTraffic() {},
    onTopic() {},
  });
  onTestFinished(() => workspace.close());
  return workspace;
}
