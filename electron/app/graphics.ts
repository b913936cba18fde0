import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** From this version on, the GL libraries are part of the executable. */
const FIRST_WITH_BUILT_IN_GL = 44;

/** The stand-in runtime of the set-up comes without them. */
export function lacksGraphicsLibraries(platform: NodeJS.Platform, version: string, executable: string): boolean {
  if (platform !== 'linux' || parseInt(version) >= FIRST_WITH_BUILT_IN_GL) return false;
  return !existsSync(join(dirname(executable), 'libEGL.so'));
}
