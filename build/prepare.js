import { ensureDependencies } from './dependencies.js';
import { ensureElectron } from './electron-runtime.js';
import { ensureSystemPackages } from './system-packages.js';

/** Does whatever is missing before a window can open. @param {{ forTests: boolean }} needs */
export function setUp(needs) {
  ensureDependencies();
  ensureElectron();
  ensureSystemPackages(needs);
}
