import { writeFile } from 'node:fs/promises';
import { Failure, messageOf } from '../../../shared/failure.ts';
import type { FileDialogs } from '../file-dialogs.ts';

/** Asks where, and writes there. Gives nothing when the user backs out. */
export async function saveFile(
  dialogs: FileDialogs,
  name: string,
  content: string | Buffer,
): Promise<string | undefined> {
  const path = await dialogs.save(name);
  try {
    if (path) await writeFile(path, content);
    return path;
  } catch (error) {
    throw new Failure('storage', `The file could not be saved: ${messageOf(error)}`);
  }
}
