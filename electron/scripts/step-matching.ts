// Which step of an earlier run each step of an edited script is. A key ends in a count of the steps that send the
// same, so removing or adding one of those shifts the keys of the others.

interface Keyed {
  key: string;
  title?: string;
}

/** Keeping the order counts for more than a title, and that for more than a key. */
const WEIGHTS = { inOrder: 4, title: 2, key: 1 };

const sentBy = ({ key }: Keyed): string => key.replace(/-\d+$/, '');

function likeness(step: Keyed, earlier: Keyed): number {
  return (
    WEIGHTS.inOrder + (step.title === earlier.title ? WEIGHTS.title : 0) + (step.key === earlier.key ? WEIGHTS.key : 0)
  );
}

/** The heaviest common subsequence, from each key to the earlier one. */
function matchInOrder(steps: Keyed[], earlier: Keyed[]): Map<string, string> {
  const [sent, sentEarlier] = [steps.map(sentBy), earlier.map(sentBy)];
  const width = earlier.length + 1;
  const table = new Uint32Array((steps.length + 1) * width);
  const best = (row: number, column: number): number => table[row * width + column] ?? 0;
  for (const [row, step] of steps.entries())
    for (const [column, other] of earlier.entries()) {
      const paired = sent[row] === sentEarlier[column] ? best(row, column) + likeness(step, other) : 0;
      table[(row + 1) * width + column + 1] = Math.max(paired, best(row, column + 1), best(row + 1, column));
    }
  const matches = new Map<string, string>();
  for (let [row, column] = [steps.length, earlier.length]; row > 0 && column > 0;) {
    if (best(row, column) === best(row, column - 1)) column--;
    else if (best(row, column) === best(row - 1, column)) row--;
    else matches.set(steps[--row]?.key ?? '', earlier[--column]?.key ?? '');
  }
  return matches;
}

/** From the key of each step to the key that it had in `earlier`. A step that was not there is left out. */
export function matchSteps(steps: Keyed[], earlier: Keyed[]): Map<string, string> {
  const isUnchanged = steps.length === earlier.length && steps.every(({ key }, index) => key === earlier[index]?.key);
  if (isUnchanged) return new Map(steps.map(({ key }) => [key, key]));
  const matches = matchInOrder(steps, earlier);
  const taken = new Set(matches.values());
  // Those that are left have been moved.
  const left = earlier.filter(({ key }) => !taken.has(key));
  for (const step of steps.filter(({ key }) => !matches.has(key))) {
    const [found] = left
      .filter((other) => sentBy(other) === sentBy(step))
      .toSorted((a, b) => likeness(step, b) - likeness(step, a));
    if (!found) continue;
    matches.set(step.key, found.key);
    left.splice(left.indexOf(found), 1);
  }
  return matches;
}
