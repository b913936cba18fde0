// Turns a pasted command line or URL into server settings, without a shell.
import { Failure } from './failure.ts';
import type { ProfileSettings } from './profile.ts';

const SHELL_OPERATOR = /^(\|\|?|&&?|;|\d?>>?(&\d|\/.*)?|<)$/;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const WINDOWS_PATH = /^([A-Za-z]:|\.{0,2})\\/;
const CLOSING_QUOTES: Record<string, string> = { '"': '"', "'": "'", '“': '”', '‘': '’' };

/**
 * Quotes group as in a POSIX shell. A backslash escapes only a quote, a space or a line end,
 * and nothing in a word that starts like a Windows path, so that such paths paste unchanged.
 */
export function splitCommandLine(line: string, home?: string): string[] {
  const words: string[] = [];
  const text = line.replace(/\s[\\`^]\r?\n/g, ' ');
  for (let at = 0; at < text.length; at++) {
    if (/\s/.test(text.charAt(at))) continue;
    const start = at;
    let word = '';
    let closing: string | undefined;
    for (; at < text.length && (closing || !/\s/.test(text.charAt(at))); at++) {
      const [character, next] = [text.charAt(at), text.charAt(at + 1)];
      const escapable = closing === '"' ? '"' : closing ? '' : `"' `;
      if (character === '\\' && next && escapable.includes(next) && !WINDOWS_PATH.test(word)) word += text.charAt(++at);
      else if (character === closing) closing = undefined;
      else if (!closing && CLOSING_QUOTES[character]) closing = CLOSING_QUOTES[character];
      else word += character;
    }
    if (closing) throw new Failure('input', `A quote is never closed: the line needs another ${closing}.`);
    const typed = text.slice(start, at);
    if (SHELL_OPERATOR.test(typed)) {
      throw new Failure('input', `"${typed}" needs a shell, and servers start without one.`, {
        hint: `Give one command, or wrap the line: sh -c '…'.`,
      });
    }
    words.push(home && /^~(\/|$)/.test(typed) ? home + word.slice(1) : word);
  }
  return words;
}

/** For display. `splitCommandLine` reads it back as the same words. */
export function joinCommandLine(words: string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`)).join(' ');
}

export function nameForCommand(words: string[]): string | undefined {
  const launcher =
    /^(npx|pnpx|bunx|uvx?|pipx|node|deno|bun|tsx|python[\d.]*|docker|dotnet|java|run|exec|dlx|pnpm|yarn|npm)$/i;
  const generic = /^(index|main|server|cli|app|dist|build|src|lib|bin|\.*)$/i;
  const stem = (part: string): string => part.replace(/(?<=.)@.*$|\.(exe|cmd|bat|[cm]?[jt]s|py|jar|dll|sh)$/gi, '');
  const subject = words.find(
    (word) => !/^-|=|^[A-Z_]+$/.test(word) && !launcher.test(stem(word.split(/[\\/]/).at(-1) ?? '')),
  );
  const parts = subject?.split(/[\\/]/).map(stem);
  return parts?.findLast((part) => !generic.test(part)) ?? parts?.at(-1);
}

/** JSON, TOML, YAML or a README, rather than a command line or a URL. */
export function looksLikeConfig(pasted: string): boolean {
  return /^\s*([{[]|\/[/*]\s|"[^"\n]*"\s*:)|^(```|\[mcp_servers|extensions:)/m.test(
    pasted.trim().replace(/'[^']*'/g, ''),
  );
}

const SWITCH_OF_ADD = /^--(trust|client-secret)$/;

/** What `claude mcp add`, or its like in Codex and Gemini, would add. Running it would edit the host's config. */
function settingsFromAdd(words: string[]): ProfileSettings {
  const options: [flag: string, value: string][] = [];
  const rest: string[] = [];
  const valuesOf = (flag: RegExp): string[] => options.flatMap(([name, value]) => (flag.test(name) ? value : []));
  let at = 0;
  for (; at < words.length && words[at] !== '--'; at++) {
    const word = words[at] ?? '';
    const [flag = '', inline] = word.split(/=(.*)/s);
    if (rest.length > 1 && !rest[1]?.includes('://')) break;
    if (ASSIGNMENT.test(word) && options.length > 0) options.push(['-e', word]);
    else if (!word.startsWith('-')) rest.push(word);
    else if (!SWITCH_OF_ADD.test(word)) options.push([flag, inline ?? words[++at] ?? '']);
  }
  const [name, command = valuesOf(/^--url$/)[0], ...args] = [...rest, ...words.slice(words[at] === '--' ? at + 1 : at)];
  if (!name || !command) throw new Failure('input', 'This line names no server to add.');
  const pairs = (flag: RegExp, separator: RegExp): { name: string; value: string }[] =>
    valuesOf(flag).map((pair) => ({ name: pair.split(separator)[0] ?? '', value: pair.split(separator)[1] ?? '' }));
  if (!/^https?:\/\//.test(command))
    return {
      transport: 'stdio',
      name,
      command,
      arguments: args,
      environment: { variables: pairs(/^(-e|--env)$/, /=(.*)/s) },
    };
  const tokens = valuesOf(/^--bearer-token-env-var$/).map((token) => ({
    name: 'Authorization',
    value: `Bearer \${env:${token}}`,
  }));
  const additionalHeaders = [...pairs(/^(-H|--header)$/, /: *(.*)/s), ...tokens];
  const transportMode = valuesOf(/^(-t|--transport)$/).includes('sse') ? 'sse' : undefined;
  return { transport: 'http', name, endpoint: command, additionalHeaders, transportMode };
}

export function settingsFromPaste(pasted: string, home?: string): ProfileSettings {
  const line = pasted.trim().replace(/^[$>%]\s+/, '');
  if (/^[{[]|^"\w+"\s*:/.test(line)) {
    throw new Failure('input', 'This looks like a JSON config.', {
      hint: 'Import it instead.',
    });
  }
  const words = splitCommandLine(line, home);
  const [first = ''] = words;
  if (words.length === 1 && /^([a-z][a-z\d+.-]+:\/\/|(localhost|127(\.\d+){3}|\[::1\]):\d+(\/|$))/i.test(first)) {
    const endpoint = first.includes('://') ? first : `http://${first}`;
    return { transport: 'http', endpoint, name: /:\/\/(?:[^/?#]*@)?([^/?#]+)/.exec(endpoint)?.[1] };
  }
  if (/^(claude|codex|gemini) mcp add$/.test(words.slice(0, 3).join(' '))) return settingsFromAdd(words.slice(3));
  if (first === 'env') words.shift();
  const commandAt = words.findIndex((word) => !ASSIGNMENT.test(word));
  const [command, ...rest] = commandAt === -1 ? [] : words.slice(commandAt);
  if (!command) throw new Failure('input', 'Type a command, such as npx -y some-server, or a URL.');
  const variables = words.slice(0, commandAt).map((word) => {
    const [, name = '', value = ''] = ASSIGNMENT.exec(word) ?? [];
    return { name, value };
  });
  return {
    transport: 'stdio',
    command,
    arguments: rest,
    name: nameForCommand([command, ...rest]),
    environment: { variables },
  };
}
