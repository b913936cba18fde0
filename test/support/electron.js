import { _electron } from 'playwright';
import { electronBinary } from '../../build/electron-runtime.js';
import { root } from './paths.js';

export async function launchElectron(args, env, { cwd = env.HOME, switches = [], entry = root } = {}) {
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const app = await _electron.launch({
    executablePath: electronBinary(),
    args: [...sandbox, ...switches, entry, ...args],
    env,
    cwd,
    colorScheme: null,
  });
  return { app, page: await app.firstWindow() };
}
