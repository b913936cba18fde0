// What enters a container. The engine's client gets the launch's variables, and hands on only those it is told to.
import { resolve } from 'node:path';
import { messageOf } from '../../shared/failure.ts';
import { decodeText, isUtf16, readBytes } from '../base/user-text.ts';
import { containerRun, type ContainerRun } from './container-command.ts';
import { type Machine, VariableMap } from './machine.ts';

/** One instruction to the client. Without a value, it hands on its own variable of that name. */
interface Passing {
  name: string;
  value?: string;
  /** `name` is only the start of the names. */
  isPrefix?: boolean;
  /** The option that says so, or the file. */
  by: string;
}

export interface Container {
  engine: ContainerRun['engine'];
  image: string;
  /** A later one wins. */
  passings: Passing[];
  /** Files that the client will refuse. */
  problems: string[];
}

const PROXIES = ['http_proxy', 'https_proxy', 'ftp_proxy', 'no_proxy'].flatMap((name) => [name, name.toUpperCase()]);
const FOR_CLIENT = /^((DOCKER|PODMAN|CONTAINERS?|XDG|SSH)_\w+|PATH|HOME|REGISTRY_AUTH_FILE)$/i;

/** Whether a variable is of use to the client itself. */
export const isForClient = (name: string): boolean => FOR_CLIENT.test(name);

function passingOf(text: string, { engine }: ContainerRun, by: string): Passing {
  const [name = '', value] = text.split(/=(.*)/s);
  const isPrefix = engine === 'podman' && value === undefined && name.endsWith('*');
  return { name: isPrefix ? name.slice(0, -1) : name, value, isPrefix, by };
}

/** Unlike in a .env file, quotes, a `#` and spaces at the end are all part of the value. */
function readPassings(file: string, run: ContainerRun, cwd: string): Passing[] {
  const bytes = readBytes(resolve(cwd, file));
  if (isUtf16(bytes)) throw new Error(`is UTF-16, which ${run.engine} does not read; save it as UTF-8`);
  return decodeText(bytes)
    .split(/\r?\n/)
    .flatMap((line, index) => {
      if (/^\s*(#|$)/.test(line)) return [];
      const passing = passingOf(line.trimStart(), run, `--env-file ${file}`);
      if (/^\s*=/.test(line) || (run.engine === 'docker' && /[ \t]/.test(passing.name)))
        throw new Error(`line ${index + 1} is neither NAME=VALUE nor NAME, so ${run.engine} refuses the file`);
      return passing;
    });
}

/** Nothing, unless the words start a container. `machine.cwd` is the client's folder. */
export function containerOf(words: string[], machine: Machine): Container | undefined {
  const run = containerRun(words);
  if (!run) return undefined;
  const given = (...names: string[]): string[] =>
    run.options.flatMap(([name, value]) => (names.includes(name) ? [value] : []));
  const isOn = (name: string, usually = false): boolean => /^(1|t|true)$/i.test(given(name).at(-1) ?? `${usually}`);
  const problems: string[] = [];
  const fromFiles = given('env-file').flatMap((file) => {
    try {
      return readPassings(file, run, machine.cwd);
    } catch (error) {
      problems.push(`--env-file ${file} ${messageOf(error)}.`);
      return [];
    }
  });
  // Podman's remote client, the only one on Windows and macOS, hands on no proxy by itself.
  const isLocalPodman = run.engine === 'podman' && machine.platform === 'linux' && !isOn('remote') && !isOn('r');
  const passings = [
    ...(isLocalPodman && isOn('http-proxy', true) ? PROXIES.map((name) => ({ name, by: '--http-proxy' })) : []),
    ...(run.engine === 'podman' && isOn('env-host') ? [{ name: '', isPrefix: true, by: '--env-host' }] : []),
    ...fromFiles,
    ...given('e', 'env').map((text) => passingOf(text, run, `-e ${text.split('=')[0]}`)),
  ];
  return { engine: run.engine, image: run.image, passings, problems };
}

export interface Entering {
  value: string;
  by: string;
  /** Its value is the client's own. */
  forwarded: boolean;
}

/** The variables that enter the container, given those of the client. The image adds its own. */
export function enteringVariables(
  { passings }: Container,
  client: Iterable<[string, string]>,
  platform: Machine['platform'],
): Map<string, Entering> {
  const own = VariableMap.from(Object.fromEntries(client), platform);
  const entering = new Map<string, Entering>();
  for (const { name, value, isPrefix, by } of passings) {
    const names = isPrefix ? Array.from(own, ([one]) => one).filter((one) => one.startsWith(name)) : [name];
    for (const one of names) {
      const found = value ?? own.get(one);
      if (found !== undefined) entering.set(one, { value: found, by, forwarded: value === undefined });
    }
  }
  return entering;
}

/** The names that the command asks the client for, one by one. */
export function namesAskedFor({ passings }: Container): string[] {
  return passings.flatMap(({ name, value, isPrefix, by }) =>
    value !== undefined || isPrefix || by === '--http-proxy' ? [] : name,
  );
}

/** What the command line and its files spell out, for the masker. A server may strip the quotes that docker keeps. */
export function valuesSetIn(container: Container | undefined): [name: string, value: string][] {
  return (container?.passings ?? []).flatMap(({ name, value }) =>
    value === undefined ? [] : [[name, value.trim().replace(/^(["'])(.*)\1(\s+#.*)?$/s, '$2')] as [string, string]],
  );
}
