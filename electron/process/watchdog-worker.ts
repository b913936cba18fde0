// The watchdog on Windows. Its input closes when Porthole ends, and it then clears up whatever is still listed.
import { rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { currentMachine } from '../environment/machine.ts';
import { runProgram } from './system-programs.ts';
import { endOrphans } from './windows-orphans.ts';
import type { Ward } from './windows-watchdog.ts';

/** The servers' input has closed too, so they first get a moment to leave by themselves. */
const GRACE = 1000;

async function clearUp(wards: Ward[]): Promise<void> {
  const until = Date.now();
  const roots = wards.flatMap((ward) => ('pid' in ward ? { until, ...ward } : []));
  if (roots.length > 0) {
    await sleep(GRACE);
    await endOrphans(roots, currentMachine(), runProgram);
  }
  for (const ward of wards) if ('folder' in ward) rmSync(ward.folder, { recursive: true, force: true, maxRetries: 5 });
}

let listed: Ward[] = [];
createInterface({ input: process.stdin })
  .on('line', (line) => (listed = JSON.parse(line) as Ward[]))
  .on('close', () => void clearUp(listed));
