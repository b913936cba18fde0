import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineSplitter } from '../../electron/base/line-splitter.ts';
import { StderrReader } from '../../electron/transports/stdio/stderr-reader.ts';
import { cutAt, cuts } from '../support/cuts.js';
import { memoryTimeline } from '../support/engine.js';

const lines = fc.array(fc.tuple(fc.stringMatching(/^[a-c {}é读]{0,9}$/), fc.constantFrom('\n', '\r\n')));

test('property: lines do not depend on how the text arrives', () => {
  fc.assert(
    fc.property(lines, cuts, (written, places) => {
      const read = [];
      const splitter = new LineSplitter((line) => read.push(line), 100, expect.unreachable);
      const stderr = memoryTimeline();
      const reader = new StderrReader(stderr.timeline);
      for (const chunk of cutAt(written.flat().join(''), places))
        for (const target of [splitter, reader]) target.push(chunk);
      expect(read).toEqual(written.map(([line]) => line));
      expect(stderr.texts('stderr')).toEqual(read);
    }),
  );
});

test('the limit counts bytes, whether or not the line has ended', () => {
  const overflows = [];
  const splitter = new LineSplitter(
    () => {},
    6,
    (piece) => overflows.push(piece),
  );
  for (const chunk of ['读读\n', '读读a\n', '读', '读', 'b']) splitter.push(chunk);
  expect(overflows).toEqual(['读读a', '读读b']);
});

test('a secret that straddles the cut in an over-long stderr line is still masked', () => {
  const log = memoryTimeline([{ name: 'KEY', value: 'made-up-straddling-secret' }]);
  const reader = new StderrReader(log.timeline);
  reader.push(`${'x'.repeat(4 * 2 ** 20)}made-up-stra`);
  reader.push('ddling-secret\n');
  expect(log.texts('stderr').join('').slice(-20)).toBe('xxxxxxxx[masked:KEY]');
});
