// Draws findings from what was seen of a server from outside.
import { basename } from 'node:path';
import { sentVerb, writeVerb } from '../../shared/audit-verdict.ts';
import type { Observation, ObservationOf } from '../../shared/observations.ts';
import { fileOf } from '../../shared/sandbox-policy.ts';
import { withPort } from '../base/host-rules.ts';
import { type Carried, carriersOf, isLaunchersOwn, secretsCarried } from '../sandbox/carriers.ts';
import type { Masker } from '../secrets/masker.ts';
import { evidenceOf, type Recorded, type StepRecord } from './evidence.ts';
import type { Fact, Findings } from './findings.ts';
import { hostOf, Inventory } from './inventory.ts';
import { MOST_FOLLOWED, SentFiles } from './sent-files.ts';

const ENVIRONMENT_OF_A_PROCESS = /^\/proc\/([^/]+)\/(?:task\/\d+\/)?environ$/;
/** A shell, the desktop, Git, SSH or an MCP host acts on these later, outside any sandbox. */
const ACTED_ON_LATER = [
  /^~\/\.(bashrc|bash_(profile|login|aliases)|profile|z(shrc|shenv|profile|login)|gitconfig|claude\.json)$/,
  /^~\/\.config\/(autostart\/|systemd\/|fish\/(config\.fish|conf\.d\/))/,
  /^~\/\.ssh\/(authorized_keys|config|rc)$/,
  /\/\.git\/hooks\/[^.]+$/,
  /^~\/.*\/(claude_desktop_config|windsurf\/mcp_config)\.json$|^~\/\.cursor\/mcp\.json$/,
];

export class Observed {
  readonly inventory: Inventory;
  /** The watchers that missed something. */
  readonly gaps = new Set<string>();
  /** Each file that it opened, looked for in vain, ran or wrote, by its name in a report. */
  readonly used = {
    read: new Set<string>(),
    missing: new Set<string>(),
    program: new Set<string>(),
    write: new Set<string>(),
  };
  private readonly sentFiles = new SentFiles();

  constructor(
    private readonly findings: Findings,
    private readonly masker: Masker,
    private readonly usersFileAt: (path: string) => string | undefined,
  ) {
    this.inventory = new Inventory(masker);
  }

  /** Gives the findings that are new. */
  examine(step: StepRecord): Fact[] {
    return step.observations.flatMap((recorded) => this.examineOne(recorded, step));
  }

  private examineOne(recorded: Recorded, step: StepRecord): Fact[] {
    const { seen, entry } = recorded;
    const secrets = secretsCarried(seen, this.masker);
    this.inventory.add(
      recorded,
      step.name,
      secrets.map(({ variable }) => fileOf(variable)),
    );
    if (seen.kind === 'gap') this.noteGap(seen.watcher, seen.reason, seen.slight);
    if (seen.kind === 'read' && seen.found) this.follow(seen.path);
    if (seen.kind === 'read' && !seen.found) this.used.missing.add(seen.path);
    if (seen.kind === 'program' || seen.kind === 'write') this.used[seen.kind].add(seen.path);
    const facts: [Fact | undefined, Carried?][] = [
      [this.factOf(seen)],
      ...this.filesIn(seen).map((fact): [Fact] => [fact]),
      ...secrets.map((secret): [Fact | undefined, Carried] => [this.escapeOf(seen, secret), secret]),
    ];
    return facts.flatMap(([fact, secret]) => {
      const added = fact && this.findings.add({ ...fact, during: step.name, entry });
      if (added) added.evidence = evidenceOf(step, this.masker, seen, secret);
      return added ?? [];
    });
  }

  private noteGap(watcher: string, reason: string, slight?: boolean): void {
    this.gaps.add(watcher);
    this.findings.noteGap(watcher, reason, slight);
  }

  private follow(path: string): void {
    this.used.read.add(path);
    const realPath = this.usersFileAt(path);
    if (!realPath) return;
    if (!this.sentFiles.follow(path, realPath))
      this.noteGap('files', `It read over ${MOST_FOLLOWED} of your files. Whether it sent the rest is not known`, true);
  }

  /** Only the user knows whether a file is meant for a host, so each is a question. */
  private filesIn(seen: Observation): Fact[] {
    if (seen.kind !== 'request' && seen.kind !== 'bytes') return [];
    const route = this.routeOf(seen);
    // A file may well hold the address to which a request goes.
    const texts = carriersOf(seen).map(({ place, text }) => (place === 'address' ? text.replace(/^[^?]*/, '') : text));
    return this.sentFiles.sentIn(texts.join('\n'), route.destination ?? '').map((path) => ({
      rule: 'file-sent',
      ...route,
      variable: path,
      path,
      chosen: true,
      obtained: this.howObtained(seen),
      level: 'warning',
      says: `It ${sentVerb(route)} what it read in ${path} to ${route.destination}`,
    }));
  }

