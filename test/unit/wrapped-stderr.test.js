import { expect, test } from 'vitest';
import { StderrReader } from '../../electron/transports/stdio/stderr-reader.ts';
import { memoryTimeline } from '../support/engine.js';

test('a secret that base64 wraps across lines of stderr is masked, and each other line stays an entry', () => {
  const value = 'made-up-secret-that-crosses-a-line';
  const lines = Buffer.from('.'.repeat(105) + value)
    .toString('base64')
    .match(/.{1,76}/g);
  const { timeline, entries } = memoryTimeline([{ name: 'KEY', value }]);
  const heard = [];
  const written = [...lines, 'f'.repeat(40), 'e'.repeat(40)];
  new StderrReader(timeline, (line) => heard.push(line)).push(`${written.join('\n')}\n`);
  expect(heard).toEqual(written);
  expect(entries.map(({ text, leak }) => [text, leak])).toEqual([
    [lines[0], undefined],
    [expect.stringMatching(/^(Li4u)+\[masked:KEY\]$/), ['KEY']],
    ['[masked:KEY]Q==', ['KEY']],
    ...written.slice(-2).map((line) => [line, undefined]),
  ]);
});

test.each(['stderr', 'stdout'])(
  'on %s, a secret wrapped over lines that arrive apart is masked once it is known',
  (kind) => {
    const value = 'made-up-secret-that-crosses-two-line-ends-0123456789abcdefghij';
    const lines = Buffer.from('.'.repeat(20) + value + '.'.repeat(40))
      .toString('hex')
      .match(/.{1,60}/g);
    const { timeline, entries } = memoryTimeline([{ name: 'KEY', value }]);
    for (const text of lines) timeline.report({ kind, text });
    expect(entries.map(({ text, leak }) => [text, leak])).toEqual([
      [lines[0], undefined],
      ['[masked:KEY]', ['KEY']],
      [`[masked:KEY]${'2e'.repeat(8)}`, ['KEY']],
      ...lines.slice(3).map((line) => [line, undefined]),
    ]);
  },
);
