// Turns a pasted command line or URL into server settings, without a shell.
import { Failure } from './failure.ts';
import type { ProfileSettings } from './profile.ts';
import { splitCommandLine } from './shell-words.ts';

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

/** For display. `splitCommandLine` reads it back as the same words. */
export function joinCommandLine(words: string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`)).join(' ');
}

const GENERIC = /^(index|main|server|cli|app|dist|build|src|lib|bin|\.*)$/i;

/** The path or package that a command runs, in parts, without its version or ending. */
function subjectOf(words: string[]): string[] {
  const launcher =
    /^(npx|pnpx|bunx|uvx?|pipx|node|deno|bun|tsx|python[\d.]*|docker|dotnet|java|run|exec|dlx|pnpm|yarn|npm)$/i;
  const stem = (part: string): string => part.replace(/(?<=.)@.*$|\.(exe|cmd|bat|[cm]?[jt]s|py|jar|dll|sh)$/gi, '');
  const subject = words.find(
    (word) => !/^-|=|^[A-Z_]+$/.test(word) && !launcher.test(stem(word.split(/[\\/]/).at(-1) ?? '')),
  );
  return subject?.split(/[\\/]/).map(stem) ?? [];
}

export function nameForCommand(words: string[]): string | undefined {
  const parts = subjectOf(words);
  return parts.findLast((part) => !GENERIC.test(part)) ?? parts.at(-1);
}

/** Whether the name is only that of a folder, a bare address, or a word such as `index`, for want of a better one. */
export function hasStandInName({ name, endpoint, command = '', arguments: args = [] }: ProfileSettings): boolean {
  if (endpoint) return /^(localhost|[\d.]+|\[[\da-f:]+\])(:\d+)?$/i.test(name ?? '');
  const words = [command, ...args];
  return command !== '' && name === nameForCommand(words) && GENERIC.test(subjectOf(words).at(-1) ?? '');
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
  const [[clientId], [port]] = [valuesOf(/^--client-id$/), valuesOf(/^--callback-port$/)];
  const oauth = (clientId ?? port) ? { clientId, redirectUri: port && `http://localhost:${port}/callback` } : undefined;
  return { transport: 'http', name, endpoint: command, additionalHeaders, transportMode, ...(oauth && { oauth }) };
}

/** In a shell, `A=1 B=$A` gives B the new A. After `env` it does not. */
function variablesFrom(assignments: string[], seeEarlier: boolean): { name: string; value: string }[] {
  const values = new Map<string, string>();
  const withEarlier = (whole: string, name: string, fallback?: string): string =>
    seeEarlier && values.has(name) ? values.get(name) || (fallback ?? '') : whole;
  for (const assignment of assignments) {
    const [, name = '', value = ''] = ASSIGNMENT.exec(assignment) ?? [];
    values.set(name, value.replace(/(?<!\$)\$\{env:(\w+)(?::-([^{}]*))?\}/g, withEarlier));
  }
  return Array.from(values, ([name, value]) => ({ name, value }));
}

export function settingsFromPaste(pasted: string, home = '~'): ProfileSettings {
  const line = pasted.trim().replace(/^[$>%]\s+/, '');
  if (/^[{[]|^"\w+"\s*:/.test(line)) {
    throw new Failure('input', 'This looks like a JSON config.', {
      hint: 'Import it instead.',
    });
  }
  if (isSocketAddress(line)) return { transport: 'http', endpoint: line };
  if (/^(cd|pushd)\s.*(&&|;|\n)/.test(line)) {
    throw new Failure('input', '"cd" needs a shell, and servers start without one.', {
      hint: 'Paste only the command, choose Add without starting, and set Working directory in the Connection tab.',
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
  return {
    transport: 'stdio',
    command,
    arguments: rest,
    name: nameForCommand([command, ...rest]),
    environment: { variables: variablesFrom(words.slice(0, commandAt), first !== 'env') },
  };
}

export function isSocketAddress(endpoint: string): boolean {
  return /^((http\+)?unix:|npipe:|\\\\\.\\pipe\\)/i.test(endpoint);
}
