// From TARGET and its flags to a profile.
import { Failure } from '../../shared/failure.ts';
import { DEMO_SETTINGS, displayName, type Profile } from '../../shared/profile.ts';
import { newProfile } from '../storage/profile-store.ts';
import type { Invocation } from './arguments.ts';
import { usageError } from './grammar/command.ts';
import type { Flag } from './grammar/flag.ts';
import { HTTP_FLAGS, STDIO_FLAGS, TARGET_FLAGS } from './grammar/target.ts';

const DECLARED: [string, Flag][] = Object.entries(TARGET_FLAGS);

/** Which flag sets each option, for error messages. */
export const FLAG_OF_OPTION: Partial<Record<string, string>> = Object.fromEntries(
  DECLARED.flatMap(([flag, { sets }]) => (sets?.option ? [[sets.option, flag]] : [])),
);

export function namesTarget({ flags, program }: Invocation): boolean {
  return program !== undefined || flags.url !== undefined || flags.server !== undefined || flags.demo === true;
}

function findSaved(name: string, saved: Profile[]): Profile {
  const [match, another] = saved.filter((profile) => displayName(profile) === name || profile.id === name);
  if (another)
    throw new Failure('input', `Several saved servers are named "${name}".`, {
      hint: `Rename one, or give an id: ${match?.id}, ${another.id}.`,
    });
  if (match) return match;
  throw new Failure('input', `No saved server is named "${name}".`, {
    hint: saved.length > 0 ? `Saved: ${saved.map(displayName).join(', ')}.` : 'None has been saved yet.',
  });
}

function baseProfile({ flags, program, configured }: Invocation, saved: () => Profile[]): Profile {
  if (flags.config !== undefined && flags.server === undefined)
    throw usageError('--config needs --server NAME. porthole import FILE --dry-run lists the names.');
  if ([program, flags.url, flags.server, flags.demo].filter((given) => given !== undefined).length !== 1) {
    throw usageError('Name one server: -- COMMAND, --url URL, --server NAME or --demo.');
  }
  if (flags.server !== undefined) return configured ?? findSaved(flags.server, saved());
  if (flags.url !== undefined) return newProfile({ transport: 'http' });
  if (program) return newProfile({ transport: 'stdio', command: program[0] ?? '', arguments: program.slice(1) });
  return newProfile(DEMO_SETTINGS[Object.keys(flags).some((flag) => flag in HTTP_FLAGS) ? 'http' : 'stdio']);
}

export function profileFor(invocation: Invocation, cwd: string, saved: () => Profile[]): Profile {
  const { flags } = invocation;
  const base = baseProfile(invocation, saved);
  const misplaced = Object.keys(flags).find((flag) => flag in (base.transport === 'stdio' ? HTTP_FLAGS : STDIO_FLAGS));
  if (misplaced)
    throw usageError(`--${misplaced} does not apply to ${base.transport === 'stdio' ? 'a stdio' : 'an HTTP'} server.`);
  const given: Record<string, unknown> = flags;
  let profile = base;
  for (const [flag, { sets }] of DECLARED) {
    if (sets && given[flag] !== undefined) profile = { ...profile, ...sets.apply(profile, given[flag], { flag, cwd }) };
  }
  return profile;
}
