import { expect, test } from 'vitest';
import { oneLine, table } from '../../shared/format.ts';

test('white space around a line break becomes one space, and any other run stays, however long', () => {
  const run = ' '.repeat(1_000_000);
  expect(oneLine(`a \r\n b\tc${run}d`)).toBe(`a b c${run}d`);
});

test('a long cell leaves the columns aligned', () => {
  const [long, huge] = ['l'.repeat(60), 'h'.repeat(200)];
  const lines = table([
    ['a', 'short', 'X'],
    ['b', long, 'X'],
    ['c', huge, 'X'],
    ['d', '', `X${huge}`],
  ]).split('\n');
  expect(lines.map((line) => line.indexOf('X'))).toEqual([65, 65, -1, 65, 65]);
});
