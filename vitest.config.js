import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const SLOWEST_FIRST = ['/test/e2e/', '/test/integration/', '/test/unit/'];
const rank = ({ moduleId }) => SLOWEST_FIRST.findLastIndex((folder) => moduleId.includes(folder));

/** Short files go last, so that no core is idle while a long one ends. A file's size alone says little. */
class LongFilesFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    // Generous, because these limits only catch hangs: speed is the benchmark's business.
    testTimeout: 90_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
    include: [`test/{unit,integration,e2e${process.platform === 'win32' ? ',windows' : ''}}/**/*.test.js`],
    setupFiles: ['test/support/setup.js'],
    // A worker loads Playwright and the engine once for all its files, so a test must undo what it changes globally.
    isolate: false,
    sequence: { sequencer: LongFilesFirst },
    // Tests spend about half their time waiting, so four keep two cores busy.
    maxWorkers: 4,
  },
});
