import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure } from '../../shared/failure.ts';
import { readHeader } from '../capture/capture.ts';
import { usageError } from './grammar/command.ts';
import { type Context, TargetServer } from './planning.ts';
import { namesTarget } from './target.ts';
import { EXIT } from './terminal.ts';

function findElectron(root: string): string {
  if (process.versions.electron) return process.execPath;
  const folder = join(root, 'node_modules', 'electron');
  const pathFile = join(folder, 'path.txt');
  const binary = join(
    process.env.ELECTRON_OVERRIDE_DIST_PATH ?? join(folder, 'dist'),
    existsSync(pathFile) ? readFileSync(pathFile, 'utf8') : 'electron',
  );
  if (existsSync(binary)) return binary;
  throw new Failure('spawn', 'The Electron runtime is not installed.', { hint: `Run "npm run setup" in ${root}.` });
}

/** Faults are reported here, in the terminal, before a window opens. */
function check(context: Context): void {
  const { invocation } = context;
  if (invocation.operand !== undefined && namesTarget(invocation))
    throw usageError('Open either a capture or a server.');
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
  const root = dirname(context.programFolder);
  // Chromium refuses to start as root with its sandbox on.
  const switches = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const app = spawn(findElectron(root), [...switches, root, ...args], {
    stdio: 'inherit',
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
  });
  // The terminal sends SIGINT to the app as well; this process stays until the app has stopped its servers.
  process.on('SIGINT', () => {}).on('SIGTERM', () => app.kill());
  const [code] = (await once(app, 'exit')) as [number | null];
  return code ?? EXIT.failed;
}
