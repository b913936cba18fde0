import { COMMANDS, flagsOf } from './arguments.ts';
import type { Command } from './grammar/command.ts';
import { COMMON_FLAGS } from './grammar/common.ts';
import type { Flag, FlagSection } from './grammar/flag.ts';
import { TARGET_SECTIONS } from './grammar/target.ts';

const HELP_COLUMN = 34;
/** As many whole words as fit beside a flag. */
const HELP_LINE = /\S.{0,84}(?= |$)|\S+/g;
const EXIT_STATUS =
  'Exit status: 0 fine; 1 a tool error, a protocol error or a finding; 2 bad usage or options; 3 could not connect.';

function flagHelp([name, { valueName = '', help }]: [string, Flag]): string {
  const label = `  --${name} ${valueName}`.trimEnd();
  const newLine = `\n${' '.repeat(HELP_COLUMN)}`;
  const lead = label.length + 2 > HELP_COLUMN ? label + newLine : label.padEnd(HELP_COLUMN);
  return lead + (help.match(HELP_LINE) ?? []).join(newLine);
}

function sectionHelp({ title, flags }: FlagSection): string {
  return [title, ...Object.entries(flags).map(flagHelp)].filter(Boolean).join('\n');
}

function overview(): string[] {
  const commands = Array.from(
    COMMANDS.values(),
    ({ name, usage, purpose }) => `  porthole ${name} ${usage}\n      ${purpose}`,
  );
  const sections = [...TARGET_SECTIONS, { title: 'Where a command takes them', flags: COMMON_FLAGS }];
  return [
    'Porthole inspects MCP servers. With no command, it opens the app.',
    commands.join('\n'),
    ...sections.map(sectionHelp),
  ];
}

function commandHelp(command: Command): string[] {
  const { name, usage, purpose, details = '', explains, target } = command;
  const sections = [
    { title: '', flags: flagsOf(command) },
    ...(explains ? [explains] : []),
    ...(target ? TARGET_SECTIONS : []),
  ];
  return [`Usage: porthole ${name} ${usage}`, purpose, details, ...sections.map(sectionHelp)];
}

export function helpFor(command: Command | undefined): string {
  return [...(command ? commandHelp(command) : overview()), EXIT_STATUS].filter(Boolean).join('\n\n');
}
