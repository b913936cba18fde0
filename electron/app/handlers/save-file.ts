import { writeFile } from 'node:fs/promises';
import type { FileDialogs } from '../file-dialogs.ts';
import { cannotWrite } from '../../base/write-failure.ts';

/** Asks where, and writes there. Gives nothing when the user backs out. */
export async function saveFile(
  dialogs: FileDialogs,
  name: string,
  content: string | Buffer,
): Promise<string | undefined> {
  const path = await dialogs.save(name);
  if (path === undefined) return undefined;
  await writeFile(path, content).catch((error: unknown) => {
    throw cannotWrite(path, error);
  });
  return path;
}
