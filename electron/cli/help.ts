import { COMMANDS } from './arguments.ts';
import type { Command } from './grammar/command.ts';
import { TARGET_HELP } from './grammar/target.ts';

const EXIT_STATUS =
  'Exit status: 0 fine; 1 a tool error, a protocol error or a finding; 2 bad usage or options; 3 could not connect.';

export function helpFor(command: Command | undefined): string {
  const commands = Array.from(COMMANDS.values(), ({ usage, purpose }) => `  porthole ${usage}\n      ${purpose}`);
  const parts = command
    ? [`Usage: porthole ${command.usage}`, command.purpose, command.details, command.target && TARGET_HELP]
    : ['Porthole inspects MCP servers. With no command, it opens the app.', commands.join('\n'), TARGET_HELP];
  return [...parts, EXIT_STATUS].filter(Boolean).join('\n\n');
}
