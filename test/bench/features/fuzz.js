import { execFileSync } from 'node:child_process';
import { cliScript, scratchEnvironment, serverScript } from '../../support/paths.js';
import { inScratchHome } from '../measure.js';

export const CASES = {
  // The target is 2,000 calls a second, which is 5,000 ms.
  'fuzz-10k-calls': () =>
    inScratchHome(async (home) => {
      const flags = ['--json', '--tool', 'trivial', '--runs', '10000'];
      const args = [cliScript, 'fuzz', ...flags, '--', process.execPath, serverScript('fragile.js')];
      const { took, calls } = JSON.parse(execFileSync(process.execPath, args, { env: scratchEnvironment(home) }));
      return { ms: took, callsASecond: Math.round((calls / took) * 1000) };
    }),
};
