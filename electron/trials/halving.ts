// Searches for the smallest set of names with which something works, in about k·log n trials.

/** Why it failed with only these names, or undefined if it worked. */
export type Trial = (names: string[]) => Promise<string | undefined>;

export type Least = { state: 'found'; names: string[] } | { state: 'flaky' | 'fails'; reason: string };

/** An answer is believed only once it has been seen this often. */
const CONFIRMATIONS = 2;
const FLAKY = 'The same environment both worked and failed';

async function failuresOf(trial: Trial, names: string[]): Promise<string[]> {
  const failures = [];
  for (let turn = 0; turn < CONFIRMATIONS; turn++) failures.push(await trial(names));
  return failures.filter((failure) => failure !== undefined);
}

/**
 * Halves for the shortest run of candidates that works: its last name is needed, and nothing after it is.
 * Names that only work together are found one after the other. Returns each with the set that failed without it.
 */
async function halve(candidates: string[], trial: Trial): Promise<Map<string, string[]>> {
  const needed = new Map<string, string[]>();
  for (let enough = candidates.length; enough > 0 && (await trial([...needed.keys()])); enough--) {
    const withFirst = (count: number): string[] => [...needed.keys(), ...candidates.slice(0, count)];
    for (let tooFew = 0; enough - tooFew > 1;) {
      const middle = (tooFew + enough) >> 1;
      if (await trial(withFirst(middle))) tooFew = middle;
      else enough = middle;
    }
    needed.set(candidates[enough - 1] ?? '', withFirst(enough - 1));
  }
  return needed;
}

/** Where either of two names would do, the earlier is chosen. `likely` is tried first, to narrow the search. */
export async function findLeast(candidates: string[], likely: string[], trial: Trial): Promise<Least> {
  const flaky = (failure = ''): Least => ({ state: 'flaky', reason: `${FLAKY}. ${failure}`.trim() });
  const atFirst = await failuresOf(trial, candidates);
  if (atFirst.length > 0)
    return atFirst.length < CONFIRMATIONS
      ? flaky(atFirst[0])
      : { state: 'fails', reason: `It fails even with every variable. ${atFirst[0]}` };

  const narrowed = likely.length < candidates.length / 2 && !(await trial(likely));
  const needed = await halve(narrowed ? likely : candidates, trial);
  let names = [...needed.keys()];
  for (const [name, failedWithout] of needed) {
    const others = names.filter((other) => other !== name);
    const failures = await failuresOf(trial, others);
    if (failures.length === CONFIRMATIONS) continue;
    // Either a trial lied, or this name was needed only beside one that has since been dropped.
    if (failures.length > 0 || (await failuresOf(trial, failedWithout)).length < CONFIRMATIONS)
      return flaky(failures[0]);
    names = others;
  }
  const [atLast] = await failuresOf(trial, names);
  return atLast === undefined ? { state: 'found', names: names.toSorted() } : flaky(atLast);
}
