// A host's command that prints headers as JSON. Hosts run it in a shell, and Porthole without one.
import { joinCommandLine } from '../../../shared/command-line.ts';
import type { ConfigHost } from '../../../shared/configs.ts';
import type { Profile } from '../../../shared/profile.ts';
import type { Machine } from '../../environment/machine.ts';
import type { HostReferences } from './host-references.ts';

export const HELPER_KEYS: Partial<Record<ConfigHost, string>> = {
  'claude-code': 'headersHelper',
  codex: 'http_headers_helper',
};
const SHELL_SYNTAX = /[|&;<>$`*?()\n]|^\w+=/;
const IN_SHELL = /^sh -c '((?:[^']|'"'"')*)'$/;
const QUOTED = /\\.|"(?:\\.|[^"\\])*"|'[^']*'/gs;
const REFERENCE = /(?<!\$)\$\{(?:env|secret):[^{}]+\}/g;

export function helperCommands(line: string, { platform }: Machine): Profile['headerCommands'] {
  const command = platform !== 'win32' && SHELL_SYNTAX.test(line) ? joinCommandLine(['sh', '-c', line]) : line;
  return [{ name: '', command, needsApproval: true }];
}

/** What the user allowed stays allowed, while it runs in the same folder and serves the same address. */
export function updatedCommands(saved: Profile, fresh: Profile): Profile['headerCommands'] {
  const isSamePlace = saved.endpoint === fresh.endpoint && saved.workingDirectory === fresh.workingDirectory;
  return (fresh.headerCommands ?? saved.headerCommands)?.map(
    (one) =>
      saved.headerCommands?.find(
        ({ name, command }) => isSamePlace && name === one.name && command === one.command,
      ) ?? {
        ...one,
        needsApproval: true,
      },
  );
}

/** A shell expands nothing between single quotes, so a reference there steps outside them. */
function withReferencesExpandable(line: string): string {
  return line.replace(QUOTED, (part) => (part.startsWith("'") ? part.replace(REFERENCE, `'"$&"'`) : part));
}

export function writeHelper({ headerCommands = [] }: Profile, id: ConfigHost, to: HostReferences): object {
  const key = HELPER_KEYS[id];
  const helper = key && headerCommands.find(({ name }) => name === '');
  for (const { name } of headerCommands.filter((one) => one !== helper))
    to.losses.add(`The command for ${name || 'headers'} is left out.`);
  if (!helper) return {};
  const line = IN_SHELL.exec(helper.command)?.[1]?.replaceAll(`'"'"'`, "'") ?? helper.command;
  return { [key]: to.text(withReferencesExpandable(line), ['${X}']) };
}
