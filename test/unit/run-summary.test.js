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
      failed: [{ numbers: [3], fault: 'No' }],
    });
  },
);

function checked(...verdicts) {
  const steps = verdicts.map((_, key) => ({ key, kind: 'call' }));
  return summaryOfRun(steps, {
    purpose: 'check',
    outcomes: {},
    forecasts: verdicts.map((verdict) => ({ verdict, reason: 'No' })),
  });
}

test('a check vouches only for the steps that it sent, and names a fault once', () => {
  expect(checked('passes', 'passes').text).toBe('The check found nothing that would fail.');
  expect(checked('passes', 'unsure').text).toBe(
    'The check sent 1 step, which passed. 1 step could not be tried safely.',
  );
  expect(checked('unsure', 'unsure').text).toBe(
    'The check sent no step, so it cannot tell whether any would fail. 2 steps could not be tried safely.',
  );
  expect(checked('fails', 'passes', 'fails').failed).toEqual([{ numbers: [1, 3], fault: 'No' }]);
});
