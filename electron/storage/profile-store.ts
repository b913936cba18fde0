import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Profile, profileSchema, type ProfileSettings } from '../../shared/profile.ts';
import { withLock } from '../base/file-lock.ts';
import { RecordFolder } from './record-folder.ts';
import { storedProfile, toStored } from './stored-profile.ts';

/** Ids sort in the order of creation. */
export function newProfile(settings: ProfileSettings): Profile {
  return profileSchema.parse({ ...settings, id: `${Date.now().toString(36)}-${randomBytes(3).toString('hex')}` });
}

/** For work that decides by what is saved, such as an import. No other such work runs meanwhile. */
export function withServersLocked<Value>(dataFolder: string, work: () => Promise<Value>): Promise<Value> {
  return withLock(join(dataFolder, 'servers'), work);
}

export class ProfileStore {
  private readonly folder: string;
  private readonly records: RecordFolder<Omit<Profile, 'id'>>;

  constructor(dataFolder: string, onUnreadable: (message: string) => void) {
    this.folder = join(dataFolder, 'servers');
    this.records = new RecordFolder(this.folder, storedProfile, onUnreadable);
  }

  readAll(): Profile[] {
    return Array.from(this.records.readAll(), ([id, settings]) => ({ id, ...settings }));
  }

  has(id: string): boolean {
    return existsSync(join(this.folder, `${id}.json`));
  }

  /** Quietly undefined for a file that cannot be read, since an editor may be halfway through saving it. */
  find(id: string): Profile | undefined {
    const settings = new RecordFolder(this.folder, storedProfile, () => {}).find(id);
    return settings && { id, ...settings };
  }

  write({ id, ...settings }: Profile): void {
    this.records.write(id, toStored(settings));
  }

  watch(onChange: (id: string) => void): () => void {
    return this.records.watch(onChange);
  }

  remove(id: string): void {
    this.records.remove(id);
  }
}
