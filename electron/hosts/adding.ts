// Adds an exported entry to a host's config. Whatever the file already holds keeps its bytes.
import { existsSync } from 'node:fs';
import type { ConfigExport, ConfigHost } from '../../shared/configs.ts';
import { Failure, messageOf } from '../../shared/failure.ts';
import { decodeText, readBytes } from '../base/user-text.ts';
import type { Machine } from '../environment/machine.ts';
import { type PlannedChange, showChange, writeChange } from './config-change.ts';
import { backupPath } from './configs/backups.ts';
import { ConfigText } from './configs/config-text.ts';
import { DIALECTS } from './configs/dialects.ts';
import { LARGEST_CONFIG } from './configs/locations.ts';
import { type ConfigServer, readConfig } from './configs/read-config.ts';
import { Fault, itemsAt, membersAt, textAt } from './configs/tree.ts';

async function withEntry(before: string, exported: string, host: ConfigHost): Promise<string> {
  const { syntax, key } = DIALECTS[host];
  const newline = /\r?\n/.exec(before)?.[0] ?? '\n';
  const [config, added] = await Promise.all([ConfigText.of(before, syntax), ConfigText.of(exported, syntax)]);
  // A TOML table can stand anywhere, and so can the first key of a block of YAML.
  if (!config.at([]) || syntax === 'toml' || (syntax === 'yaml' && !config.at([key]))) {
    const gap = before.trim() === '' ? '' : newline.repeat(before.endsWith('\n') ? 1 : 2);
    return before + gap + exported.replaceAll('\n', newline);
  }
  const [[name] = ['']] = membersAt(added.at([key]));
  await config.copy(added, membersAt(config.at([key])).length > 0 ? [key, name] : [key]);
  const asked = itemsAt(config.at(['inputs'])).map((input) => textAt(input, 'id'));
  for (const [index, input] of itemsAt(added.at(['inputs'])).entries())
    if (asked.length > 0 && !asked.includes(textAt(input, 'id'))) await config.copy(added, ['inputs', `${index}`]);
  if (asked.length === 0 && added.at(['inputs'])) await config.copy(added, ['inputs']);
  return config.text;
}

const contentOf = (servers: ConfigServer[]): string =>
  JSON.stringify(servers.map((server) => JSON.stringify({ ...server, line: 0, inputs: [] })).toSorted());

function textOf(file: string): { bytes?: Buffer; before: string } {
  try {
    const bytes = existsSync(file) ? readBytes(file, LARGEST_CONFIG) : undefined;
    return { bytes, before: bytes ? decodeText(bytes) : '' };
  } catch (error) {
    throw new Failure('input', `${file} ${messageOf(error)}.`);
  }
}

export async function planAddition(
  { text, file, needs, losses }: ConfigExport,
  host: ConfigHost,
  machine: Machine,
): Promise<PlannedChange> {
  const source = { file, host };
  const { bytes, before } = textOf(file);
  const [old, added] = await Promise.all([readConfig(before, source), readConfig(text, source)]);
  const name = added.servers[0]?.name ?? '';
  const taken = old.servers.find(({ path }) => path.join() === added.servers[0]?.path.join());
  if (taken || old.problems.some(({ server }) => server === name)) {
    throw new Failure('input', `${file} already has a server named "${name}".`, {
      hint: 'Give this server another name, or remove that entry first.',
    });
  }
  const cannot = new Failure('input', `${file} is written in a way that cannot be added to safely.`, {
    hint: 'Copy the entry into it by hand.',
  });
  if (!added.servers[0] || old.problems.some(({ server }) => server === undefined)) throw cannot;
  const after = await withEntry(before, text, host).catch((error: unknown) => {
    throw error instanceof Fault ? cannot : error;
  });
  const now = await readConfig(after, source);
  const isWhole = contentOf(now.servers) === contentOf([...old.servers, ...added.servers]);
  if (!isWhole || now.problems.length !== old.problems.length) throw cannot;
  const backup = bytes && backupPath(source, 'before-export');
  return {
    shown: { ...showChange(before, after, now.servers, machine), file, backup, notes: [...needs, ...losses] },
    apply: () => writeChange(file, { backup }, async () => ({ bytes, after })),
  };
}
