// The project in which a server's stack traces may name files.
import { dirname, resolve } from 'node:path';
import type { LaunchPlan } from '../connections/launch-plan.ts';
import type { Project } from '../debugging/project-files.ts';
import { sourcesOf } from './project.ts';

export function sourceProjectOf({ profile, machine }: LaunchPlan): Project | undefined {
  const { project, entries = [] } = sourcesOf({ ...profile, reloadPaths: [] }, machine) ?? {};
  const cwd = resolve(machine.cwd, profile.workingDirectory ?? '');
  const script = entries.at(-1);
  if (project) return { folder: project, cwd };
  return script === undefined ? undefined : { folder: dirname(script), cwd, only: entries };
}
