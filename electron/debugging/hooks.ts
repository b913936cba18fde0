// Starts a server with Porthole's hooks. They go in by variables, which npm, npx, tsx and uv pass on.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { type Machine, VariableMap } from '../environment/machine.ts';
import type { Additions, Launch } from '../process/launch.ts';
import type { RunningProcess } from '../process/launcher.ts';
import nodeHook from './hooks/node-hook.cjs?raw';
import pythonHook from './hooks/sitecustomize.py?raw';

interface Hooking extends Omit<Additions, 'variables'> {
  /** A sandbox sees requests by itself. */
  confined: boolean;
  /** `folder` holds the hooks, so the server must be able to read it. */
  start: (launch: Launch, folder: string) => Promise<RunningProcess>;
}

export async function launchWithHooks(
  launch: Launch,
  { platform }: Machine,
  { purpose, onRecord, confined, start }: Hooking,
): Promise<RunningProcess> {
  const folder = mkdtempSync(join(tmpdir(), 'porthole-hooks-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  const environment = VariableMap.from(launch.environment.toRecord(), platform);
  const before = (name: string, ours: string, separator: string): string =>
    [ours, environment.get(name)].filter(Boolean).join(separator);
  const added = {
    NODE_OPTIONS: before('NODE_OPTIONS', `--require ${JSON.stringify(join(folder, 'hook.cjs'))}`, ' '),
    PYTHONPATH: before('PYTHONPATH', folder, delimiter),
    PORTHOLE_HOOKS: purpose === 'debugging' ? 'debugger' : confined ? 'exceptions' : 'exceptions,requests',
  };
  for (const [name, value] of Object.entries(added)) environment.set(name, value);
  try {
    writeFileSync(join(folder, 'hook.cjs'), nodeHook);
    writeFileSync(join(folder, 'sitecustomize.py'), pythonHook);
    const child = await start({ ...launch, environment }, folder);
    return {
      ...child,
      launch: { ...child.launch, additions: { purpose, onRecord, variables: Object.keys(added) } },
      end: (patience, hurry) => child.end(patience, hurry).finally(remove),
    };
  } catch (error) {
    remove();
    throw error;
  }
}
