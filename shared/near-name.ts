// The name that the user probably meant.
const LONGEST_COMPARED = 128;

const lettersOf = (name: string): string => name.toLowerCase().replace(/[\s_./-]/g, '');

/** How many letters have to be added, removed, changed or swapped with a neighbour. */
function editsBetween(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  const at = (i: number, j: number): number => rows[i]?.[j] ?? Infinity;
  for (let i = 1; i <= a.length; i++) {
    const row = (rows[i] = [i]);
    for (let j = 1; j <= b.length; j++) {
      const changed = at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(i - 2, j - 2) + 1 : Infinity;
      row[j] = Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, changed, swapped);
    }
  }
  return at(a.length, b.length);
}

/** Case and separators do not count. Nothing if `typed` is itself among the names, or none is close. */
export function nearName(typed: string, names: string[]): string | undefined {
  const wanted = lettersOf(typed);
  if (names.includes(typed) || wanted.length > LONGEST_COMPARED) return undefined;
  let nearest: string | undefined;
  let allowed = Math.min(2, Math.floor(wanted.length / 4));
  for (const name of names) {
    const letters = lettersOf(name);
    if (Math.abs(letters.length - wanted.length) > allowed) continue;
    const edits = editsBetween(wanted, letters);
    if (edits <= allowed) [nearest, allowed] = [name, edits - 1];
  }
  return nearest;
}
