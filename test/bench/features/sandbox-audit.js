import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { cliScript, packageScript, scratchEnvironment } from '../../support/paths.js';
import { inScratchHome, timed } from '../measure.js';

const MEMORY = { command: process.execPath, args: [packageScript('server-memory')] };
// Unconfined, it would otherwise keep its file in its own package.
const target = (home) => [
  '--env',
  `MEMORY_FILE_PATH=${join(home, 'memory.jsonl')}`,
  '--',
  MEMORY.command,
  ...MEMORY.args,
];

function audit(home, args) {
  const options = { cwd: home, env: scratchEnvironment(home), encoding: 'utf8' };
  const { status, stdout, stderr } = spawnSync(process.execPath, [cliScript, 'audit', '--json', ...args], options);
  if (status > 1) throw new Error(stderr);
  return JSON.parse(stdout);
}

export const CASES = {
  // `bare` makes the same calls without a sandbox, and `generated` is the audit with no call chosen.
  'confined-audit': () =>
    inScratchHome(async (home) => {
      let report;
      const generated = await timed(() => (report = audit(home, target(home))));
      const input = {
        entities: [],
        relations: [],
        observations: [],
        entityNames: [],
        deletions: [],
        names: [],
        query: '',
      };
      const calls = report.tools.names.flatMap((name) => ['--call', `${name}=${JSON.stringify(input)}`]);
      return {
        ms: await timed(() => audit(home, [...calls, ...target(home)])),
        bare: await timed(() => audit(home, ['--unconfined', ...calls, ...target(home)])),
        generated,
      };
    }),
};
