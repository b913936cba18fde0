import { join } from 'node:path';
import { type Limits, limits, parseSize } from '../../shared/limits.ts';
import { parseOptions } from '../../shared/options.ts';
import { limitsSchema } from '../../shared/requests/limits.ts';
import { RecordFolder } from './record-folder.ts';

function records(dataFolder: string, onUnreadable: (message: string) => void = () => {}): RecordFolder<Limits> {
  return new RecordFolder(join(dataFolder, 'limits'), limitsSchema, onUnreadable);
}

/** Puts the user's limits in force. */
export function loadLimits(dataFolder: string, onUnreadable: (message: string) => void): void {
  Object.assign(limits, records(dataFolder, onUnreadable).readAll().get('traffic'));
}

/** Keeps them in force as other processes change them. Returns the function that stops it. */
export function followLimits(dataFolder: string): () => void {
  return records(dataFolder).watch(() => loadLimits(dataFolder, () => {}));
}

/** As it is stored now, whichever process stored it. While that cannot be read, everything is kept. */
export function keptSizeNow(dataFolder: string): number {
  loadLimits(dataFolder, () => {});
  return records(dataFolder).isUnreadable('traffic') ? Infinity : limits.keptSize;
}

/** Takes the limits that are to change, as typed. The others stay as they are stored. */
export function saveLimits(dataFolder: string, typed: Partial<Record<keyof Limits, string>>): void {
  const changes = Object.entries(typed).flatMap(([name, text]) =>
    text === undefined
      ? []
      : [[name, name === 'nesting' ? Number(text.replace(/,(?=\d{3}\b)/g, '')) : (parseSize(text) ?? text)]],
  );
  loadLimits(dataFolder, () => {});
  const changed = parseOptions(limitsSchema, { ...limits, ...Object.fromEntries(changes) });
  records(dataFolder).write('traffic', changed);
  Object.assign(limits, changed);
}
