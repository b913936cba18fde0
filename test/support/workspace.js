import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Workspace } from '../../electron/workspace/workspace.ts';
import { scratchMachine } from './engine.js';
import { root } from './paths.js';

export function openWorkspace({ stored, machine = scratchMachine(), cipher = { protects: async () => false } } = {}) {
  const dataFolder = join(machine.cwd, 'data');
  if (stored) cpSync(stored, dataFolder, { recursive: true });
  const workspace = new Workspace({
    dataFolder,
    programFolder: join(root, 'dist'),
    parent: Promise.resolve({ ...machine, source: 'a test' }),
    cipher,
    onState() {},
    onTraffic() {},
    announce() {},
  });
  onTestFinished(() => workspace.close());
  return workspace;
}
