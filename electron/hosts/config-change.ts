// A change to a host's config: worked out, checked and shown first, and written only with a backup.
import { accessSync, constants, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { ConfigChange } from '../../shared/configs.ts';
import { Failure, messageOf } from '../../shared/failure.ts';
import type { Machine } from '../environment/machine.ts';
import { shortHash } from './configs/backups.ts';
import { ConfigText } from './configs/config-text.ts';
import { EntryEditor } from './configs/entry-editor.ts';
import { furtherSecrets } from './configs/entry-secrets.ts';
import { keyOf } from './configs/importing.ts';
import { type ConfigServer, readConfig } from './configs/read-config.ts';
import { profileOf } from './configs/settings.ts';
import { syntaxOfFile, syntaxOfText } from './configs/syntax.ts';
import { Fault } from './configs/tree.ts';
import { liftSecrets } from '../storage/profile-texts.ts';
import { diffConfig } from './config-diff.ts';

export interface PlannedChange {
  shown: ConfigChange;
  apply(): void;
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

/** Finds the entry `like` in a text of its file, which may be a backup or a changed one. */
export async function openEntry(text: string, like: ConfigServer): Promise<OpenedEntry | undefined> {
  const { servers, problems } = await readConfig(text, { file: like.file, host: like.host, project: like.project });
  const server = servers.find((one) => keyOf(one) === keyOf(like));
  if (!server) return undefined;
  const config = await ConfigText.of(text, syntaxOfFile(like.file) ?? syntaxOfText(text) ?? 'json');
  return { server, servers, faults: problems.length, config, editor: new EntryEditor(config, server) };
}

function write(file: string, before: string, after: string, { backup, spent }: ChangeSetup): void {
  try {
    accessSync(file, constants.W_OK);
    if (readFileSync(file, 'utf8') !== before) throw new Error('another program has just changed it; try again');
    if (backup) {
      mkdirSync(dirname(backup), { recursive: true, mode: 0o700 });
      writeFileSync(join(dirname(backup), '.gitignore'), '*\n');
      writeFileAtomic.sync(backup, before, { mode: 0o600 });
    }
    writeFileAtomic.sync(file, after);
    if (spent) rmSync(spent, { force: true });
  } catch (error) {
    throw new Failure('storage', `${file} cannot be changed: ${messageOf(error)}`);
  }
}

export async function planChange(server: ConfigServer, machine: Machine, setup: ChangeSetup): Promise<PlannedChange> {
  const file = server.file ?? '';
  const before = readFileSync(file, 'utf8');
  const others = ({ servers, faults }: OpenedEntry): string =>
    JSON.stringify([faults, servers.filter((one) => keyOf(one) !== keyOf(server)).map((one) => ({ ...one, line: 0 }))]);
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
  const after = changed.config.text;
  const secrets = opened.servers.flatMap((one) => [
    ...liftSecrets(profileOf(one, machine)).added,
    ...furtherSecrets(one, machine),
  ]);
  const diff = diffConfig(before, after, secrets);
  const token = shortHash(JSON.stringify(diff.flatMap(({ sign, text }) => (sign === ' ' ? [] : [sign, text]))));
  return {
    shown: { file, diff, token, backup: setup.backup, notes: setup.notes },
    apply: () => write(file, before, after, setup),
  };
}
