// Ends what a dead process left behind on Windows, where taskkill can follow only a living root.
// Node's job object holds direct children alone: it ends the cmd.exe of npx, but not the server behind that.
import { win32 } from 'node:path';
import { type Machine, parentVariables } from '../environment/machine.ts';
import type { RunProgram } from './system-programs.ts';

/** Windows soon gives an id to another process, so an id counts only between these times. */
export interface Lifetime {
  pid: number;
  from: number;
  until: number;
}

const LIST_PROCESSES =
  "Get-CimInstance Win32_Process | ForEach-Object { '{0} {1} {2:o}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate }";

export function systemProgram(machine: Machine, path: string): string {
  return win32.join(parentVariables(machine).get('SYSTEMROOT') ?? 'C:\\Windows', 'System32', path);
}

/** A process keeps naming its parent after the parent has gone. */
async function descendantsOf(roots: Lifetime[], machine: Machine, run: RunProgram): Promise<number[]> {
  const powerShell = systemProgram(machine, 'WindowsPowerShell\\v1.0\\powershell.exe');
  const table = await run(powerShell, ['-NoProfile', '-NonInteractive', '-Command', LIST_PROCESSES]);
  const rows = table.split('\n').map((line) => {
    const [pid, parent, started = ''] = line.trim().split(' ');
    return { pid: Number(pid), parent: Number(parent), started: Date.parse(started) };
  });
  const parents = [...roots];
  const found = new Set<number>();
  for (const { pid: id, from, until } of parents) {
    for (const { pid, parent, started } of rows) {
      const isChild = parent === id && started >= from && started <= until;
      if (!isChild || found.has(pid)) continue;
      found.add(pid);
      parents.push({ pid, from: started, until: Infinity });
    }
  }
  return [...found];
}

/** Tells whether there were any. */
export async function endOrphans(roots: Lifetime[], machine: Machine, run: RunProgram): Promise<boolean> {
  const orphans = await descendantsOf(roots, machine, run);
  if (orphans.length === 0) return false;
  await run(systemProgram(machine, 'taskkill.exe'), ['/F', ...orphans.flatMap((pid) => ['/PID', String(pid)])]);
  return true;
}
