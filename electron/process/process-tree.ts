// Finds and ends everything that a server started.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Machine } from '../environment/machine.ts';
import { runProgram, type RunProgram } from './system-programs.ts';
import { endOrphans, type Lifetime, systemProgram } from './windows-orphans.ts';

export const TERMINATION_GRACE = 1000;
const POLL_INTERVAL = 20;

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
}

function readLinuxProcess(pid: string): string {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    return `${pid} ${stat.slice(stat.lastIndexOf(')') + 2)}`;
  } catch {
    return '';
  }
}

export class ProcessTree {
  /** The server's own process group, and those that its descendants moved to. */
  private readonly groups: Set<number>;

  constructor(
    private readonly root: number,
    private readonly machine: Machine,
    private readonly run: RunProgram = runProgram,
  ) {
    this.groups = new Set([root]);
  }

  /** Must run while the root lives: once it exits, nothing links it to children that left its group. */
  async survey(): Promise<void> {
    if (this.machine.platform !== 'win32') await this.findMembers();
  }

  /** Returns what had to be done, if anything. */
  async end(rootAlive: boolean, forced: () => boolean): Promise<string | undefined> {
    if (this.machine.platform === 'win32') {
      // After the root has exited, its id may already belong to a stranger.
      if (!rootAlive) return undefined;
      await this.run(systemProgram(this.machine, 'taskkill.exe'), ['/PID', String(this.root), '/T', '/F']);
      return 'taskkill';
    }
    if (!(await this.anyAlive())) return undefined;
    this.signal('SIGTERM');
    for (const deadline = Date.now() + TERMINATION_GRACE; Date.now() < deadline && !forced();) {
      await sleep(POLL_INTERVAL);
      if (!(await this.anyAlive())) return 'SIGTERM';
    }
    this.signal('SIGKILL');
    return 'SIGTERM, then SIGKILL';
  }

  /** For Windows, where `end` can do nothing once the root has exited. */
  async endOrphans(root: Lifetime): Promise<string | undefined> {
    return (await endOrphans([root], this.machine, this.run)) ? 'taskkill' : undefined;
  }

  private async anyAlive(): Promise<boolean> {
    return this.signal(0) && (await this.findMembers()) > 0;
  }

  private signal(signal: NodeJS.Signals | 0): boolean {
    for (const group of this.groups) {
      try {
        process.kill(-group, signal);
      } catch {
        this.groups.delete(group);
      }
    }
    return this.groups.size > 0;
  }

  private async findMembers(): Promise<number> {
    const rows = await this.livingProcesses();
    const members = new Set<number>();
    for (let known = -1; known !== members.size;) {
      known = members.size;
      for (const { pid, parent, group } of rows) {
        if (!this.groups.has(group) && !members.has(parent)) continue;
        members.add(pid);
        this.groups.add(group);
      }
    }
    // Without a process table, the groups' existence is all there is to go by.
    return rows.length === 0 ? this.groups.size : members.size;
  }

  private async livingProcesses(): Promise<ProcessRow[]> {
    const lines =
      this.machine.platform === 'linux'
        ? readdirSync('/proc')
            .filter((name) => /^\d+$/.test(name))
            .map(readLinuxProcess)
        : (await this.run('/bin/ps', ['-A', '-o', 'pid=,stat=,ppid=,pgid='])).split('\n');
    return lines.flatMap((line) => {
      const [pid, state, parent, group] = line.trim().split(/\s+/, 4);
      return group && !state?.startsWith('Z') ? { pid: Number(pid), parent: Number(parent), group: Number(group) } : [];
    });
  }
}
