// The libraries that Electron needs on Linux, and what tests need besides: a virtual display, Python, OpenSSL and script(1).
import { spawnSync } from 'node:child_process';
import { electronBinary } from './electron-runtime.js';
import { announce, giveUp, isOnPath, run } from './project.js';

const MANAGERS = [
  {
    program: 'apt-get',
    install: ['install', '-y', '--no-install-recommends'],
    libraries: ['libgtk-3-0', 'libnss3', 'libasound2', 'libgbm1'],
    forTests: ['xvfb', 'xauth', 'python3', 'openssl', 'bsdutils'],
  },
  {
    program: 'dnf',
    install: ['install', '-y'],
    libraries: ['gtk3', 'nss', 'alsa-lib', 'mesa-libgbm'],
    forTests: ['xorg-x11-server-Xvfb', 'xorg-x11-xauth', 'python3', 'openssl', '/usr/bin/script'],
  },
  {
    program: 'pacman',
    install: ['-S', '--needed', '--noconfirm'],
    libraries: ['gtk3', 'nss', 'alsa-lib', 'mesa'],
    forTests: ['xorg-server-xvfb', 'xorg-xauth', 'python', 'openssl', 'util-linux'],
  },
];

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
  const programs = forTests
    ? ['xvfb-run', 'Xvfb', 'xauth', 'python3', 'openssl', 'script'].filter((program) => !isOnPath(program))
    : [];
  const missing = [...libraries, ...programs].join(', ');
  if (!missing) return;
  const manager =
    MANAGERS.find(({ program }) => isOnPath(program)) ?? giveUp(`Install the packages that provide: ${missing}`);
  const isApt = manager.program === 'apt-get';
  const isRoot = process.getuid?.() === 0;
  if (isRoot) announce(`installing system packages for ${missing}`);
  if (isRoot && isApt) run('apt-get', ['update', '-qq']);
  const names = [...(libraries.length > 0 ? manager.libraries : []), ...(programs.length > 0 ? manager.forTests : [])];
  const args = [...manager.install, ...(isApt ? names.map(debianName) : names)];
  if (!isRoot)
    giveUp(
      `This machine lacks ${missing}. Run this, then try again:\n\n  ${isApt ? 'sudo apt-get update && ' : ''}sudo ${manager.program} ${args.join(' ')}\n`,
    );
  if (!run(manager.program, args, { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } }))
    giveUp('The system packages could not be installed.');
}
