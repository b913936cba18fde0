import { expect, test } from 'vitest';
import { summaryOfRun } from '../../renderer/scripts/run-summary.ts';

test.each([
  [true, true, ' The recording still has an answer for each.'],
  [false, true, ''],
  [true, false, ''],
])(
  'the recording is promised only if it answers the step that did not run (%s) and the failed one (%s)',
  (left, failed, promise) => {
    const steps = [
      { key: 'slide', kind: 'slide', rehearsed: false },
      { key: 'left', kind: 'call', rehearsed: left },
      { key: 'failed', kind: 'call', rehearsed: failed },
    ];
    const run = { purpose: 'rehearsal', forecasts: {}, outcomes: { failed: { failures: ['No'] } } };
    expect(summaryOfRun(steps, run)).toEqual({
      text: `1 step failed. 1 step did not run.${promise}`,
      failed: [{ index: 2, fault: 'No' }],
    });
  },
);
