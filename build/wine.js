// Sets up Windows' own Node and Python under Wine, in a folder that later runs use again.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { announce, giveUp, isOnPath, root, run } from './project.js';

const folder = process.env.PORTHOLE_WINE ?? join(root, 'node_modules', '.cache', 'porthole-wine');
const PROGRAMS = {
  node: ['--no-deps', 'nodejs=20.20'],
  // Earlier versions ask for their parent's id through a call that Wine 8 lacks.
  python: ['python=3.13'],
};
const BUNDLER = '@rolldown/binding-wasm32-wasi';

/** @param {string} path */
const onDriveZ = (path) => `Z:${path.replaceAll('/', '\\')}`;

const env = {
  PATH: process.env.PATH,
  HOME: folder,
  LANG: 'C.UTF-8',
  WINEPREFIX: join(folder, 'prefix'),
  WINEDEBUG: '-all',
  // Wine would otherwise offer to download .NET and a browser engine.
  WINEDLLOVERRIDES: 'mscoree,mshtml=',
  WINEPATH: Object.keys(PROGRAMS)
    .map((name) => onDriveZ(join(folder, name)))
    .join(';'),
  NAPI_RS_NATIVE_LIBRARY_PATH: onDriveZ(join(folder, 'node_modules', BUNDLER)),
  NODE_NO_WARNINGS: '1',
  NO_COLOR: '1',
};

/** Runs a step unless it has succeeded before. @param {string} name @param {() => boolean} step */
function ensure(name, step) {
  const done = join(folder, `${name}.done`);
  if (existsSync(done)) return;
  announce(`setting up ${name} in ${folder}`);
  if (!step()) giveUp(`${name} could not be set up.`);
  writeFileSync(done, '');
}

export function ensureWine() {
  const missing = ['wine', 'micromamba'].filter((program) => !isOnPath(program));
  if (missing.length > 0) {
    giveUp(
      `This needs ${missing.join(' and ')} on PATH. On Debian or Ubuntu, Wine comes from:\n\n  sudo apt-get install --no-install-recommends wine wine64\n\nmicromamba fetches Node and Python for Windows from conda-forge.`,
    );
  }
  mkdirSync(folder, { recursive: true });
  for (const [name, packages] of Object.entries(PROGRAMS)) {
    const place = ['--prefix', join(folder, name), '-c', 'conda-forge', '--platform', 'win-64'];
    ensure(name, () => run('micromamba', ['create', '--yes', '--quiet', ...place, ...packages]));
  }
  // The test runner compiles with Rolldown, whose library for Windows does not load in Wine 8.
  const { version } = JSON.parse(readFileSync(join(root, 'node_modules', 'rolldown', 'package.json'), 'utf8'));
  const quietly = ['--force', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  ensure(`rolldown-${version}`, () => run('npm', ['install', '--prefix', folder, ...quietly, `${BUNDLER}@${version}`]));
  ensure('wine', () => run('wineboot', ['--init'], { env }) && run('winecfg', ['-v', 'win10'], { env }));
}

/** Runs a script on Windows' Node, and tells whether it succeeded. @param {string[]} args */
export async function runUnderWine(...args) {
  // Windows' Node cannot use a pipe or a terminal of Linux, so its output goes through a file.
  const log = join(folder, `output-${process.pid}.txt`);
  const output = openSync(log, 'w');
  const node = spawn('wine', ['node.exe', ...args], { cwd: root, env, stdio: ['ignore', output, output] });
  const shown = spawn('tail', ['-n', '+1', '-f', `--pid=${node.pid}`, log], { stdio: 'inherit' });
  const [[status]] = await Promise.all([once(node, 'exit'), once(shown, 'exit')]);
  // Ends what a failed test left running in this prefix.
  run('wineserver', ['--kill'], { env });
  closeSync(output);
  rmSync(log);
  return status === 0;
}
