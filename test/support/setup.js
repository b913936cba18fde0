import fc from 'fast-check';
import { beforeEach } from 'vitest';
import { whyLeftOut } from './left-out.js';

fc.configureGlobal({ seed: 20_260_728, numRuns: 200 });

beforeEach(({ task, skip }) => {
  const reason = whyLeftOut(task.file.filepath, task.fullTestName);
  if (reason) skip(reason);
});
