// Commands that edit a host's config. Each shows its diff first.
import { currentMachine } from '../environment/machine.ts';
import type { PlannedChange } from '../hosts/config-change.ts';
import { planTap, planUntap } from '../hosts/tapping.ts';
import { dataFolder } from '../storage/data-folder.ts';
import { askFor, namedEntry } from './configured.ts';
import type { Context } from './planning.ts';
import { EXIT } from './terminal.ts';

export function describeChange({ shown: { file, diff, notes } }: PlannedChange): string {
  const lines = diff.map(({ sign, line, text }) => `${String(line ?? '').padStart(5)} ${sign} ${text}`);
  return [file, ...lines, '', ...notes].join('\n');
}

/** Writes a change that has been shown, if the user agrees. */
export async function applyIfAgreed(change: PlannedChange, { invocation, terminal }: Context): Promise<void> {
  const agreed =
    invocation.flags.yes || (process.stdin.isTTY && /^y/i.test(await askFor({ id: 'Make this change? (y/N)' })));
  if (!agreed) return terminal.note('Nothing was changed. --yes makes the change.');
  await change.apply();
  const { backup } = change.shown;
  terminal.note(`Changed.${backup ? ` The file as it was: ${backup}` : ''}`);
}

export async function offer(change: PlannedChange, context: Context): Promise<number> {
  await context.terminal.write(describeChange(change));
  await applyIfAgreed(change, context);
  return EXIT.fine;
}

export async function addTap(context: Context): Promise<number> {
  const machine = currentMachine();
  const installation = { machine, dataFolder: dataFolder(machine), programFolder: context.programFolder };
  return offer(await planTap(await namedEntry(context.invocation.flags, machine), installation), context);
}

export async function removeTap(context: Context): Promise<number> {
  const machine = currentMachine();
  return offer(await planUntap(await namedEntry(context.invocation.flags, machine), machine), context);
}
