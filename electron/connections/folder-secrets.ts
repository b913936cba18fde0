// Many servers load the .env of their working folder by themselves, so its secrets are known without being passed.
import { join } from 'node:path';
import { parse } from 'dotenv';
import type { EnvironmentPolicy } from '../../shared/profile.ts';
import type { Machine } from '../environment/machine.ts';
import { realPath, textOf, withTilde } from '../sandbox/paths.ts';
import type { NamedSecret } from '../secrets/secret-rules.ts';
import { secretsOfVariables } from '../storage/profile-texts.ts';

/** The file is read as the server would read it, so a faulty line stops nothing. Names are those that audits use. */
export function secretsInFolder(cwd: string, machine: Machine, { corrections }: EnvironmentPolicy): NamedSecret[] {
  const path = realPath(join(cwd, '.env'));
  if (!path) return [];
  const home = machine.variables.HOME && realPath(machine.variables.HOME);
  const file = home ? withTilde(path, home) : path;
  return secretsOfVariables(Object.entries(parse(textOf(path) ?? '')), corrections).map((secret) => ({
    ...secret,
    name: `${file}#${secret.name}`,
  }));
}
