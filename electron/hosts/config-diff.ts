// The lines that a change to a config touches, fit to be shown.
import type { DiffLine } from '../../shared/configs.ts';
import { maskLine } from './config-masking.ts';
import { changedLines, type PlacedLine } from './line-diff.ts';

const LONGEST_LINE = 1500;
/** How much of a long line is shown before the change. */
const LEAD = 100;

type Secrets = [name: string, value: string][];

function masked(lines: PlacedLine[], secrets: Secrets): DiffLine[] {
  const longestFirst = secrets
    .flatMap(([name, value]): Secrets => [
      [name, value],
      [name, JSON.stringify(value).slice(1, -1)],
    ])
    .toSorted(([, a], [, b]) => b.length - a.length);
  return lines.map(({ above, ...line }) => ({ ...line, text: maskLine(line.text, above, longestFirst) }));
}

/** Of a config on one line, the part around the change is shown. */
function clipped(lines: DiffLine[]): DiffLine[] {
  const [removed = '', added = ''] = ['-', '+'].map((sign) => lines.find((line) => line.sign === sign)?.text);
  let alike = 0;
  while (alike < removed.length && removed[alike] === added[alike]) alike++;
  return lines.map((line) => {
    if (line.text.length <= LONGEST_LINE) return line;
    const start = line.sign === ' ' ? 0 : Math.max(0, alike - LEAD);
    return { ...line, text: `${start > 0 ? '…' : ''}${line.text.slice(start, start + LONGEST_LINE)}…` };
  });
}

/** Masking comes first, because a secret that has been cut is no longer recognised. */
export function diffConfig(before: string, after: string, secrets: Secrets): DiffLine[] {
  return clipped(masked(changedLines(before, after), secrets));
}
