import { join } from 'node:path';
import { setUp } from '../prepare.js';
import { root, run } from '../project.js';

setUp({ forTests: true });
process.exitCode = run(process.execPath, [join(root, 'test/conformance/run.js'), ...process.argv.slice(2)]) ? 0 : 1;
