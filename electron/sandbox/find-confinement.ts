// Which sandbox a machine can give, or why it can give none.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { allowUserNamespaces, APPARMOR_RESTRICTION } from '../base/apparmor.ts';
import type { Machine } from '../environment/machine.ts';
import { hasSeccompFilter } from './bubblewrap/seccomp.ts';
import { OUTER_ARGUMENTS } from './bubblewrap/supervisor.ts';
import { findTools, SYSTEM_PATH, type Tools } from './tools.ts';

export type Confinement = 'bubblewrap' | 'sandbox-runtime' | 'none';

export interface FoundConfinement {
  confinement: Confinement;
  /** With the remedy. */
  whyNone?: string;
}

/** What is asked of the system. Tests pass in made-up ones. */
export interface System {
  tools: (machine: Machine) => Partial<Tools>;
  /** Builds an empty sandbox, and gives the complaint if that fails. */
  tryOut: (tools: Tools) => Promise<string | undefined>;
  read: (path: string) => string | undefined;
}

const CONTAINER_PROGRAMS = /^(docker|podman|nerdctl)(\.exe)?$/i;
const TRIAL =
  'mount -n -t proc proc /proc && exec "$1" -f -qq --seccomp-bpf --pidns-translation -e trace=none ' +
  '"$2" --unshare-user --unshare-pid --ro-bind / / --proc /proc /bin/sh -c :';

const thisSystem: System = {
  tools: findTools,
  tryOut: ({ bwrap, strace }) =>
    new Promise((resolve) => {
      const args = [...OUTER_ARGUMENTS, '/bin/sh', '-c', TRIAL, 'sh', strace, bwrap];
      execFile(bwrap, args, { env: { PATH: SYSTEM_PATH }, cwd: '/', timeout: 20_000 }, (error, _, stderr) =>
        resolve(error ? (stderr.trim().split('\n')[0] || error.message).replace(/\.$/, '') : undefined),
      );
    }),
  read: (path) => (existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined),
};

const none = (whyNone: string): FoundConfinement => ({ confinement: 'none', whyNone });

function remedyFor(bwrap: string, { read }: System): string {
  if (read(APPARMOR_RESTRICTION) === '1') {
    return `AppArmor restricts user namespaces here, as on Ubuntu 24.04. To let bubblewrap use them, run: ${allowUserNamespaces('bwrap', bwrap)}`;
  }
  if (read('/proc/sys/kernel/unprivileged_userns_clone') === '0')
    return 'User namespaces are switched off. Run: sudo sysctl kernel.unprivileged_userns_clone=1';
  if (read('/proc/sys/user/max_user_namespaces') === '0')
    return 'User namespaces are switched off. Run: sudo sysctl user.max_user_namespaces=15000';
  if (Number(read('/proc/sys/kernel/yama/ptrace_scope')) > 2)
    return 'Tracing is switched off. Set kernel.yama.ptrace_scope to 1, and restart the machine.';
  if (read('/.dockerenv') !== undefined || read('/run/.containerenv') !== undefined)
    return 'This is a container. Start it with --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined, or audit outside it.';
  return 'It needs user namespaces, ptrace, a bubblewrap that is not setuid, and strace 5.9 or later.';
}

export async function examine(machine: Machine, system: System): Promise<FoundConfinement> {
  if (machine.platform === 'darwin') return { confinement: 'sandbox-runtime' };
  if (machine.platform === 'win32')
    return none('Porthole has no sandbox for Windows. Run the audit in WSL 2, with bubblewrap and strace installed.');
  if (machine.platform !== 'linux' || !hasSeccompFilter(process.arch))
    return none(`Porthole has no sandbox for ${machine.platform} on ${process.arch}. Use Linux on x64 or arm64.`);
  const { bwrap, strace, ip } = system.tools(machine);
  if (!bwrap || !strace) {
    const missing = [...(bwrap ? [] : ['bubblewrap']), ...(strace ? [] : ['strace'])];
    return none(
      `The sandbox needs ${missing.join(' and ')}, which this machine lacks. On Debian or Ubuntu, run: sudo apt-get install ${missing.join(' ')}`,
    );
  }
  const complaint = await system.tryOut({ bwrap, strace, ip });
  return complaint === undefined
    ? { confinement: 'bubblewrap' }
    : none(`The sandbox could not be built (${complaint}). ${remedyFor(bwrap, system)}`);
}

/** Why no sandbox can hold this command, if none can. */
export function whyNotConfinable(command: string): string | undefined {
  const name = basename(command.replaceAll('\\', '/'));
  return CONTAINER_PROGRAMS.test(name)
    ? `${name} has a service start the server, outside any sandbox of Porthole's. Audit the command that the image runs instead.`
    : undefined;
}

const known = new Map<string, Promise<FoundConfinement>>();

/** A sandbox is remembered. The lack of one is not, so that a remedy works without a restart. */
export async function findConfinement(machine: Machine, command = ''): Promise<FoundConfinement> {
  const why = whyNotConfinable(command);
  if (why) return none(why);
  const finding = known.get(machine.platform) ?? examine(machine, thisSystem);
  known.set(machine.platform, finding);
  const found = await finding;
  if (found.confinement === 'none') known.delete(machine.platform);
  return found;
}
