// The lines that differ between two texts, with their neighbours.
import { diffArrays } from 'diff';
import type { DiffLine } from '../../shared/configs.ts';

const CONTEXT = 2;
/** Aligning takes the square of this. Beyond it, the changed part is shown as removed and added whole. */
const MOST_EDITS = 2000;

/** A line of a diff, with the line that stands above it in its own text. */
export type PlacedLine = DiffLine & { above: string };

type Run = [sign: DiffLine['sign'], count: number];

/** The ends that are alike are set aside first, so that they stay out of a change that is too large to align. */
function runsOf(before: string[], after: string[]): Run[] {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [old, now] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const changes = diffArrays(old, now, { maxEditLength: MOST_EDITS });
  const middle: Run[] = changes?.map(({ added, removed, count }) => [added ? '+' : removed ? '-' : ' ', count]) ?? [
    ['-', old.length],
    ['+', now.length],
  ];
  return [[' ', head], ...middle, [' ', tail]];
}

export function changedLines(beforeText: string, afterText: string): PlacedLine[] {
  const [before, after] = [beforeText.split(/\r?\n/), afterText.split(/\r?\n/)];
  const runs = runsOf(before, after);
  const lines: PlacedLine[] = [];
  let [inBefore, inAfter] = [0, 0];
  for (const [index, [sign, count]] of runs.entries()) {
    const [source, start] = sign === '+' ? [after, inAfter] : [before, inBefore];
    for (let offset = 0; offset < count; offset++) {
      const followsChange = index > 0 && offset < CONTEXT;
      const precedesChange = index < runs.length - 1 && offset >= count - CONTEXT;
      if (sign === ' ' && !followsChange && !precedesChange) continue;
      const at = start + offset;
      lines.push({
        sign,
        text: source[at] ?? '',
        line: sign === '+' ? undefined : at + 1,
        above: source[at - 1] ?? '',
      });
    }
    if (sign !== '+') inBefore += count;
    if (sign !== '-') inAfter += count;
  }
  return lines.some(({ sign }) => sign !== ' ') ? lines : [];
}
