// Installed from npm, Porthole comes without Electron. `porthole open` runs this to put it in PORTHOLE_RUNTIME.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureElectron } from '../electron-runtime.js';
import { giveUp, root, run } from '../project.js';
import { ensureSystemPackages } from '../system-packages.js';

const folder = process.env.PORTHOLE_RUNTIME ?? giveUp('PORTHOLE_RUNTIME names no folder.');
const { electron } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).devDependencies;
mkdirSync(folder, { recursive: true, mode: 0o700 });
writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies: { electron } }));
const flags = ['--global=false', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
if (!run('npm', ['install', ...flags], { cwd: folder, shell: process.platform === 'win32' }))
  giveUp('npm could not install Electron.');
ensureElectron();
ensureSystemPackages({ forTests: false });
