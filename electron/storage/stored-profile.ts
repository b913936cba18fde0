// A saved server as its file holds it.
import * as z from 'zod';
import { type Profile, profileSchema } from '../../shared/profile.ts';
import { fromFolder, isRelative } from '../environment/paths.ts';

type Settings = Omit<Profile, 'id'>;

/**
 * The file's name is the id, so a copied file is a new server. In a file without `envFilesFrom`, a relative .env file
 * starts from Porthole's own folder, as it did in 0.1.0.
 */
export const storedProfile = profileSchema
  .omit({ id: true })
  .extend({ envFilesFrom: z.literal('workingDirectory').optional() })
  .transform(({ envFilesFrom, ...settings }): Settings => {
    const { environment, workingDirectory } = settings;
    if (envFilesFrom || !workingDirectory) return settings;
    const files = environment.files.map((file) => fromFolder(process.cwd(), file));
    return { ...settings, environment: { ...environment, files } };
  });

export function toStored(settings: Settings): Settings & { envFilesFrom?: 'workingDirectory' } {
  return settings.environment.files.some(isRelative) ? { ...settings, envFilesFrom: 'workingDirectory' } : settings;
}
