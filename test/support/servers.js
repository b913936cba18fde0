import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { packageScript, root, scratchEnvironment, serverScript } from './paths.js';
import { scratchFolder, writeFile } from './scratch.js';

export const nodeServer = (...args) => ({ transport: 'stdio', command: process.execPath, arguments: args });
export const reporter = (...args) => nodeServer(serverScript('reporter.js'), ...args);

/** `behave` runs inside the child. It gets the kit of raw-stdio.js and `data`, and returns handlers by method. */
export function scripted(behave = () => ({}), data = null) {
  const source = `import { createRequire } from 'node:module';
import { kit, serve } from './kit.mjs';
serve(await (${behave})({ ...kit, load: createRequire(import.meta.url) }, ${JSON.stringify(data)}));`;
  // A sandbox shows a server only its own folder.
  const folder = scratchFolder();
  copyFileSync(serverScript('raw-stdio.js'), join(folder, 'kit.mjs'));
  return nodeServer(writeFile(folder, 'scripted.mjs', source));
}

export const commandOf = ({ command, arguments: args }) => ['--', command, ...args];

export async function startListening(args, announcement) {
  const child = spawn(process.execPath, args, {
    env: scratchEnvironment(scratchFolder()),
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  onTestFinished(async () => void (child.kill() && (await once(child, 'exit'))));
  return new Promise((resolve, reject) => {
    child.stdout.on('data', (text) => announcement.test(text) && resolve(announcement.exec(text)[1]));
    child.on('exit', () => reject(new Error(`${args.join(' ')} exited`)));
  });
}

export async function startEverything(mode) {
  const port = await startListening(
    ['--import', pathToFileURL(serverScript('loopback-only.js')).href, packageScript('server-everything'), mode],
    /port (\d+)/,
  );
  return `http://127.0.0.1:${port}/${mode === 'sse' ? 'sse' : 'mcp'}`;
}

/** The demo, which is a resumable server on SDK 2, as a process that outlives any app. */
export const startSdkHttp = () =>
  startListening([join(root, 'dist', 'demo-server.cjs'), '--http', scratchFolder()], /(http\S+)/);
