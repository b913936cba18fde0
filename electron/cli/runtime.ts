// What starting Electron takes on each system.
import { existsSync, readFileSync } from 'node:fs';
import { Failure } from '../../shared/failure.ts';
import { allowUserNamespaces, APPARMOR_RESTRICTION } from '../base/apparmor.ts';

export function runtimeArguments(entry: string[], args: string[], isRoot = process.getuid?.() === 0): string[] {
  // Chromium refuses to start as root with its sandbox on.
  const switches = isRoot ? ['--no-sandbox'] : [];
  // Without the dashes, Chromium obeys those of our flags that it knows, and on Windows exits if a word follows a URL.
  return [...switches, ...entry, '--', ...args];
}

const appArmorRestricts = (): boolean =>
  existsSync(APPARMOR_RESTRICTION) && readFileSync(APPARMOR_RESTRICTION, 'utf8').trim() === '1';

/** Chromium traps when it cannot build its sandbox, and its own advice is to make a file setuid root. */
export function explainCrash(
  runtime: string,
  signal: NodeJS.Signals,
  restricted: () => boolean = appArmorRestricts,
): Failure | undefined {
  if (!['SIGTRAP', 'SIGABRT', 'SIGILL'].includes(signal) || !restricted()) return undefined;
  return new Failure('spawn', `The app ended with ${signal}, probably because AppArmor denies it its sandbox.`, {
    hint: `That is the default from Ubuntu 24.04 on. To allow it for this one program, run:\n${allowUserNamespaces('porthole-runtime', runtime)}`,
  });
}
