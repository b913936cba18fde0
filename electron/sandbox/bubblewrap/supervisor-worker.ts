// Runs in the outer namespaces, where the server cannot see it. It does what only a process in there can do: mounts
// the scratch space, opens ports for the gateway, and starts strace. When it exits, the kernel ends all the rest.
import { execFileSync, spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer, isIPv4, isIPv6 } from 'node:net';
import { join } from 'node:path';
import { orNothing } from '../../base/or-nothing.ts';
import { DESCRIPTORS, type Order, type Port, type Report } from './messages.ts';

const O_CLOEXEC = 0o2000000;
const SCRATCH_OPTIONS = 'size=2g,nr_inodes=500k,mode=700';
/** Clients' own ports lie above this, so that a rule can tell a service's packets from theirs. */
const LAST_SERVICE_PORT = 60_999;
const ROUTES = [
  // Every address is this namespace's own, so a packet to any of them arrives at a port that we can open.
  'route add local 0.0.0.0/0 dev lo src 127.0.0.1',
  'route add local ::/0 dev lo',
  // A port that is not open yet must not refuse. With its refusal dropped, the client's kernel just tries again.
  `rule add pref 2 from 127.0.0.1 ipproto tcp sport 1-${LAST_SERVICE_PORT} blackhole`,
  'rule add pref 3 from 127.0.0.1 lookup local',
  'rule add pref 3 from 0.0.0.0/32 lookup local',
  'rule add pref 4 ipproto tcp blackhole',
  'rule add pref 5 lookup local',
  'rule delete pref 0',
];
const letAnswer = (from: string, port: number): string =>
  `rule add pref 1 from ${from} ipproto tcp sport ${port} lookup local`;
const BIND_ANY_IPV6 = '/proc/sys/net/ipv6/ip_nonlocal_bind';
const CLIENT_PORTS = '/proc/sys/net/ipv4/ip_local_port_range';

let ipProgram: string | undefined;
const released = new Set<string>();

const report = (message: Report): unknown => process.send?.(message);
const mount = (args: string[], cwd = '/'): unknown => execFileSync('mount', ['-n', ...args], { cwd, stdio: 'pipe' });

/** The kernel refuses before Linux 5.11, and for a folder that has other mounts in it. */
function overlay(folder: string, place: string): boolean {
  for (const part of ['upper', 'work', 'merged']) mkdirSync(join(place, part), { recursive: true });
  // A link, because a comma or a colon in the folder's name would be read as part of the options.
  symlinkSync(folder, join(place, 'lower'));
  try {
    mount(['-t', 'overlay', '-o', 'lowerdir=lower,upperdir=upper,workdir=work,userxattr', 'overlay', 'merged'], place);
    return true;
  } catch {
    return false;
  }
}

function isHandedOn(descriptor: number): boolean {
  const info = orNothing(() => readFileSync(`/proc/self/fdinfo/${descriptor}`, 'latin1'));
  return info !== undefined && !(parseInt(/^flags:\s*(\d+)/m.exec(info)?.[1] ?? '', 8) & O_CLOEXEC);
}

/**
 * A child would inherit what Porthole was left by whatever started it, and some of Electron's own descriptors.
 * Closing those here can kill Electron, so the child gets /dev/null in their places.
 */
function coveringInherited(stdio: number[]): (number | 'ignore')[] {
  const nothing = openSync('/dev/null', 'r');
  const inherited = readdirSync('/proc/self/fd').map(Number).filter(isHandedOn);
  const length = Math.max(stdio.length - 1, ...inherited) + 1;
  return Array.from({ length }, (_, at) => stdio[at] ?? (inherited.includes(at) ? nothing : 'ignore'));
}

/** Without `ip`, or where the kernel lacks a feature, an attempt fails at once, and strace still names it. */
async function configure(commands: string[]): Promise<void> {
  if (!ipProgram) return;
  const child = spawn(ipProgram, ['-force', '-batch', '-'], { stdio: ['pipe', 'ignore', 'ignore'] });
  child.stdin.on('error', () => {}).end(`${commands.join('\n')}\n`);
  await once(child, 'close');
}

async function prepare({ scratch, folders, ip, ports }: Extract<Order, { kind: 'prepare' }>): Promise<void> {
  ipProgram = ip;
  const routing = configure([...ports.map((port) => letAnswer('all', port)), ...ROUTES]);
  mount(['-t', 'proc', 'proc', '/proc']);
  if (existsSync(BIND_ANY_IPV6)) writeFileSync(BIND_ANY_IPV6, '1');
  writeFileSync(CLIENT_PORTS, `${LAST_SERVICE_PORT + 1} 65535`);
  mount(['-t', 'tmpfs', '-o', SCRATCH_OPTIONS, 'scratch', scratch]);
  const overlaid = folders.map((folder, index) => overlay(folder, join(scratch, 'overlays', String(index))));
  await routing;
  report({ kind: 'prepared', overlaid });
}

function release(address: string, port: number): void {
  const rule = letAnswer(address, port);
  if (!released.has(rule)) void configure([rule]);
  released.add(rule);
}

function open(id: number, { protocol, address, port }: Port): void {
  const socket =
    protocol === 'tcp'
      ? createServer().listen({ host: address, port, ipv6Only: isIPv6(address) })
      : createSocket(isIPv6(address) ? 'udp6' : 'udp4').bind(port, address);
  const opened: Report = { kind: 'opened', id };
  socket.once('error', () => report(opened));
  // Closed here at once, or this process would take some of what arrives.
  socket.once('listening', () => process.send?.(opened, socket, () => socket.close()));
  if (protocol === 'tcp' && isIPv4(address) && address !== '0.0.0.0')
    for (const outcome of ['error', 'listening']) socket.once(outcome, () => release(address, port));
}

function start({ command: [program = '', ...args], files }: Extract<Order, { kind: 'start' }>): void {
  const { stdin, stdout, stderr, trace } = DESCRIPTORS;
  const stdio = [stdin, stdout, trace, stderr, ...files.map((file) => openSync(file, 'r'))];
  spawn(program, args, { stdio: coveringInherited(stdio), env: {} }).once('exit', (code, signal) =>
    report({ kind: 'ended', code, signal }),
  );
  for (const descriptor of stdio) closeSync(descriptor);
}

function terminate(pid: number): void {
  try {
    process.kill(pid, 'SIGTERM');
  } catch {
    // It has just ended by itself.
  }
}

process.on('disconnect', () => process.exit());
process.on('message', (order: Order) => {
  if (order.kind === 'prepare') void prepare(order);
  else if (order.kind === 'open') open(order.id, order.port);
  else if (order.kind === 'release') release('127.0.0.1', order.port);
  else if (order.kind === 'start') start(order);
  else order.pids.forEach(terminate);
});
