import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ensureBundle } from '../bundle.js';
import { setUp } from '../prepare.js';
import { announce, giveUp, npm, root, runWithOwnDisplay } from '../project.js';

const filters = process.argv.slice(2);
setUp({ forTests: true });
await ensureBundle();
for (const check of filters.length > 0 ? [] : ['lint', 'typecheck']) {
  announce(`running ${check}`);
  if (!npm('run', '--silent', check)) giveUp(`${check} failed.`);
}

announce('running tests');
const report = join(root, 'test-results', 'report.json');
rmSync(report, { force: true });
const passed = runWithOwnDisplay(
  join(root, 'node_modules/vitest/vitest.mjs'),
  'run',
  '--reporter=default',
  '--reporter=json',
  `--outputFile.json=${report}`,
  ...filters,
);
const { numPassedTests, numFailedTests } = JSON.parse(readFileSync(report, 'utf8'));
console.log(`${numPassedTests} passed, ${numFailedTests} failed`);
process.exitCode = passed ? 0 : 1;
