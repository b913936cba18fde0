import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import packageJson from '../../package.json' with { type: 'json' };
import { Failure } from '../../shared/failure.ts';
import { readHeader } from '../capture/capture.ts';
import { currentMachine } from '../environment/machine.ts';
import { dataFolder } from '../storage/data-folder.ts';
import { SCRIPT_NAME } from './arguments.ts';
import { usageError } from './grammar/command.ts';
import { type Context, TargetServer } from './planning.ts';
import { explainCrash, runtimeArguments } from './runtime.ts';
import { namesTarget } from './target.ts';
import { EXIT } from './terminal.ts';

function electronIn(project: string): string | undefined {
  const folder = join(project, 'node_modules', 'electron');
  const pathFile = join(folder, 'path.txt');
  const binary = join(
    process.env.ELECTRON_OVERRIDE_DIST_PATH ?? join(folder, 'dist'),
    existsSync(pathFile) ? readFileSync(pathFile, 'utf8') : 'electron',
  );
  return existsSync(binary) ? binary : undefined;
}

/** The runtime, and the app for it to load unless that is packaged with it. */
function appCommand(root: string): [string, ...string[]] {
  if (root.endsWith('.asar')) return [process.execPath];
  if (process.versions.electron) return [process.execPath, root];
  // In the data folder, since the user may not be allowed to write where npm put Porthole.
  const own = join(dataFolder(currentMachine()), 'runtime', packageJson.devDependencies.electron.replace('^', ''));
  if (!electronIn(root) && !electronIn(own))
    spawnSync(process.execPath, [join(root, 'build', 'tasks', 'runtime.js')], {
      stdio: 'inherit',
      env: { ...process.env, PORTHOLE_RUNTIME: own },
    });
  const binary = electronIn(root) ?? electronIn(own);
  if (binary) return [binary, root];
  throw new Failure('spawn', 'The Electron runtime could not be installed.', {
    hint: 'The other commands work without it: see porthole --help.',
  });
}

/** Faults are reported here, in the terminal, before a window opens. */
function check(context: Context): void {
  const { invocation } = context;
  if (invocation.operand !== undefined && namesTarget(invocation)) throw usageError('Open either a file or a server.');
  if (SCRIPT_NAME.test(invocation.operand ?? '')) return;
  if (invocation.operand !== undefined) readHeader(invocation.operand);
  else if (namesTarget(invocation) || Object.keys(invocation.flags).length > 0) {
    const server = new TargetServer(context);
    // A saved server may need secrets that only the app can read.
    if (invocation.flags.server === undefined) server.warnOfInheritedSecrets(server.plan());
  }
}

export async function open(context: Context, args: string[]): Promise<number> {
  check(context);
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new Failure('spawn', 'There is no display to open a window on.', {
      hint: 'The other commands work without one: see porthole --help.',
    });
  }
  const [runtime, ...entry] = appCommand(dirname(context.programFolder));
  const app = spawn(runtime, runtimeArguments(entry, args), {
    stdio: 'inherit',
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
  });
  // The terminal sends SIGINT to the app as well; this process stays until the app has stopped its servers.
  process.on('SIGINT', () => {}).on('SIGTERM', () => app.kill());
  const [code, signal] = (await once(app, 'exit')) as [number | null, NodeJS.Signals | null];
  const crash = signal && explainCrash(runtime, signal);
  if (crash) throw crash;
  return code ?? EXIT.failed;
}
