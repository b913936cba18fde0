// Runs tests on Windows' own Node: under Wine, unless this is Windows.
import { ensureBundle } from '../bundle.js';
import { ensureDependencies } from '../dependencies.js';
import { run } from '../project.js';
import { ensureWine, runUnderWine } from '../wine.js';

const USUAL = [
  'test/windows/',
  'integration/stdio-',
  'audit-tracing',
  'audit-reports',
  'config-import',
  'config-changes',
  'integration/tap',
];

const given = process.argv.slice(2);
const vitest = ['node_modules/vitest/vitest.mjs', 'run', ...(given.length > 0 ? given : USUAL)];
ensureDependencies();
await ensureBundle();
if (process.platform === 'win32') {
  process.exitCode = run(process.execPath, vitest) ? 0 : 1;
} else {
  ensureWine();
  const passed = await runUnderWine(...vitest, '--configLoader=native', '--config=test/windows/wine.config.js');
  process.exitCode = passed ? 0 : 1;
}
