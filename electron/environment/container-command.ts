// Reads a `docker run` or `podman run` command line, as far as it bears on variables.

export type Option = [name: string, value: string];

export interface ContainerRun {
  engine: 'docker' | 'podman';
  image: string;
  /** Those before `run` too. A short one goes by its letter, and a bare switch has the value `true`. */
  options: Option[];
}

// Every other option takes a value.
const GLOBAL_SWITCHES = /^(D|debug|tls|tlsverify|r|remote|noout|syslog|transient-store)$/;
const RUN_SWITCHES =
  /^([ditPq]|detach|disable-content-trust|env-host|help|http-proxy|init|interactive|no-(healthcheck|hostname|hosts)|oom-kill-disable|passwd|privileged|publish-all|quiet|read-only(-tmpfs)?|replace|rmi?|rootfs|sig-proxy|tls-verify|tty|unsetenv-all|use-api-socket)$/;

export const programOf = (word = ''): string => word.replace(/.*[\\/]|\.(exe|cmd|bat)$/gi, '').toLowerCase();

/** `-ie NAME`, `-ieNAME` and `-e=NAME` all give `e` the value NAME. */
function shortOptions(letters: string, switches: RegExp, next: () => string): Option[] {
  const options: Option[] = [];
  for (let at = 0; at < letters.length; at++) {
    const [name, rest] = [letters.charAt(at), letters.slice(at + 1)];
    if (rest.startsWith('=')) return [...options, [name, rest.slice(1)]];
    if (!switches.test(name)) return [...options, [name, rest || next()]];
    options.push([name, 'true']);
  }
  return options;
}

/** Collects options up to the first word that is none, and gives that word. */
function readOptions(next: () => string, switches: RegExp, options: Option[]): string {
  for (let word = next(); ; word = next()) {
    if (word === '--') return next();
    if (!word.startsWith('-')) return word;
    const [name = '', value] = word.slice(2).split(/=(.*)/s);
    if (word.startsWith('--')) options.push([name, value ?? (switches.test(name) ? 'true' : next())]);
    else for (const option of shortOptions(word.slice(1), switches, next)) options.push(option);
  }
}

export function containerRun(words: string[]): ContainerRun | undefined {
  let at = programOf(words[0]) === 'cmd' ? words.findIndex((word) => /^\/c$/i.test(word)) + 1 : 0;
  const next = (): string => words[at++] ?? '';
  const engine = programOf(next());
  if (engine !== 'docker' && engine !== 'podman') return undefined;
  const options: Option[] = [];
  let verb = readOptions(next, GLOBAL_SWITCHES, options);
  if (verb === 'container') verb = readOptions(next, GLOBAL_SWITCHES, options);
  return verb === 'run' ? { engine, image: readOptions(next, RUN_SWITCHES, options), options } : undefined;
}
