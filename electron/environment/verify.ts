import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Verdict } from '../../shared/environment.ts';

const READS = 20;

/** Reads `NAME=VALUE` entries that end in NUL, as `/proc/PID/environ` and `env -0` give them. */
export function parseEnvironmentBlock(block: string): Map<string, string> {
  return new Map(Array.from(block.matchAll(/([^=\0]+)=([^\0]*)\0/g), ([, name = '', value = '']) => [name, value]));
}

/** Compares what we meant to give a process with what the kernel says it received. */
export async function verifyEnvironment(
  pid: number,
  expected: ReadonlyMap<string, string>,
  platform: NodeJS.Platform,
): Promise<Verdict> {
  if (platform !== 'linux') return { state: 'unknown', reason: 'Only Linux shows what a process received.' };
  for (let read = 0; read < READS; read++) {
    const block = await readFile(`/proc/${pid}/environ`, 'utf8').catch(() => undefined);
    if (block === undefined) break;
    // The file is empty for an instant while the process is being loaded.
    if (block === '' && expected.size > 0) {
      await sleep(2);
      continue;
    }
    const actual = parseEnvironmentBlock(block);
    const added = [...actual.keys()].filter((name) => !expected.has(name));
    const missing = [...expected.keys()].filter((name) => !actual.has(name));
    const changed = [...expected.keys()].filter((name) => actual.has(name) && actual.get(name) !== expected.get(name));
    return added.length + missing.length + changed.length === 0
      ? { state: 'same' }
      : { state: 'different', added, missing, changed };
  }
  return { state: 'unknown', reason: 'The process ended, or does not let its environment be read.' };
}
