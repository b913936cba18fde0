import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changedLines } from '../../electron/hosts/line-diff.ts';

const signed = (lines, wanted) => lines.filter(({ sign }) => sign === wanted);
const numbered = (count, word) => Array.from({ length: count }, (_, n) => `${word} ${n}`);

test('property: a diff quotes the old lines by their numbers, and accounts for every new one', () => {
  const text = fc.array(fc.constantFrom('a', 'b', 'c', ''), { minLength: 1, maxLength: 30 });
  const property = fc.property(text, text, (before, after) => {
    const lines = changedLines(before.join('\n'), after.join('\r\n'));
    for (const { line, text: shown } of lines) if (line) expect(shown).toBe(before[line - 1]);
    const kept = before.filter((_, at) => !signed(lines, '-').some(({ line }) => line === at + 1));
    expect([...kept, ...signed(lines, '+').map((line) => line.text)].toSorted()).toEqual(after.toSorted());
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('two changes far apart in a long text show only their neighbours', () => {
  const before = numbered(100_000, 'line');
  const lines = changedLines(before.join('\n'), before.with(10, 'x').with(99_000, 'y').join('\n'));
  expect(lines.map(({ sign }) => sign).join('')).toBe('  -+    -+  ');
  expect(signed(lines, '+').map(({ above }) => above)).toEqual(['line 9', 'line 98999']);
});

test('a change too large to align is shown whole, without the ends that are alike', () => {
  const around = (word) => [...numbered(9, 'head'), ...numbered(1100, word), ...numbered(9, 'tail')].join('\n');
  const lines = changedLines(around('old'), around('new'));
  expect([' ', '-', '+'].map((sign) => signed(lines, sign).length)).toEqual([4, 1100, 1100]);
});
