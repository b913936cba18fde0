// Python takes a compiled module for current if its source has the same size and was saved in the same second.
import { readdir, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

/** Removes what Python compiled from this file, so that a quick second save is not passed over. */
export async function forgetCompiled(source: string): Promise<void> {
  if (!source.endsWith('.py')) return;
  const cache = join(dirname(source), '__pycache__');
  const names = await readdir(cache).catch(() => []);
  const own = names.filter((name) => name.startsWith(`${basename(source, '.py')}.`) && name.endsWith('.pyc'));
  await Promise.allSettled(own.map((name) => rm(join(cache, name))));
}
