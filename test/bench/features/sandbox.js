import { packageScript } from '../../support/paths.js';
import { command } from '../cases.js';

const audit = (...flags) =>
  command([
    'audit',
    ...flags,
    '--call',
    'echo={"message":"a"}',
    '--',
    process.execPath,
    packageScript('server-everything'),
  ]);

// Here `bare` is the same audit with no sandbox.
export const CASES = {
  'cli-audit-confined': async () => ({ ms: await audit(), bare: await audit('--unconfined') }),
};
