// Auditing many servers at once, for the window and the command line alike.
import { availableParallelism } from 'node:os';
import { type NotRun, withFullStop } from '../../shared/audit-summary.ts';
import { toProblem } from '../../shared/failure.ts';
import type { Profile } from '../../shared/profile.ts';
import { openInputs } from '../hosts/configs/inputs.ts';
import type { Masker } from '../secrets/masker.ts';

/** An audit spends most of its time watching a server that is idle, so one for each core would leave them unused. */
export const AUDITS_AT_ONCE = 4 * availableParallelism();

/** Gives the results in the order of the items. Once `signal` is aborted, no further one is begun, and its result is left out. */
export async function inParallel<Item, Result>(
  items: Item[],
  atOnce: number,
  signal: AbortSignal,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const takeTurns = async (): Promise<void> => {
    for (const [index, item] of queue) if (!signal.aborted) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: Math.min(atOnce, items.length) }, takeTurns));
  return results;
}

/** Why a server cannot be audited with nobody there to decide, if that is so. */
export function whyLeftOut(profile: Profile): NotRun | undefined {
  if (profile.transport === 'http')
    return { label: 'remote', reason: 'It runs elsewhere, where no sandbox can hold it. Audit it by itself.' };
  const inputs = openInputs(profile).map(({ id }) => id);
  return inputs.length > 0 ? { label: 'needs input', reason: `It needs a value for ${inputs.join(', ')}.` } : undefined;
}

export function notRunBecause(error: unknown, masker: Masker): NotRun {
  const { message, hint } = toProblem(error, masker.mask);
  return { label: 'not run', reason: [message, hint].flatMap((text) => (text ? withFullStop(text) : [])).join(' ') };
}
