// Puts a tap into a host's config, and takes it out again.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { joinCommandLine } from '../../shared/command-line.ts';
import { entryKey, hostName } from '../../shared/configs.ts';
import { Failure } from '../../shared/failure.ts';
import { powerShellCommand } from '../../shared/powershell.ts';
import { decodeText } from '../base/user-text.ts';
import type { Machine } from '../environment/machine.ts';
import { ORIGIN, shortHash, tapBackup, withOrigin } from './configs/backups.ts';
import type { EntryEditor } from './configs/entry-editor.ts';
import type { ConfigServer } from './configs/read-config.ts';
import { AS_NODE } from './configs/tap-words.ts';
import { openEntry, planChange, type PlannedChange } from './config-change.ts';

export interface Installation {
  machine: Machine;
  dataFolder: string;
  programFolder: string;
}

export const entryId = (server: ConfigServer): string => server.tapEntry ?? shortHash(entryKey(server));
/** The same each time, and below the ports that systems hand out. */
const tapPort = (server: ConfigServer): number => 20_000 + (parseInt(entryId(server), 16) % 10_000);
const wordsOf = ({ command, arguments: args }: ConfigServer): string => JSON.stringify([command, ...args]);

/** Whole paths, since a host's PATH is the very thing in doubt. No shell, since one would add variables. */
function portholeLaunch({ machine, programFolder }: Installation): { words: string[]; variable?: string } {
  const words = [process.execPath, join(programFolder, 'porthole.cjs')];
  if (!process.versions.electron) return { words };
  if (process.env.APPIMAGE) {
    throw new Failure('state', 'An AppImage is at a new path each time it runs, so no config can name it.', {
      hint: 'Install Porthole from its .deb or with npm, and tap from there.',
    });
  }
  if (machine.platform !== 'win32') return { words: ['/usr/bin/env', `${AS_NODE}=1`, ...words] };
  // Windows has no env, and cmd.exe would act on an & or a %NAME% among the server's arguments.
  return { words, variable: AS_NODE };
}

async function addTap(editor: EntryEditor, installation: Installation, flags: string[]): Promise<void> {
  const { words, variable } = portholeLaunch(installation);
  await editor.wrap([...words, 'tap', ...flags, '--']);
  if (variable) await editor.setVariable(variable, '1');
}

const labelsOf = ({ name, host }: ConfigServer): string[] => [`--name=${name}`, ...(host ? [`--host=${host}`] : [])];

/** What has to run for as long as a remote entry is tapped. */
export function httpTapCommand(server: ConfigServer, port: number, { platform }: Machine): string {
  const [, scheme, , authority] = ORIGIN.exec(server.endpoint) ?? [];
  const quoted = platform === 'win32' ? powerShellCommand : joinCommandLine;
  return quoted(['porthole', 'tap', '--url', `${scheme}${authority}`, '--port', `${port}`, ...labelsOf(server)]);
}

export async function planTap(server: ConfigServer, installation: Installation): Promise<PlannedChange> {
  const { name, host: id, endpoint } = server;
  if (server.tapped) throw new Failure('state', `"${name}" is tapped already.`);
  const restart = `Then restart the server in ${id ? hostName(id) : 'its host'}.`;
  if (server.transport === 'stdio') {
    const flags = [...labelsOf(server), `--entry=${entryId(server)}`, `--data-folder=${installation.dataFolder}`];
    return planChange(server, installation.machine, {
      backup: tapBackup(server),
      edit: (editor) => addTap(editor, installation, flags),
      holds: (changed) => changed.tapped && wordsOf(changed) === wordsOf(server),
      notes: [restart],
    });
  }
  if (!ORIGIN.test(endpoint)) {
    throw new Failure('input', `The address of "${name}" comes from a variable, which a tap cannot stand in for.`, {
      hint: 'Run porthole tap --url URL, and set the variable to the address that it prints.',
    });
  }
  const port = tapPort(server);
  const tapped = withOrigin(endpoint, 'http://', `127.0.0.1:${port}`);
  const command = httpTapCommand(server, port, installation.machine);
  return planChange(server, installation.machine, {
    backup: tapBackup(server, port),
    edit: (editor) => editor.setUrl(tapped),
    holds: (changed) => changed.endpoint === tapped,
    notes: [`Keep this running while the server is tapped: ${command}`, restart],
  });
}

export async function planUntap(server: ConfigServer, machine: Machine): Promise<PlannedChange> {
  if (!server.tapped) throw new Failure('state', `"${server.name}" is not tapped.`);
  const spent = tapBackup(server, server.tapPort);
  const before = existsSync(spent) ? await openEntry(decodeText(readFileSync(spent)), server) : undefined;
  const notes = ['Whatever else has changed in the file since the tap stays.'];
  if (server.transport === 'stdio') {
    const edit = (editor: EntryEditor): Promise<void> => editor.untap(before?.editor);
    return planChange(server, machine, {
      spent,
      notes,
      edit,
      holds: (now) => !now.tapped && wordsOf(now) === wordsOf(server),
    });
  }
  const url = server.endpoint;
  return planChange(server, machine, {
    spent,
    notes,
    edit: (editor) => editor.setUrl(url === before?.server.endpoint ? before.editor.writtenUrl : url),
    holds: (now) => now.endpoint === url,
  });
}
