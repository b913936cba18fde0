import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { root, scratchEnvironment } from '../support/paths.js';
import { scratchFolder } from '../support/scratch.js';

test("with no display, `npm start` says so and shows the demo's tools and the next step, on one screen", async () => {
  const env = scratchEnvironment(scratchFolder(), { DISPLAY: undefined, CLOUD_SECRET: 'made-up-secret' });
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [join(root, 'build', 'tasks', 'start.js')], {
    env,
  });
  expect(stderr).toContain('there is no display');
  expect(stdout).toMatch(/slow_count.*Next:\n +npx porthole call echo/s);
  expect(stdout).not.toContain('CLOUD_SECRET');
  expect(stdout.split('\n').length).toBeLessThan(24);
});
