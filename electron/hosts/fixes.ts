// Changes to a config that could make up for one difference, the smallest first.
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, resolve } from 'node:path';
import { hostName } from '../../shared/configs.ts';
import { HOSTS } from '../../shared/hosts.ts';
import { findLeast } from '../trials/halving.ts';
import { inheritanceTest } from '../environment/host-policies.ts';
import { riskOf, secretsInVariable } from '../environment/variable-rules.ts';
import { DIALECTS } from './configs/dialects.ts';
import type { EntryEditor } from './configs/entry-editor.ts';
import { HostReferences } from './configs/host-references.ts';
import { partsOf } from './configs/templates.ts';
import { executableOf } from '../tap/tap-stdio-record.ts';
import type { StdioLaunch } from '../tap/tap-stdio.ts';
import { COMMAND, FOLDER, isPath, variableOf, withVariables, wordsOf } from './differences.ts';
import type { Launches, LaunchSetup } from './launches.ts';

export interface Fix {
  advice: string[];
  /** What the host would launch after it. */
  applyTo: (launch: StdioLaunch) => StdioLaunch;
  /** Absent where only the user can make the change. */
  edit?: (editor: EntryEditor) => Promise<void>;
  /** It moves the server's words, so it is made after the others. */
  wraps?: boolean;
}

export interface FixSetup extends Launches {
  setup: LaunchSetup;
  /** Why the host's launch fails with this change, once the other differences that matter are made up for. */
  attempt: (change: Fix['applyTo']) => Promise<string | undefined>;
}

function withWords(launch: StdioLaunch, changes: [number, string][]): StdioLaunch {
  const [command = '', ...args] = wordsOf(launch).map(
    (word, at) => changes.find(([index]) => index === at)?.[1] ?? word,
  );
  return { ...launch, command, arguments: args };
}

function settingWords(changes: [number, string][], advice: string): Fix {
  return {
    advice: [advice],
    applyTo: (launch) => withWords(launch, changes),
    async edit(editor) {
      for (const [index, word] of changes) await editor.setWord(index, word);
    },
  };
}

/** The wrappers used here do no more than `applyTo` says. */
function wrapping(words: string[], applyTo: Fix['applyTo'], advice: string): Fix[] {
  return process.platform === 'win32'
    ? []
    : [{ advice: [advice], applyTo, edit: (editor) => editor.wrap(words), wraps: true }];
}

function folderMends({ setup: { server }, host, terminal: { cwd } }: FixSetup): Fix[] {
  const applyTo = (launch: StdioLaunch): StdioLaunch => ({ ...launch, cwd });
  if (server.host && DIALECTS[server.host].has?.includes('cwd'))
    return [{ advice: [`Set its folder to ${cwd}.`], applyTo, edit: (editor) => editor.setFolder(cwd) }];
  const paths = wordsOf(host).flatMap((word, at): [number, string][] => {
    const [, option = '', path = ''] = /^(--?[\w-]+=)?(.*)$/s.exec(word) ?? [];
    // A bare word such as "test" or "build" is seldom a path, even where a folder has that name.
    const relative = (at === 0 ? /[\\/]/ : /[\\/.]/).test(path) && !isAbsolute(path) && existsSync(resolve(cwd, path));
    return relative ? [[at, option + resolve(cwd, path)]] : [];
  });
  return [
    ...(paths.length > 0
      ? [settingWords(paths, `Give whole paths: ${paths.map(([, path]) => path).join(', ')}.`)]
      : []),
    ...wrapping(
      ['/bin/sh', '-c', 'cd "$0" && exec "$@"', cwd],
      applyTo,
      `Start it in ${cwd} through sh, since the host cannot.`,
    ),
  ];
}

function literalMends({ setup: { server } }: FixSetup, name: string, value: string | undefined): Fix[] {
  const applyTo = (launch: StdioLaunch): StdioLaunch => withVariables(launch, [[name, value]]);
  const rule = server.host && HOSTS[server.host];
  const unable =
    value === undefined
      ? !(server.host && DIALECTS[server.host].has?.includes('null'))
      : rule?.refuses?.includes(name.toUpperCase()) || (isPath(name) && rule?.appendsPath);
  const what = value === undefined ? `Withhold ${name}` : `Set ${name} to ${value || 'an empty value'}`;
  if (!unable) return [{ advice: [`${what}.`], applyTo, edit: (editor) => editor.setVariable(name, value ?? null) }];
  const words = ['/usr/bin/env', ...(value === undefined ? ['-u', name] : [`${name}=${value}`])];
  return wrapping(words, applyTo, `${what} through env, since the host cannot.`);
}

