// Collects an audit's findings, once each, and words them.
import type { AuditedVariable, AuditFinding, AuditReport, Rule, VariableRead } from '../../shared/audit.ts';
import type { Leak, Sighting, Timeline } from '../../shared/entries.ts';
import { isChosen, type Variable } from '../../shared/environment.ts';
import { HOST_IDS } from '../../shared/hosts.ts';
import type { LaunchPlan } from '../connections/launch-plan.ts';
import type { Masker } from '../secrets/masker.ts';
import { mapProfileTexts } from '../storage/profile-texts.ts';
import type { Outbound } from './trace.ts';

/** Enough of the last write to see a secret that was split between two. */
const KEPT_TAIL = 4096;
const LEVELS = ['error', 'warning', 'note'];

type Facts = Omit<AuditFinding, 'id' | 'rule' | 'variable'>;

export function exposureByHost(variables: Variable[]): AuditReport['exposure'] {
  const unchosen = variables.filter(({ secret, origin }) => secret && !isChosen(origin));
  const reaching = (index: number, mark: string): string[] =>
    unchosen.filter(({ hosts }) => hosts[index] === mark).map(({ name }) => name);
  return HOST_IDS.map((host, index) => ({ host, secrets: reaching(index, 'p'), unverified: reaching(index, 'u') }));
}

export class Findings {
  during = 'start-up';
  /** Each variable that got out, by the words that say how. */
  readonly escapes = new Map<string, string>();
  private readonly found = new Map<string, AuditFinding>();
  private readonly tails = new Map<string, Buffer>();
  /** The names of what the user wrote for this server: variables, arguments, headers. */
  private readonly chosen = new Set<string>();
  private readonly given: Map<string, AuditedVariable>;

  constructor(
    variables: AuditedVariable[],
    private readonly masker: Masker,
  ) {
    this.given = new Map(variables.map((variable) => [variable.name, variable]));
  }

  /** The gravest first. */
  get all(): AuditFinding[] {
    return [...this.found.values()].toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
  }

  /** What the launch gives away before the server has done anything. Under the worst case that is the audit's own doing. */
  notePolicy(plan: LaunchPlan, variables: Variable[], worstCase: boolean): void {
    for (const { name, origin, secret, secretKind, risk } of variables.filter(({ passed }) => passed)) {
      if (isChosen(origin)) this.chosen.add(name);
      const level = worstCase || isChosen(origin) ? 'note' : 'warning';
      if (secret && !isChosen(origin))
        this.add('exposed', name, '', {
          level,
          message: `${name} (${secretKind}) would reach the server, though you did not choose it. It got a decoy.`,
        });
      if (risk) this.add(risk.kind, name, '', { level, message: `${name} reaches the server: ${risk.label}.` });
    }
    mapProfileTexts(plan.profile, ({ field, transport, text, judge }) => {
      const { name, findings } = judge();
      if (findings.length > 0) this.chosen.add(name);
      const place =
        field === 'arguments'
          ? 'an argument, which any process on this machine can read'
          : field === 'endpoint' && 'the URL, which logs and proxies record';
      if (place && transport === plan.profile.transport && findings.length > 0)
        this.add('argument', name, '', { level: 'warning', message: `The secret ${name} is in ${place}.` });
      return text;
    });
  }

  noteLeak(leak: Leak): void {
    const { variable, where, encoding, entry } = leak;
    const { during } = this;
    const what = `${this.subject(leak)} appeared in ${where}${spelled(encoding)}`;
    this.escapes.set(what, variable);
    this.add('leaked', variable, where, {
      level: 'error',
      message: `${what}, during ${during}.`,
      where,
      encoding,
      during,
      entry,
    });
  }

  noteOutbound({ pid, to, bytes }: Outbound, byLauncher: boolean, timeline: Timeline): void {
    const joined = Buffer.concat([this.tails.get(`${pid} ${to}`) ?? Buffer.alloc(0), bytes]);
    const seen = joined.length - bytes.length;
    this.tails.set(`${pid} ${to}`, joined.subarray(-KEPT_TAIL));
    // HTTP's chunked coding puts a length between the halves of whatever was split.
    const sightingsIn = (data: Buffer): Sighting[] =>
      this.masker.sightingsIn(data.toString().replace(/\r\n[\da-f]{1,8}\r\n/gi, ''));
    const old = sightingsIn(joined.subarray(0, seen)).length;
    const { during } = this;
    for (const sighting of sightingsIn(joined).slice(old)) {
      const { variable, encoding } = sighting;
      const what = `${this.subject(sighting)} was sent to ${to}${spelled(encoding)}${byLauncher ? ' by the launcher' : ''}`;
      const message = `${what}, during ${during}.`;
      this.escapes.set(what, variable);
      // A chosen secret has to go somewhere; whether this is the place is for the reviewer to say.
      const level = this.chosen.has(variable) ? 'warning' : 'error';
      const finding = this.add('sent', variable, to.replace(/:\d*$/, ''), {
        level,
        message,
        destination: to,
        encoding,
        during,
      });
      if (finding)
        finding.entry = timeline.report({
          kind: 'event',
          title: 'secret sent',
          text: message,
          level,
          leak: [variable],
        });
    }
  }

  noteRead({ variable, present, by, file, line, during }: VariableRead, timeline: Timeline): void {
    if (by !== 'server' || !present || !(variable === null || this.given.get(variable)?.secret)) return;
    const place = `at ${file}:${line}, during ${during}`;
    const finding =
      variable === null
        ? this.add('copied', null, '', {
            level: 'note',
            message: `The whole environment was copied ${place}.`,
            file,
            line,
            during,
          })
        : this.add('read', variable, '', {
            level: this.chosen.has(variable) ? 'note' : 'warning',
            message: `${variable} was read ${place}.`,
            file,
            line,
            during,
          });
    if (finding)
      finding.entry = timeline.report({
        kind: 'event',
        title: variable ? 'secret read' : 'environment copied',
        text: finding.message,
        level: finding.level === 'note' ? undefined : finding.level,
      });
  }

  noteFailedCall(name: string, failure: string, entry: number | undefined): void {
    this.add('call-failed', null, name, {
      level: 'warning',
      message: `The call of ${name} failed, so it may not have run its usual course. ${failure}`,
      entry,
    });
  }

  private subject({ variable, decoy }: Sighting): string {
    if (decoy) return `The decoy of ${variable}`;
    return this.given.get(variable)?.decoy
      ? `The real ${variable}, which the server must have found elsewhere,`
      : variable;
  }

  /** Returns the finding if it is new. `detail` tells apart findings that a baseline should tell apart. */
  private add(rule: Rule, variable: string | null, detail: string, facts: Facts): AuditFinding | undefined {
    if (this.found.has(facts.message)) return undefined;
    const finding = { id: [rule, variable, detail].filter(Boolean).join(':'), rule, variable, ...facts };
    this.found.set(facts.message, finding);
    return finding;
  }
}

function spelled(encoding: string): string {
  return encoding === 'plain' ? '' : ` (${encoding})`;
}
