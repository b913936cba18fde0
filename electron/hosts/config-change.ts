// A change to a host's config: worked out, checked and shown first, and written only with a backup.
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { entryKey, type ConfigChange } from '../../shared/configs.ts';
import { Failure, messageOf } from '../../shared/failure.ts';
import { replaceFile } from '../base/whole-files.ts';
import { withLock } from '../base/file-lock.ts';
import { decodeText, encodeLike } from '../base/user-text.ts';
import type { Machine } from '../environment/machine.ts';
import { shortHash } from './configs/backups.ts';
import { ConfigText } from './configs/config-text.ts';
import { EntryEditor } from './configs/entry-editor.ts';
import { furtherSecrets } from './configs/entry-secrets.ts';
import { type ConfigServer, readConfig } from './configs/read-config.ts';
import { profileOf } from './configs/settings.ts';
import { syntaxOfFile, syntaxOfText } from './configs/syntax.ts';
import { Fault } from './configs/tree.ts';
import { liftSecrets } from '../storage/profile-texts.ts';
import { diffConfig } from './config-diff.ts';

export interface PlannedChange {
  shown: ConfigChange;
  apply(): Promise<void>;
}

export interface ChangeSetup {
  edit: (editor: EntryEditor) => Promise<void>;
  /** Whether the entry now reads as was meant. */
  holds?: (changed: ConfigServer) => boolean;
  /** Where the file is copied first. */
  backup?: string;
  /** A backup that the change makes needless. */
  spent?: string;
  notes: string[];
}

export interface OpenedEntry {
  server: ConfigServer;
  servers: ConfigServer[];
  faults: number;
  config: ConfigText;
  editor: EntryEditor;
}

interface Edit {
  /** The file before the change. */
  bytes: Buffer;
  before: string;
  after: string;
  opened: OpenedEntry;
}

const JUST_CHANGED = 'another program has just changed it; try again';

/** Finds the entry `like` in a text of its file, which may be a backup or a changed one. */
export async function openEntry(text: string, like: ConfigServer): Promise<OpenedEntry | undefined> {
  const { servers, problems } = await readConfig(text, { file: like.file, host: like.host, project: like.project });
  const server = servers.find((one) => entryKey(one) === entryKey(like));
  if (!server) return undefined;
  const config = await ConfigText.of(text, syntaxOfFile(like.file) ?? syntaxOfText(text) ?? 'json');
  return { server, servers, faults: problems.length, config, editor: new EntryEditor(config, server) };
}

/** `bytes` are absent for a file that is new. */
type Rewrite = { bytes?: Buffer; after: string };
type Backups = Pick<ChangeSetup, 'backup' | 'spent'>;

/** With the last backup goes the folder. */
function removeBackup(backup: string): void {
  rmSync(backup, { force: true });
  const folder = dirname(backup);
  if (existsSync(folder) && readdirSync(folder).every((name) => name === '.gitignore'))
    rmSync(folder, { recursive: true });
}

function write(file: string, { bytes, after }: Rewrite, { backup, spent }: Backups): void {
  if (!bytes) return writeFileSync(file, after, { flag: 'wx', mode: 0o600 });
  accessSync(file, constants.W_OK);
  // Hosts write their configs too, and take no lock.
  if (!readFileSync(file).equals(bytes)) throw new Error(JUST_CHANGED);
  if (backup) {
    mkdirSync(dirname(backup), { recursive: true, mode: 0o700 });
    writeFileSync(join(dirname(backup), '.gitignore'), '*\n');
    replaceFile(backup, bytes, { mode: 0o600 });
  }
  replaceFile(file, encodeLike(bytes, after));
  if (spent) removeBackup(spent);
}

/** Makes the change in the file's text as it is now, and checks that nothing else changes with it. */
async function editText(server: ConfigServer, setup: ChangeSetup): Promise<Edit> {
  const file = server.file ?? '';
  const bytes = readFileSync(file);
  const before = decodeText(bytes);
  const others = ({ servers, faults }: OpenedEntry): string =>
    JSON.stringify([
      faults,
      servers.filter((one) => entryKey(one) !== entryKey(server)).map((one) => ({ ...one, line: 0 })),
    ]);
  const cannot = new Failure('input', `The entry "${server.name}" is written in a way that cannot be changed safely.`, {
    hint: `Edit ${file} by hand, at line ${server.line}.`,
  });
  let opened: OpenedEntry | undefined;
  let changed: OpenedEntry | undefined;
  try {
    opened = await openEntry(before, server);
    if (opened) await setup.edit(opened.editor);
    changed = opened && (await openEntry(opened.config.text, server));
  } catch (error) {
    throw error instanceof Fault ? cannot : error;
  }
  if (!opened || !changed || others(opened) !== others(changed) || setup.holds?.(changed.server) === false)
    throw cannot;
  return { bytes, before, after: changed.config.text, opened };
}

/** The same change goes into a file in which only other entries have changed since it was shown. */
async function broughtUpToDate(planned: Edit, server: ConfigServer, setup: ChangeSetup): Promise<Edit> {
  if (readFileSync(server.file ?? '').equals(planned.bytes)) return planned;
  const entryIn = ({ opened }: Edit): string => JSON.stringify({ ...opened.server, line: 0 });
  const again = await editText(server, setup).catch(() => undefined);
  if (!again || entryIn(again) !== entryIn(planned)) throw new Error(JUST_CHANGED);
  return again;
}

export function writeChange(file: string, backups: Backups, latest: () => Promise<Rewrite>): Promise<void> {
  return withLock(file, async () => {
    try {
      write(file, await latest(), backups);
    } catch (error) {
      throw new Failure('storage', `${file} cannot be changed: ${messageOf(error)}`);
    }
  });
}

/** The secrets of `servers` are masked. */
export function showChange(
  before: string,
  after: string,
  servers: ConfigServer[],
  machine: Machine,
): Pick<ConfigChange, 'diff' | 'token'> {
  const secrets = servers.flatMap((one) => [
    ...liftSecrets(profileOf(one, machine)).added,
    ...furtherSecrets(one, machine),
  ]);
  const diff = diffConfig(before, after, secrets);
  return {
    diff,
    token: shortHash(JSON.stringify(diff.flatMap(({ sign, text }) => (sign === ' ' ? [] : [sign, text])))),
  };
}

export async function planChange(server: ConfigServer, machine: Machine, setup: ChangeSetup): Promise<PlannedChange> {
  const file = server.file ?? '';
  const planned = await editText(server, setup);
  const { before, after, opened } = planned;
  const notes = [server.unreadable ?? [], setup.notes].flat();
  return {
    shown: { file, ...showChange(before, after, opened.servers, machine), backup: setup.backup, notes },
    apply: () => writeChange(file, setup, () => broughtUpToDate(planned, server, setup)),
  };
}
