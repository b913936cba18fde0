import { join } from 'node:path';
import { ensureBundle } from '../bundle.js';
import { setUp } from '../prepare.js';
import { root, runWithOwnDisplay } from '../project.js';

setUp({ forTests: true });
await ensureBundle();
process.exitCode = runWithOwnDisplay(join(root, 'test', 'bench', 'run.js'), ...process.argv.slice(2)) ? 0 : 1;
