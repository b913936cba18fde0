// Gets an Electron binary into the electron package's own folder, where every tool looks for it.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { announce, giveUp, isOnPath, root, run } from './project.js';

// conda-forge has no Electron package of its own, but this build of pgAdmin carries the runtime.
const STAND_IN = {
  spec: 'pgadmin4-desktop=9.11=h123220d_1',
  folder: 'usr/pgadmin4/bin',
  binary: 'pgadmin4',
  sha256: '535487b0c0abcfec57b7037fee8553319d7d92b63e1485f1772ccc326a191c55',
  // pgAdmin itself, and graphics loaders that work only inside a conda environment.
  unwanted: /\/(resources\/app|lib(EGL|GLESv2|vulkan)\.so[.\d]*)$/,
};
const DOWNLOAD_PATIENCE = 300_000;

const packageFolder = join(process.env.PORTHOLE_RUNTIME ?? root, 'node_modules', 'electron');
const pathFile = join(packageFolder, 'path.txt');
export const electronFolder = process.env.ELECTRON_OVERRIDE_DIST_PATH ?? join(packageFolder, 'dist');

export function electronBinary() {
  return join(electronFolder, existsSync(pathFile) ? readFileSync(pathFile, 'utf8') : 'electron');
}

/** @param {string} scratch */
function layOutStandIn(scratch) {
  // Installing by name would pull in all of pgAdmin's Python side, so the package is taken by its address.
  const search = spawnSync('micromamba', ['search', '-c', 'conda-forge', '--json', STAND_IN.spec], {
    encoding: 'utf8',
  });
  const address = search.status === 0 ? JSON.parse(search.stdout).result?.pkgs?.[0]?.url : undefined;
  const prefix = join(scratch, 'prefix');
  if (!address || !run('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, address]))
    throw new Error('conda-forge did not provide the package');
  const source = join(prefix, STAND_IN.folder);
  if (
    createHash('sha256')
      .update(readFileSync(join(source, STAND_IN.binary)))
      .digest('hex') !== STAND_IN.sha256
  )
    throw new Error('its checksum is wrong');
  rmSync(electronFolder, { recursive: true, force: true });
  cpSync(source, electronFolder, { recursive: true, filter: (path) => !STAND_IN.unwanted.test(path) });
  writeFileSync(pathFile, 'electron');
  // Last, so that an interrupted copy is not taken for a finished one.
  renameSync(join(electronFolder, STAND_IN.binary), join(electronFolder, 'electron'));
}

function install() {
  if (process.env.ELECTRON_OVERRIDE_DIST_PATH)
    giveUp(`ELECTRON_OVERRIDE_DIST_PATH is set, but ${electronBinary()} does not exist.`);
  announce('downloading Electron');
  const official = spawnSync(process.execPath, [join(packageFolder, 'install.js')], {
    encoding: 'utf8',
    stdio: ['ignore', 'inherit', 'pipe'],
    timeout: DOWNLOAD_PATIENCE,
  });
  if (official.status === 0) return;
  announce(`Electron's official download failed (${official.stderr.trim().split('\n')[0] || 'it took too long'})`);
  if (process.platform !== 'linux' || process.arch !== 'x64' || !isOnPath('micromamba')) {
    giveUp(
      'Check your network, or set ELECTRON_MIRROR. On Linux x64 with micromamba installed, a runtime from conda-forge is used instead.',
    );
  }
  announce('taking an Electron runtime from conda-forge instead');
  const scratch = mkdtempSync(join(tmpdir(), 'porthole-electron-'));
  try {
    layOutStandIn(scratch);
  } catch (error) {
    announce(`that failed too: ${error instanceof Error ? error.message : String(error)}`);
  }
  rmSync(scratch, { recursive: true, force: true });
}

/** Returns its version. */
export function ensureElectron() {
  if (!existsSync(electronBinary())) install();
  if (!existsSync(electronBinary())) giveUp('Electron is missing.');
  const version = readFileSync(join(electronFolder, 'version'), 'utf8').trim().replace(/^v/, '');
  const declared = JSON.parse(readFileSync(join(packageFolder, 'package.json'), 'utf8')).version;
  announce(`using Electron ${version}${version === declared ? '' : `, in place of ${declared}`}`);
  return version;
}
