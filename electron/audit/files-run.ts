// Which of the user's files an audit speaks for: each that the server read or ran, except the data that it keeps.
import { statSync } from 'node:fs';
import { orNothing } from '../base/or-nothing.ts';
import { isCredentialFile } from '../sandbox/decoy-files.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { isSettingsFile } from '../sandbox/settings-files.ts';
import type { RunFile } from './audited-code.ts';
import type { Observed } from './observed.ts';
import { isCode } from './sent-files.ts';

/** A file that is any shorter may be nothing but a password. */
const SHORTEST_HASHED = 64;

/** Python does not open a source whose compiled form is current. */
const sourceOf = (name: string): string => name.replace(/\/__pycache__\/([^/.]+)\.[^/]+\.pyc$/, '/$1.py');
const isCodeOrSettings = (path: string): boolean => isCode(path) || isSettingsFile(path);

export function filesRun(sandbox: Sandbox, { used }: Observed): RunFile[] {
  const isData = (name: string): boolean =>
    (used.write.has(name) || name.includes('/.git/')) && !isCodeOrSettings(name);
  const read = [...used.read].map(sourceOf).filter((name) => !isData(name));
  const code = [...sandbox.programFiles, ...[...used.program].flatMap((name) => sandbox.usersProgramAt(name) ?? [])];
  const others = read.flatMap((name) => sandbox.usersFileAt(name) ?? []);
  const mayBePassword = (path: string): boolean =>
    !isCodeOrSettings(path) && (orNothing(() => statSync(path).size) ?? 0) < SHORTEST_HASHED;
  const files: RunFile[] = [
    ...others.map((path) => ({ path, holdsSecret: mayBePassword(path) })),
    ...code.map((path) => ({ path })),
    ...sandbox.secretFilesAmong([...used.read]).map((path) => ({ path, holdsSecret: true })),
  ];
  return [...new Map(files.map((file) => [file.path, file])).values()];
}

/** The files that the server would take settings or secrets from, if they existed. What it writes itself is data. */
export function filesAbsent(sandbox: Sandbox, { used }: Observed): string[] {
  const sought = [...used.missing]
    .filter((name) => !used.write.has(name) && (isCredentialFile(name) || isSettingsFile(name)))
    .flatMap((name) => sandbox.absentFileAt(name) ?? []);
  return [...new Set([...(sandbox.absentEnvFiles ?? []), ...sought])];
}