/** A secret is never written into a config. The host is told where to find it. */
function secretMend({ setup: { server, machine, tapped } }: FixSetup, name: string, value: string): Fix {
  const id = server.host ?? 'claude-desktop';
  const applyTo = (launch: StdioLaunch): StdioLaunch => withVariables(launch, [[name, value]]);
  const who = server.host ? hostName(id) : 'the host';
  const written = server.variables.find((variable) => variable.name === name);
  const supply = `${who} itself must have ${name}: start it from your terminal, or set ${name} for your desktop session.`;
  const resolves = DIALECTS[id].references.length > 0 || written?.references;
  if (resolves && written?.value && partsOf(written.value, written.references ?? server.references).length > 1)
    return { advice: [`The config refers to a variable for ${name}. ${supply}`], applyTo };
  const list = id === 'codex' ? 'env_vars' : id === 'goose' ? 'env_keys' : undefined;
  if (list ? written : DIALECTS[id].references.length === 0) {
    const advice = `Give ${name} your terminal's value in the entry's variables. Porthole writes no secret into a file.`;
    return { advice: [advice], applyTo };
  }
  const passes = inheritanceTest(HOSTS[id].inherits, machine)(name, value) === 'passed';
  if (tapped && passes && !written && !list) return { advice: [`${who} would pass ${name} on. ${supply}`], applyTo };
  const reference = new HostReferences(id, server.name).text(`\${env:${name}}`);
  const needs = id === 'goose' ? [`Store ${name} among Goose's secrets.`] : tapped ? [supply] : [];
  return {
    advice: [`Pass ${name} on by name.`, ...needs],
    applyTo,
    edit: (editor) => (list ? editor.addName(list, name) : editor.setVariable(name, reference)),
  };
}

async function* pathMends(fixing: FixSetup, name: string): AsyncGenerator<Fix> {
  const { host, terminal, attempt } = fixing;
  const resolved = (launch: StdioLaunch): string | undefined => {
    try {
      return executableOf(launch);
    } catch {
      return undefined;
    }
  };
  const executable = resolved(terminal);
  if (executable && executable !== resolved(host))
    yield settingWords([[0, executable]], `Give the command's whole path, ${executable}.`);
  const [own = [], wanted = []] = [host, terminal].map((launch) => [
    ...new Set((variableOf(launch, name) ?? '').split(delimiter).filter(Boolean)),
  ]);
  const pathWith = (folders: string[]): string =>
    [...new Set([...wanted.filter((folder) => folders.includes(folder)), ...own])].join(delimiter);
  const least = await findLeast(wanted, wanted, (folders) =>
    attempt((launch) => withVariables(launch, [[name, pathWith(folders)]])),
  );
  yield* literalMends(fixing, name, least.state === 'found' ? pathWith(least.names) : wanted.join(delimiter));
}

export async function* fixesFor(difference: string, fixing: FixSetup): AsyncGenerator<Fix> {
  const { host, terminal, setup } = fixing;
  const value = variableOf(terminal, difference);
  const holdsSecret = (name: string, text: string): boolean =>
    secretsInVariable(name, text, undefined).length > 0 || setup.masker.mask(text) !== text;
  const id = setup.server.host;
  // Such as the path of an agent's socket, which a config should refer to rather than spell out.
  const changesEachSession =
    riskOf(difference)?.kind === 'access' && id && (id === 'codex' || DIALECTS[id].references[0]);
  if (difference === FOLDER) yield* folderMends(fixing);
  else if (difference === COMMAND) {
    const changes = [...wordsOf(terminal).entries()].filter(([at, word]) => wordsOf(host)[at] !== word);
    if (!changes.some(([, word]) => holdsSecret('', word)))
      yield settingWords(changes, 'Spell out what the references in its command line stand for.');
  } else if (isPath(difference)) yield* pathMends(fixing, difference);
  else if (value !== undefined && (holdsSecret(difference, value) || changesEachSession))
    yield secretMend(fixing, difference, value);
  else yield* literalMends(fixing, difference, value);
}
