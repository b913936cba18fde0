import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { type Profile, profileSchema, type ProfileSettings } from '../../shared/profile.ts';
import { RecordFolder } from './record-folder.ts';

// The file's name is the id, so a copied file is a new server.
const storedProfile = profileSchema.omit({ id: true });

/** Ids sort in the order of creation. */
export function newProfile(settings: ProfileSettings): Profile {
  return profileSchema.parse({ ...settings, id: `${Date.now().toString(36)}-${randomBytes(3).toString('hex')}` });
}

export class ProfileStore {
  private readonly records: RecordFolder<Omit<Profile, 'id'>>;

  constructor(dataFolder: string, onUnreadable: (message: string) => void) {
    this.records = new RecordFolder(join(dataFolder, 'servers'), storedProfile, onUnreadable);
  }

  readAll(): Profile[] {
    return Array.from(this.records.readAll(), ([id, settings]) => ({ id, ...settings }));
  }

  write({ id, ...settings }: Profile): void {
    this.records.write(id, settings);
  }

  watch(onChange: (id: string, profile: Profile | undefined) => void): () => void {
    return this.records.watch((id, settings) => onChange(id, settings && { id, ...settings }));
  }

  remove(id: string): void {
    this.records.remove(id);
  }
}
