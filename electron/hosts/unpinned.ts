// Tells whether a command fetches whatever version of a package is newest.
import { containerRun, programOf } from '../environment/container-command.ts';

interface Runner {
  command: RegExp;
  /** The options that name the package. */
  naming?: RegExp;
  /** The options that take the next word as their value. */
  valued: RegExp;
  pinned: RegExp;
}

const COMMIT = String.raw`[@#][\da-f]{40}\b`;
const RUNNERS: Runner[] = [
  {
    command: /^(npx|bunx|pnpx|npm (exec|x)|bun x|(pnpm|yarn) dlx) /,
    naming: /^(-p|--package)$/,
    valued: /^--(registry|cache|prefix|userconfig|node-options|loglevel|workspace)$/,
    pinned: new RegExp(String.raw`.@v?\d+\.\d+\.\d+([-+][\w.+-]+)?$|${COMMIT}`),
  },
  {
    command: /^(uvx|uv tool run|pipx run) /,
    naming: /^--(from|spec)$/,
    valued: /^(-[pwic]|--(python|with(-\w+)?|(extra-|default-)?index(-url)?|directory|project|env-file|constraints?))$/,
    pinned: new RegExp(String.raw`(==|@)v?\d[\w.+!-]*$|${COMMIT}`),
  },
  { command: /^dnx /, valued: /^--(source|add-source)$/, pinned: /@\d[\w.+-]*$/ },
];
const LOCAL = /^([./~$]|file:|[A-Za-z]:[\\/])/;
const PINNED_IMAGE = /@sha256:|:[^/:]*\d[^/:]*$/;

export function unpinnedPackage(words: string[]): string | undefined {
  const [first, ...rest] = words;
  if (/^(cmd|env|wsl)$/.test(programOf(first))) {
    const inner = rest.findIndex((word) => !/^(\/\w$|-|\w+=)/.test(word));
    return inner === -1 ? undefined : unpinnedPackage(rest.slice(inner));
  }
  const line = `${[programOf(first), ...rest.slice(0, 2)].join(' ')} `;
  const runner = RUNNERS.find(({ command }) => command.test(line));
  const image = containerRun(words)?.image;
  if (rest.some((word) => /^--(no-install|offline|pull=never)$/.test(word))) return undefined;
  const judge = (name = ''): string | undefined =>
    name === '' || (runner?.pinned ?? PINNED_IMAGE).test(name) || LOCAL.test(name) ? undefined : name;
  if (!runner) return judge(image);
  for (let at = (runner.command.exec(line)?.[0].split(' ').length ?? 1) - 1; at < words.length; at++) {
    const word = words[at] ?? '';
    const [option = '', value] = word.split(/=(.*)/s);
    if (!word.startsWith('-')) return judge(word);
    if (runner.naming?.test(option)) return judge(value ?? words[at + 1]);
    if (runner.valued.test(word)) at++;
  }
  return undefined;
}
