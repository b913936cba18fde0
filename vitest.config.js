import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Generous, because these limits only catch hangs: speed is the benchmark's business.
    testTimeout: 90_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
    include: [`test/{unit,integration,e2e${process.platform === 'win32' ? ',windows' : ''}}/**/*.test.js`],
    setupFiles: ['test/support/setup.js'],
    // Tests spend a third of their time waiting, so three keep two cores busy.
    maxWorkers: 3,
  },
});
