// The libraries that Electron needs on Linux, and the programs that the sandbox and the tests need besides.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { electronBinary } from './electron-runtime.js';
import { announce, giveUp, isOnPath, run } from './project.js';

const MANAGERS = [
  {
    program: 'apt-get',
    install: ['install', '-y', '--no-install-recommends'],
    libraries: ['libgtk-3-0', 'libnss3', 'libasound2', 'libgbm1'],
    forTests: ['xvfb', 'xauth', 'python3', 'openssl', 'bsdutils', 'socat', 'ripgrep', 'curl', 'gcc', 'libc6-dev'],
    forSandbox: ['bubblewrap', 'strace', 'iproute2'],
  },
  {
    program: 'dnf',
    install: ['install', '-y'],
    libraries: ['gtk3', 'nss', 'alsa-lib', 'mesa-libgbm'],
    forTests: [
      'xorg-x11-server-Xvfb',
      'xorg-x11-xauth',
      'python3',
      'openssl',
      '/usr/bin/script',
      'socat',
      'ripgrep',
      'curl',
      'gcc',
    ],
    forSandbox: ['bubblewrap', 'strace', 'iproute'],
  },
  {
    program: 'pacman',
    install: ['-S', '--needed', '--noconfirm'],
    libraries: ['gtk3', 'nss', 'alsa-lib', 'mesa'],
    forTests: ['xorg-server-xvfb', 'xorg-xauth', 'python', 'openssl', 'util-linux', 'socat', 'ripgrep', 'curl', 'gcc'],
    forSandbox: ['bubblewrap', 'strace', 'iproute2'],
  },
];

const TEST_PROGRAMS = ['xvfb-run', 'Xvfb', 'xauth', 'python3', 'openssl', 'script', 'socat', 'rg', 'curl', 'cc'];
const SANDBOX_PROGRAMS = ['bwrap', 'strace', 'ip'];

/** An ordinary user's PATH may leave out sbin. @param {string} program */
const isMissing = (program) => !isOnPath(program) && !existsSync(`/usr/sbin/${program}`);

function missingLibraries() {
  const { stdout } = spawnSync('ldd', [electronBinary()], { encoding: 'utf8' });
  return (stdout ?? '').match(/\S+(?= => not found)/g) ?? [];
}

/** Newer Debian and Ubuntu renamed some libraries for 64-bit time. @param {string} name */
function debianName(name) {
  return name.startsWith('lib') && run('apt-cache', ['show', `${name}t64`], { stdio: 'ignore' }) ? `${name}t64` : name;
}

/** @param {{ forTests: boolean }} needs */
export function ensureSystemPackages({ forTests }) {
  if (process.platform !== 'linux') return;
  const libraries = missingLibraries();
  // The window opens without a sandbox, and an audit then says what is missing.
  const programs = forTests ? [...SANDBOX_PROGRAMS, ...TEST_PROGRAMS].filter(isMissing) : [];
  const missing = [...libraries, ...programs].join(', ');
  if (!missing) return;
  const manager =
    MANAGERS.find(({ program }) => isOnPath(program)) ?? giveUp(`Install the packages that provide: ${missing}`);
  const isApt = manager.program === 'apt-get';
  const isRoot = process.getuid?.() === 0;
  if (isRoot) announce(`installing system packages for ${missing}`);
  if (isRoot && isApt) run('apt-get', ['update', '-qq']);
  const names = [
    ...(libraries.length > 0 ? manager.libraries : []),
    ...(programs.length > 0 ? [...manager.forSandbox, ...manager.forTests] : []),
  ];
  const args = [...manager.install, ...(isApt ? names.map(debianName) : names)];
  if (!isRoot)
    giveUp(
      `This machine lacks ${missing}. Run this, then try again:\n\n  ${isApt ? 'sudo apt-get update && ' : ''}sudo ${manager.program} ${args.join(' ')}\n`,
    );
  if (!run(manager.program, args, { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } }))
    giveUp('The system packages could not be installed.');
}
