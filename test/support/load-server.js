import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { serverScript } from './paths.js';

/** Gives its URL. */
export async function startLoadServer() {
  const server = spawn(process.execPath, [serverScript('load-server.mjs'), '--http', '0']);
  onTestFinished(() => void server.kill());
  return /http\S+/.exec((await once(server.stderr, 'data'))[0])[0];
}

/** How many of a flood's messages a capture holds. They must be the first ones, in order. */
export function floodIn(path) {
  const numbers = readFileSync(path, 'utf8').match(/(?<="data":"#)\d+(?= )/g);
  expect(numbers.findIndex((number, index) => Number(number) !== index + 1)).toBe(-1);
  return numbers.length;
}
