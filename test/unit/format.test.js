import { expect, test } from 'vitest';
import { oneLine } from '../../shared/format.ts';

test('white space around a line break becomes one space, and any other run stays, however long', () => {
  const run = ' '.repeat(1_000_000);
  expect(oneLine(`a \r\n b\tc${run}d`)).toBe(`a b c${run}d`);
});
