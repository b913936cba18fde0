// `porthole open` runs this when it finds no Electron binary, as after an install from npm.
import { ensureElectron } from '../electron-runtime.js';
import { ensureSystemPackages } from '../system-packages.js';

ensureElectron();
ensureSystemPackages({ forTests: false });
