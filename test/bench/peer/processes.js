import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

export function processTable() {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const stat = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
        return stat[0] === 'Z'
          ? []
          : [{ pid: Number(pid), parent: Number(stat[1]), cpuMs: (Number(stat[11]) + Number(stat[12])) * 10 }];
      } catch {
        return [];
      }
    });
}

export const family = (root, table = processTable()) => [
  root,
  ...table.filter((p) => p.parent === root).flatMap((p) => family(p.pid, table)),
];
export const alive = (pids) => processTable().filter((p) => pids.includes(p.pid));

export function end(pids) {
  for (const { pid } of alive(pids)) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It exited in the meantime.
    }
  }
}

export function megabytes(pids, field) {
  let kilobytes = 0;
  for (const pid of pids) {
    try {
      kilobytes += Number(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8').match(`\n${field}: +(\\d+)`)[1]);
    } catch {
      // It exited in the meantime.
    }
  }
  return Math.round(kilobytes / 1024);
}

/** Resolves with the first URL that a child process prints. */
export const printedUrl = (child, stream) =>
  new Promise((found, failed) => {
    let text = '';
    stream.on('data', (chunk) => {
      const url = (text += chunk).match(/http:\/\/127\.0\.0\.1\S+(?=\s)/);
      if (url) found(url[0]);
    });
    child.on('exit', () => failed(new Error(`Exited before listening: ${text}`)));
  });

export const within = (ms, promise) => Promise.race([promise, sleep(ms, undefined, { ref: false })]);
