// What Linux shows of running processes.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

function quietly(read, otherwise) {
  try {
    return read();
  } catch {
    return otherwise;
  }
}

export function descendantsOf(pid) {
  const tasks = quietly(() => readdirSync(`/proc/${pid}/task`), []);
  const children = tasks.flatMap(
    (task) => quietly(() => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8'), '').match(/\d+/g) ?? [],
  );
  return children.map(Number).flatMap((child) => [child, ...descendantsOf(child)]);
}

export function descriptorsOf(pid) {
  return quietly(() => readdirSync(`/proc/${pid}/fd`), []).map((fd) =>
    quietly(() => readlinkSync(`/proc/${pid}/fd/${fd}`), ''),
  );
}

/** The local port of every TCP and UDP socket that a process or its descendants hold. */
export function portsOf(pid) {
  const held = new Set([pid, ...descendantsOf(pid)].flatMap(descriptorsOf));
  const rows = ['tcp', 'tcp6', 'udp', 'udp6'].flatMap((table) =>
    quietly(() => readFileSync(`/proc/net/${table}`, 'utf8'), '')
      .trim()
      .split('\n')
      .slice(1),
  );
  const sockets = rows.map((row) => row.trim().split(/\s+/)).filter((cells) => held.has(`socket:[${cells[9]}]`));
  return [...new Set(sockets.map((cells) => parseInt(cells[1].split(':')[1], 16)))];
}
