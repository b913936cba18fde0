import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { serverScript } from './paths.js';

/** Gives its URL. */
export async function startLoadServer() {
  const server = spawn(process.execPath, [serverScript('load-server.mjs'), '--http', '0']);
  onTestFinished(() => void server.kill());
  return /http\S+/.exec((await once(server.stderr, 'data'))[0])[0];
}
