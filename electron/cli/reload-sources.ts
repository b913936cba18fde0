// From --reload and its flags to what is watched.
import { resolve } from 'node:path';
import { Failure } from '../../shared/failure.ts';
import type { Profile } from '../../shared/profile.ts';
import { currentMachine } from '../environment/machine.ts';
import { expandHome } from '../environment/paths.ts';
import { type Sources, sourcesOf } from '../reload/project.ts';
import type { Reloader } from '../reload/reload-loop.ts';
import { dataFolder } from '../storage/data-folder.ts';
import { buildDigest, reloadRecords } from '../storage/reload-records.ts';
import type { Context } from './planning.ts';

function allowedBuildOf({ terminal }: Context, { id, reloadBuild }: Profile): string | undefined {
  if (!reloadBuild?.trim()) return undefined;
  const record = reloadRecords(dataFolder(currentMachine()), (message) => terminal.note(message)).find(id);
  if (record?.allowedBuild === buildDigest(reloadBuild)) return reloadBuild;
  throw new Failure('input', "This server's build command has not been allowed.", {
    evidence: reloadBuild,
    hint: 'Allow it in the app, or give it with --reload-build.',
  });
}

/** Takes profiles whose references are resolved. The first that has sources is the one that is built. */
export function sourcesFor(context: Context, profiles: Profile[]): Sources {
  const { flags } = context.invocation;
  const machine = currentMachine();
  const paths = flags['reload-path']?.map((path) =>
    path.replace(/^(!?)(.*)/s, (_, not: string, rest: string) => not + resolve(expandHome(rest, machine))),
  );
  const [first, ...others] = profiles.flatMap((profile) => {
    const reloadBuild = flags['reload-build'] ?? allowedBuildOf(context, profile);
    return sourcesOf({ ...profile, reloadPaths: paths ?? profile.reloadPaths, reloadBuild }, machine) ?? [];
  });
  if (first) return { ...first, others };
  throw new Failure('input', 'There is nothing to watch: the server has no local project.', {
    hint: 'Name its files or folders with --reload-path.',
  });
}

export function notesOn({ terminal }: Context): Pick<Reloader, 'onTrouble' | 'onOwnFile'> {
  return {
    onTrouble: (error) => terminal.complain(error),
    onOwnFile: (name) =>
      terminal.note(terminal.shown.mask(`[reload] The server seems to write ${name}, so it is left out.`)),
  };
}
