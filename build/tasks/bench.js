import { join } from 'node:path';
import { ensureBundle } from '../bundle.js';
import { setUp } from '../prepare.js';
import { root, runWithOwnDisplay } from '../project.js';

setUp({ forTests: true });
await ensureBundle();
const [script = '', ...args] = process.argv.slice(2);
process.exitCode = runWithOwnDisplay(join(root, script), ...args) ? 0 : 1;
