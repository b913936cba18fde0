import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { announce, giveUp, npm, root } from './project.js';

/** @param {string} path @returns {Record<string, { version?: string, optional?: boolean }>} */
function packagesIn(path) {
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};
}

export function ensureDependencies() {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19))
    giveUp(`Node 20.19 or later is needed, and this is ${process.version}.`);
  const installed = packagesIn(join(root, 'node_modules', '.package-lock.json'));
  const wanted = Object.entries(packagesIn(join(root, 'package-lock.json')));
  if (wanted.every(([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version))
    return;
  announce('installing dependencies');
  // Several tools declare Node 22 and run well on 20, so their warnings would only alarm.
  // During a global install from git, npm's own settings say "global" here too.
  if (!npm('ci', '--global=false', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'))
    giveUp('npm could not install the dependencies.');
}
