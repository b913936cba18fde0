import { join } from 'node:path';
import { formatCount, table } from '../../shared/format.ts';
import { limits, sizeAsTyped } from '../../shared/limits.ts';
import { withLock } from '../base/file-lock.ts';
import { currentMachine } from '../environment/machine.ts';
import { dataFolder } from '../storage/data-folder.ts';
import { loadLimits, saveLimits } from '../storage/stored-limits.ts';
import type { Context } from './planning.ts';
import { EXIT } from './terminal.ts';

export async function showLimits({ invocation: { flags }, terminal }: Context): Promise<number> {
  const folder = dataFolder(currentMachine());
  const typed = { nesting: flags.nesting, captureSize: flags['capture-size'], keptSize: flags['kept-size'] };
  loadLimits(folder, (message) => terminal.note(message));
  if (Object.values(typed).some((text) => text !== undefined))
    await withLock(join(folder, 'limits'), () => saveLimits(folder, typed));
  const rows = [
    ['nesting', formatCount(limits.nesting)],
    ['capture-size', sizeAsTyped(limits.captureSize)],
    ['kept-size', sizeAsTyped(limits.keptSize)],
  ];
  await terminal.write(flags.json ? JSON.stringify(limits) : table(rows));
  return EXIT.fine;
}
