// The files that it takes to run a program: its installation, its interpreter's, and so on.
import { closeSync, openSync, readSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Machine } from '../environment/machine.ts';
import type { Launch } from '../process/launch.ts';
import { entriesOf, isFile, realPath, textOf } from './paths.ts';
import { findProgram } from './tools.ts';

/** A version manager's shims need all of it. */
const MANAGER = /^.*\/(\.pyenv|\.rbenv|\.nodenv|\.asdf|\.volta|share\/mise|\.linuxbrew|homebrew)(?=\/)/;
const MAC_APP = /^.*?\.app(?=\/Contents\/)/;
const INTERPRETER = /^(node(js)?|python[\d.]*|pypy[\d.]*|ruby|perl|php|java|dotnet|deno|bun|go|uvx?)$/;
/** Not `etc` or `share`, where an installation keeps tokens, and `~/.local` everything else. */
const INSTALLED_PARTS = ['bin', 'lib', 'lib64', 'libexec', 'conf', 'ssl', 'pyvenv.cfg', 'release'];
/** A server in any language may start these. */
const USUAL_PROGRAMS = ['node', 'python3'];

/** Whether the program is there to run some other code, rather than being a server itself. */
export const runsOtherCode = (program: string): boolean =>
  program === process.execPath ||
  INTERPRETER.test(basename(program)) ||
  /^((ba|da|z)?sh|env|np[mx]|pnp[mx]|yarn|bunx|poetry|pipenv|bundle|cargo|make)$/.test(basename(program));

function interpreterOf(path: string): string | undefined {
  const start = Buffer.alloc(256);
  try {
    const descriptor = openSync(path, 'r');
    readSync(descriptor, start);
    closeSync(descriptor);
  } catch {
    return undefined;
  }
  return /^#!\s*(?:\S*\/env\s+(?:-\S+\s+)*)?([^\s\0]+)/.exec(start.toString())?.[1];
}

function installationOf(program: string): string[] {
  const whole = (MANAGER.exec(program) ?? MAC_APP.exec(program))?.[0];
  if (whole) return [whole];
  const folder = dirname(program);
  // Electron and .NET keep their libraries beside the program.
  if (isFile(join(folder, 'icudtl.dat')) || basename(program) === 'dotnet') return [folder];
  if (basename(folder) !== 'bin' || !INTERPRETER.test(basename(program))) return [];
  // A single file that is its whole runtime may lie in anyone's bin folder.
  if (/^(deno|bun|uvx?)$/.test(basename(program))) return [join(folder, 'uv')];
  if (basename(program) === 'go') return isFile(join(folder, '../VERSION')) ? [dirname(folder)] : [];
  return INSTALLED_PARTS.map((part) => join(dirname(folder), part));
}

/** Where `pip install --user` puts them. */
function userPackages({ variables }: Machine): string[] {
  const library = join(variables.HOME ?? '/', '.local/lib');
  return entriesOf(library).flatMap(({ name }) => (name.startsWith('python') ? join(library, name) : []));
}

/** Some of the paths may not exist. */
export function runtimePaths({ executable, environment }: Launch, projects: string[], machine: Machine): string[] {
  const find = (name: string): string | undefined => findProgram(name, environment.get('PATH'), machine);
  const programs = new Set([executable, ...USUAL_PROGRAMS.map(find)]);
  for (const python of projects.map((folder) => join(folder, '.venv/bin/python')))
    if (INTERPRETER.test(basename(realPath(python) ?? ''))) programs.add(python);
  const isUv = /^uvx?$/.test(basename(executable));
  const paths = isUv ? [join(machine.variables.HOME ?? '/', '.local/share/uv/python')] : [];
  for (const program of programs) {
    const real = program && isFile(program) && realPath(program);
    if (!real) continue;
    paths.push(program, ...installationOf(program));
    programs.add(real);
    const interpreter = interpreterOf(real);
    if (interpreter) programs.add(find(interpreter));
    const base = /^home\s*=\s*(.+)$/m.exec(textOf(join(dirname(program), '../pyvenv.cfg')) ?? '')?.[1];
    if (base) programs.add(join(base, 'python3'));
  }
  return [...paths, ...userPackages(machine)];
}
