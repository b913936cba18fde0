// Runs the official suite against client.js, and judges what it records.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { build } from 'vite';
import { parse } from 'yaml';
import { electronBinary } from '../../build/electron-runtime.js';
import { packageScript, root, scratchEnvironment } from '../support/paths.js';
import { EXPECTED } from './expected.js';

const SUITE = packageScript('conformance');
/** A set starts all its clients at once, and this one measures time. */
const TIMED = 'sse-retry';

export const REVISIONS = ['2025-11-25', '2026-07-28'];

export const requiredFor = (revision) =>
  parse(readFileSync(join(dirname(SUITE), '..', 'requirements', `${revision}.yaml`), 'utf8')).client;

function bundleClient(outDir) {
  const output = { format: 'cjs', entryFileNames: 'client.cjs', comments: false };
  return build({
    root,
    configFile: false,
    logLevel: 'error',
    ssr: { noExternal: true },
    build: { ssr: join(root, 'test/conformance/client.js'), outDir, target: 'node20', rolldownOptions: { output } },
  });
}

function judge(scenario, revision, folder) {
  const checks = JSON.parse(readFileSync(join(folder, 'checks.json'), 'utf8'));
  const ending = ['stdout.txt', 'stderr.txt'].map((name) => readFileSync(join(folder, name), 'utf8')).join('');
  // Some checks are recorded for every request, so each counts once.
  const passed = new Set(checks.filter(({ status }) => status === 'SUCCESS').map(({ id, name }) => `${id} ${name}`));
  const [counts, refusal] = EXPECTED[scenario];
  const count = counts[revision] ?? counts;
  const faults = checks
    .filter(({ status }) => status === 'FAILURE' || status === 'WARNING')
    .map(({ id, errorMessage, description }) => `${id}: ${errorMessage ?? description}`);
  if (passed.size !== count) faults.push(`${passed.size} checks passed, where ${count} are expected`);
  if (!(refusal ?? /^finished/).test(ending)) faults.push(`the client ended with "${ending.trim()}"`);
  return { scenario, revision, checks: passed.size, faults };
}

export async function openSuite() {
  const home = mkdtempSync(join(tmpdir(), 'porthole-conformance-'));
  await bundleClient(home);
  copyFileSync(join(root, 'test/conformance/take-turn.cjs'), join(home, 'take-turn.cjs'));

  async function run(scenarios, revision, ...selection) {
    const results = mkdtempSync(join(home, 'results-'));
    const preload = new URL('preload.js', import.meta.url).href;
    const client = ['client', '--command', 'node take-turn.cjs', '--timeout', '80000', '--output-dir', results];
    // The suite needs Node 22, and Electron has it whichever Node runs this.
    const suite = spawn(electronBinary(), ['--import', preload, SUITE, ...client, ...selection], {
      cwd: home,
      env: scratchEnvironment(home, { ELECTRON_RUN_AS_NODE: '1' }),
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    let log = '';
    suite.stderr.on('data', (text) => (log += text));
    await once(suite, 'close');
    const files = readdirSync(results, { recursive: true }).filter((file) => file.endsWith('checks.json'));
    return scenarios.map((scenario) => {
      const file = files.find((path) => path.replaceAll(sep, '/').replace(/-\d{4}-\d\d-\d\dT.*/, '') === scenario);
      return file
        ? judge(scenario, revision, join(results, dirname(file)))
        : { scenario, revision, checks: 0, faults: [`the suite recorded nothing: ${log.slice(-500)}`] };
    });
  }

  const alone = (scenario, revision) =>
    run([scenario], revision, '--scenario', scenario, ...(revision ? ['--spec-version', revision] : []));

  /** `unscored` names optional scenarios that the suite runs with every set anyway. */
  async function requiredSet(revision, unscored = []) {
    const required = [...requiredFor(revision), ...unscored];
    const together = required.filter((scenario) => scenario !== TIMED);
    const results = await run(together, revision, '--requirements', revision);
    return required.includes(TIMED) ? [...results, ...(await alone(TIMED, revision))] : results;
  }

  return { alone, requiredSet, close: () => rmSync(home, { recursive: true, force: true }) };
}
