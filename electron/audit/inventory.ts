// The hosts, files and programs that a server used, each once.
import type { AuditedFile, AuditedHost, AuditedProgram } from '../../shared/audit.ts';
import { writeVerb } from '../../shared/audit-verdict.ts';
import { clip } from '../../shared/format.ts';
import type { Observation, ObservationOf } from '../../shared/observations.ts';
import type { Masker } from '../secrets/masker.ts';
import type { Recorded } from './evidence.ts';

/** A runtime opens thousands of its own files, of which a report needs only a sample. */
const MOST_NOISE = 200;
const MOST_LISTED = 2000;
const MOST_STEPS = 50;

type Item = AuditedHost | AuditedFile | AuditedProgram;

/** The host that an observation is about. A secret in a name differs in each run, so the name is cut after it. */
export function hostOf(seen: Observation, masker: Masker): string | undefined {
  const name = seen.kind === 'lookup' ? seen.name : 'host' in seen ? seen.host : undefined;
  if (name === undefined || name.startsWith('/')) return name;
  const labels = name.replace(/\.$/, '').split('.');
  const joined = labels.join('');
  const spans = [masker.find(joined) ?? [], masker.inLowerCase().find(joined.toLowerCase()) ?? []].flat();
  const end = Math.max(0, ...spans.map((span) => span.end));
  let length = 0;
  const rest = labels.filter((label) => (length += label.length) - label.length >= end);
  return (rest.length > 0 ? rest.join('.') : 'a DNS lookup').replace(/^\S+$/, (host) => host.toLowerCase());
}

function accessOf(seen: ObservationOf<'read' | 'write'>): AuditedFile['access'][number] {
  if (seen.kind === 'read') return seen.found ? 'read' : 'missing';
  const verb = writeVerb(seen);
  return verb === 'wrote' ? 'written' : verb;
}

export class Inventory {
  readonly hosts = new Map<string, AuditedHost>();
  readonly files = new Map<string, AuditedFile>();
  readonly programs = new Map<string, AuditedProgram>();
  /** Whether something that is not noise was left out. */
  overflowed = false;

  constructor(private readonly masker: Masker) {}

  add({ seen, entry }: Recorded, step: string, secrets: string[]): void {
    const noise = seen.byLauncher === true || ('noise' in seen && seen.noise);
    const touch = <Kept extends Item>(
      list: Map<string, Kept>,
      key: string,
      own: Omit<Kept, 'steps' | 'count' | 'noise'>,
    ): Kept => {
      const item = list.get(key) ?? ({ ...own, steps: [] as string[], count: 0, noise, entry } as Kept);
      if (list.size < (noise ? MOST_NOISE : MOST_LISTED)) list.set(key, item);
      else this.overflowed ||= !noise && !list.has(key);
      item.count++;
      item.noise &&= noise;
      item.entry ??= entry;
      if (item.steps.length < MOST_STEPS && !item.steps.includes(step)) item.steps.push(step);
      return item;
    };
    const host = hostOf(seen, this.masker);
    if (host !== undefined) {
      const port = 'port' in seen ? seen.port : 0;
      // Each port is a service with a row of its own. Lookups share that of the first.
      const [first = port] = this.hosts.get(host)?.ports ?? [];
      const key = port === 0 || port === first ? host : `${host} ${port}`;
      const item = touch(this.hosts, key, { host, ports: [], requests: 0, reached: false, secrets: [] });
      if (port > 0) item.ports = [port];
      if (seen.kind === 'request') item.requests++;
      if (seen.kind === 'request' && !noise) item.unanswered ??= this.whyUnanswered(seen);
      if (seen.kind === 'bytes') item.raw = true;
      item.reached ||= 'passed' in seen && seen.passed;
      item.secrets = [...new Set([...item.secrets, ...secrets])];
    } else if (seen.kind === 'program') {
      const words = seen.arguments.slice(0, 50).map((word) => clip(this.masker.mask(word), 300));
      const item = touch(this.programs, seen.path, { path: seen.path, arguments: words, failed: seen.failed });
      item.failed &&= seen.failed;
    } else if (seen.kind === 'read' || seen.kind === 'write') {
      const item = touch(this.files, seen.path, { path: seen.path, access: [], credentials: false });
      const access = accessOf(seen);
      if (!item.access.includes(access)) item.access.push(access);
      item.credentials ||= seen.kind === 'read' && seen.credentials;
    }
  }

  private whyUnanswered({ failure, passed, status }: ObservationOf<'request'>): string | undefined {
    if (failure) return clip(this.masker.mask(failure).trim().replace(/\.$/, ''), 200);
    return passed && status === undefined ? 'no reply had come when its step ended' : undefined;
  }
}