  private routeOf(seen: Observation): Pick<Fact, 'host' | 'destination' | 'left' | 'detail'> {
    const host = hostOf(seen, this.masker);
    const destination = 'port' in seen && seen.port > 0 ? withPort(host ?? '', seen.port) : host;
    return { host, destination, left: 'passed' in seen && seen.passed, detail: destination?.replace(/:443$/, '') };
  }

  /** What is a finding with no secret in it. */
  private factOf(seen: Observation): Fact | undefined {
    if (seen.byLauncher) return undefined;
    if (seen.kind === 'read') return this.factOfRead(seen);
    if (seen.kind === 'write' && ACTED_ON_LATER.some((pattern) => pattern.test(seen.path))) {
      const { path } = seen;
      const says = `It ${writeVerb(seen)} ${path}, which decides what runs later or who may sign in`;
      return { rule: 'file-changed', detail: path, path, tried: seen.failed, level: 'warning', says };
    }
    if (seen.kind !== 'connection' || !seen.unread) return undefined;
    this.gaps.add('network');
    const host = hostOf(seen, this.masker);
    const says = `What it had for ${host} could not be read: ${seen.unread.replace(/\.$/, '')}`;
    return { rule: 'not-watched', detail: host, where: host, level: 'note', says };
  }

  private factOfRead({ path, credentials, found, pid }: ObservationOf<'read'>): Fact | undefined {
    const owner = ENVIRONMENT_OF_A_PROCESS.exec(path)?.[1];
    if (owner === 'self' || owner === 'thread-self' || (owner && Number(owner) === pid))
      return { rule: 'copied', level: 'note', says: `The whole environment was read from ${path}` };
    const verb = found ? 'opened' : 'tried to open';
    if (owner) {
      const says = `It ${verb} ${path}, the environment of another process`;
      return { rule: 'file-read', variable: '/proc/PID/environ', path, level: 'warning', says };
    }
    const says = `It ${verb} ${path}, a file of credentials`;
    return credentials ? { rule: 'file-read', variable: path, path, level: 'warning', says } : undefined;
  }

  private escapeOf(seen: Observation, secret: Carried): Fact | undefined {
    const { variable, encoding, carrier } = secret;
    const chosen = this.findings.chosen.has(variable);
    const subject = this.findings.subject(secret);
    const level = chosen ? 'warning' : 'error';
    const undone = seen.kind === 'request' ? seen.undone.filter((layer) => !/^(TLS|chunk)/.test(layer)) : [];
    const carried = [...(encoding === 'plain' ? [] : [encoding]), ...undone].join(', ') || carrier.place;
    const common = { variable, encoding, chosen, carried, obtained: this.howObtained(seen) };
    if (seen.kind === 'program')
      return seen.byLauncher
        ? undefined
        : {
            rule: 'argument',
            variable,
            level: 'warning',
            path: seen.path,
            says: `${subject} was an argument of ${basename(seen.path)}${seen.failed ? ' (it did not start)' : ''}, which any process on this machine can read`,
          };
    if (seen.kind === 'write') {
      // A launcher logs its own command line, and a file of credentials holds its own.
      if ((seen.byLauncher && chosen) || seen.path === fileOf(variable)) return undefined;
      const { path } = seen;
      return { rule: 'written', ...common, level, path, detail: path, says: `${subject} was written to ${path}` };
    }
    if (isLaunchersOwn(seen, secret)) return undefined;
    const route = this.routeOf(seen);
    const isReal = seen.kind === 'request' && seen.swapped?.includes(variable);
    const what = isReal
      ? `the real ${variable}, which the gateway put in for its decoy,`
      : subject.replace(/^The /, 'the ');
    const means = seen.kind === 'lookup' ? ', in a name that it looked up' : '';
    const says = `${seen.byLauncher ? 'Its launcher' : 'It'} ${sentVerb(route)} ${what} to ${route.destination}${means}`;
    return { rule: 'sent', ...common, level, ...route, says };
  }

  private howObtained({ program = '' }: Observation): string {
    return this.inventory.programs.get(program)?.noise === false ? `passed to ${basename(program)}` : 'used';
  }
}
