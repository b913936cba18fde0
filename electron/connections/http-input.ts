// The parts of an HTTP server's profile that are typed as one text, and used as several.
import { resolve } from 'node:path';
import { type Issue, messageOf } from '../../shared/failure.ts';
import type { HeaderCommand } from '../../shared/options.ts';
import type { Profile } from '../../shared/profile.ts';
import { splitCommandLine } from '../../shared/shell-words.ts';
import type { Machine } from '../environment/machine.ts';
import { expandHome, homeOf } from '../environment/paths.ts';

const UNIX_SOCKET = /^unix:(?:\/\/)?(.+?)(?::(\/.*))?$/i;
const ENCODED_SOCKET = /^http\+unix:\/\/([^/]+)(\/.*)?$/i;
const NAMED_PIPE = /^(?:npipe:\/*|\\\\)\.[\\/]pipe[\\/](.+?)(?::(\/.*))?$/i;

/** An endpoint such as `unix:/run/app.sock:/mcp` is a socket, and a URL to ask for there. */
export function addressOf(typed: string, machine: Machine): { endpoint: string; socketPath?: string } {
  const endpoint = typed.trim();
  const [pipe, encoded] = [NAMED_PIPE.exec(endpoint), ENCODED_SOCKET.exec(endpoint)];
  const [, name, path = '/mcp'] = pipe ?? encoded ?? UNIX_SOCKET.exec(endpoint) ?? [];
  if (name === undefined) return { endpoint };
  const file = encoded ? Buffer.from(unescape(name), 'latin1').toString() : name;
  return {
    endpoint: `http://localhost${path}`,
    socketPath: pipe ? `\\\\.\\pipe\\${name}` : resolve(machine.cwd, expandHome(file, machine)),
  };
}

/** Each line is split before its references are filled in, so that no value can add a word to it. */
export function headerCommandsOf(
  { headerCommands = [] }: Profile,
  machine: Machine,
  fillIn: (word: string) => string,
  issues: Issue[],
): HeaderCommand[] {
  const complain = (message: string): [] => {
    issues.push({ field: 'headerCommands', message });
    return [];
  };
  return headerCommands.flatMap(({ name, command, needsApproval }) => {
    if (name === '' && command.trim() === '') return [];
    if (needsApproval)
      return complain(
        `an imported command runs only once you allow it, in the Connection tab or with --allow-header-commands: ${command}`,
      );
    try {
      return { name, words: splitCommandLine(command, homeOf(machine)).map(fillIn) };
    } catch (error) {
      return complain(`${messageOf(error).replace('servers start', 'this runs')} For a shell, write sh -c '…'`);
    }
  });
}
