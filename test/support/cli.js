import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cliScript, scratchEnvironment } from './paths.js';
import { scratchFolder } from './scratch.js';

export function startPorthole(args, { home = scratchFolder(), env } = {}) {
  const child = spawn(process.execPath, [cliScript, ...args], { cwd: home, env: scratchEnvironment(home, env) });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'])
    child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
  const finished = once(child, 'close').then(([status]) => ({
    status,
    ...output,
    json: () => JSON.parse(output.stdout),
  }));
  return { child, output, finished };
}

export const porthole = (args, options) => startPorthole(args, options).finished;
