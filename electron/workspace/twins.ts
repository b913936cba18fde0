// Whether a server that is being added is saved already, and what to call it if it is not.
import { displayName, type Profile } from '../../shared/profile.ts';
import { liftSecrets } from '../storage/profile-texts.ts';

const COPY_NUMBER = / \(\d+\)$/;

/** `typed` as it would be saved over `saved`. A command says nothing of reloading, so those options stay. */
export function inPlaceOf(saved: Profile, typed: Profile): Profile {
  const wasNamedApart = displayName(saved).replace(COPY_NUMBER, '') === displayName(typed);
  return {
    ...typed,
    id: saved.id,
    name: wasNamedApart ? saved.name : typed.name,
    reload: typed.reload ?? saved.reload,
    reloadPaths: typed.reloadPaths ?? saved.reloadPaths,
    reloadBuild: typed.reloadBuild ?? saved.reloadBuild,
  };
}

/** Commands and scripts find a server by its name, so a second `notes` becomes `notes (2)`. */
export function namedApart(typed: Profile, others: Profile[]): Profile {
  const taken = new Set(others.map(displayName));
  let named = typed;
  for (let copy = 2; taken.has(displayName(named)); copy++)
    named = { ...typed, name: `${displayName(typed)} (${copy})` };
  return named;
}

const targets = new WeakMap<Profile, string>();

/** What a profile starts or connects to, without its secrets. It is kept, since an import asks for each pair. */
export function targetOf(profile: Profile): string {
  let target = targets.get(profile);
  if (target === undefined) {
    const { command, arguments: args, endpoint } = liftSecrets(profile).profile;
    targets.set(profile, (target = JSON.stringify([command, args, endpoint])));
  }
  return target;
}
