// The lines that a change to a config touches, masked.
import type { DiffLine } from '../../shared/configs.ts';
import { maskLine } from './config-masking.ts';

const CONTEXT = 2;
const LARGEST_TABLE = 4_000_000;
const LONGEST_LINE = 1500;

function align(before: string[], after: string[]): Omit<DiffLine, 'line'>[] {
  const width = after.length + 1;
  const common = new Uint32Array(before.length * after.length > LARGEST_TABLE ? 0 : (before.length + 1) * width);
  const shared = (i: number, j: number): number => common[i * width + j] ?? 0;
  for (let i = common.length > 0 ? before.length - 1 : -1; i >= 0; i--)
    for (let j = after.length - 1; j >= 0; j--)
      common[i * width + j] =
        before[i] === after[j] ? shared(i + 1, j + 1) + 1 : Math.max(shared(i + 1, j), shared(i, j + 1));
  const lines: Omit<DiffLine, 'line'>[] = [];
  for (let i = 0, j = 0; i < before.length || j < after.length;) {
    const sign = before[i] === after[j] ? ' ' : i < before.length && shared(i + 1, j) >= shared(i, j + 1) ? '-' : '+';
    lines.push({ sign, text: (sign === '+' ? after[j] : before[i]) ?? '' });
    if (sign !== '+') i++;
    if (sign !== '-') j++;
  }
  return lines;
}

export function diffConfig(
  beforeText: string,
  afterText: string,
  secrets: [name: string, value: string][],
): DiffLine[] {
  const [before = [], after = []] = [beforeText, afterText].map((text) => text.split(/\r?\n/));
  let [head, tail] = [0, 0];
  while (head < before.length && before[head] === after[head]) head++;
  while (tail < Math.min(before.length, after.length) - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  [head, tail] = [Math.max(0, head - CONTEXT), Math.max(0, tail - CONTEXT)];
  let line = head;
  const lines = align(before.slice(head, before.length - tail), after.slice(head, after.length - tail)).map((one) => ({
    ...one,
    line: one.sign === '+' ? undefined : ++line,
  }));
  const known = secrets
    .flatMap(([name, value]): [string, string][] => [
      [name, value],
      [name, JSON.stringify(value).slice(1, -1)],
    ])
    .toSorted(([, a], [, b]) => b.length - a.length);
  const above = (at: number): string => {
    const { sign, line: number = 0 } = lines[at] ?? {};
    return (sign === '+' ? lines[at - 1]?.text : before[number - 2]) ?? '';
  };
  const shown = lines.flatMap((one, at) =>
    lines.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some(({ sign }) => sign !== ' ')
      ? [{ ...one, text: maskLine(one.text, above(at), known) }]
      : [],
  );
  // Of a config on one line, the part around the change is shown.
  const [removed = '', added = ''] = ['-', '+'].map((sign) => shown.find((one) => one.sign === sign)?.text);
  let from = 0;
  while (from < removed.length && removed[from] === added[from]) from++;
  return shown.map((one) => {
    const start = one.sign === ' ' ? 0 : Math.max(0, from - 100);
    const cut = `${start > 0 ? '…' : ''}${one.text.slice(start, start + LONGEST_LINE)}…`;
    return one.text.length > LONGEST_LINE ? { ...one, text: cut } : one;
  });
}
