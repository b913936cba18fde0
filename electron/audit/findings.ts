// Collects an audit's findings, one for each fact however often it is seen, and words them.
import type { AuditFinding, Rule, VariableRead } from '../../shared/audit.ts';
import { fewOf } from '../../shared/audit-verdict.ts';
import type { Leak, Sighting } from '../../shared/entries.ts';
import { isChosen, type Variable } from '../../shared/environment.ts';
import { fileOf, namesFile } from '../../shared/sandbox-policy.ts';
import type { LaunchPlan } from '../connections/launch-plan.ts';
import { mapProfileTexts } from '../storage/profile-texts.ts';
import type { Staged } from './decoys.ts';

const MOST_OF_A_RULE = 500;
const MOST_PLACES = 3;

export interface Fact extends Omit<AuditFinding, 'id' | 'message' | 'variable'> {
  variable?: string | null;
  /** Tells it from other facts of its rule and variable, here and in a baseline. */
  detail?: string;
  /** A sentence without its full stop, to which the encodings and the steps are added. */
  says: string;
}

interface Tally {
  fact: Fact;
  count: number;
  steps: Set<string>;
  /** The steps again, by the place in the code. A fact that has no place has one entry. */
  places: Map<string, Set<string>>;
  encodings: Set<string>;
  /** How the secret was obtained and carried, each time that it was seen. */
  ways: Record<'obtained' | 'carried', Set<string>>;
}

/** Commas join what is true at once, as in `base64, gzip`. */
function anyOf(ways: Set<string>): string | undefined {
  return ways.size > 1 ? [...ways].map((way) => way.replaceAll(', ', ' + ')).join(' or ') : [...ways][0];
}

function spelled(encodings: Iterable<string>): string {
  const all = [...encodings];
  return all.some((encoding) => encoding !== 'plain') ? ` (${all.join(', ')})` : '';
}

/** It follows a fact's `says`, which names the first place. */
function whenAndWhere(places: Tally['places']): string {
  const told = [...places]
    .slice(0, MOST_PLACES)
    .map(([place, steps], index) => `${index > 0 ? `; at ${place}` : ''}, during ${fewOf([...steps])}`);
  return told.join('') + (places.size > MOST_PLACES ? `; and at ${places.size - MOST_PLACES} more` : '');
}

export class Findings {
  /** Each secret that got out, by the words that say how. */
  readonly escapes = new Map<string, string>();
  /** The names of what the user wrote for this server: variables, arguments, headers. */
  readonly chosen: Set<string>;
  private readonly found = new Map<string, Tally>();
  private readonly counts = new Map<Rule, number>();

  constructor(private readonly staged: Staged) {
    this.chosen = new Set(staged.chosen);
  }

  get all(): AuditFinding[] {
    return Array.from(this.found, ([id, { fact, count, steps, places, encodings, ways }]) => {
      const { says, detail: _detail, variable = null, ...facts } = fact;
      return {
        id,
        ...facts,
        obtained: anyOf(ways.obtained),
        carried: anyOf(ways.carried),
        variable,
        message: `${says}${spelled(encodings)}${whenAndWhere(places)}.`,
        steps: [...steps],
        count,
      };
    });
  }

  /** Gives the fact back if it is new, so that the caller can add what is costly to find. */
  add(fact: Fact): Fact | undefined {
    const { rule, variable, detail, during, encoding, says } = fact;
    const id = [rule, variable, detail].filter(Boolean).join(':');
    const known = this.found.get(id);
    const others = this.counts.get(rule) ?? 0;
    if (!known && others === MOST_OF_A_RULE) {
      this.noteGap('findings', `There are more than ${MOST_OF_A_RULE} findings of one rule, and the rest are left out`);
      return undefined;
    }
    const tally: Tally = known ?? {
      fact,
      count: 0,
      steps: new Set(),
      places: new Map(),
      encodings: new Set(),
      ways: { obtained: new Set(), carried: new Set() },
    };
    if (!known && (rule === 'read' || rule === 'file-read')) this.markEscapesBefore(fact);
    this.found.set(id, tally);
    if (!known) this.counts.set(rule, others + 1);
    tally.count++;
    if (during) {
      const place = fact.file ? `${fact.file}:${fact.line}` : '';
      tally.steps.add(during);
      tally.places.set(place, (tally.places.get(place) ?? new Set<string>()).add(during));
    }
    // A lookup has no port, and the request that follows it has.
    if (tally.fact.destination === tally.fact.host && fact.destination) tally.fact.destination = fact.destination;
    if (fact.obtained) tally.ways.obtained.add(fact.obtained);
    if (fact.carried) tally.ways.carried.add(fact.carried);
    if (encoding) tally.encodings.add(encoding);
    if (fact.left && !tally.fact.left) Object.assign(tally.fact, { left: true, says });
    if (tally.fact.tried && !fact.tried) Object.assign(tally.fact, { tried: undefined, says });
    if (variable && encoding) this.escapes.set(`${says}${spelled([encoding])}`, variable);
    return known ? undefined : fact;
  }

  /** What the launch gives away before the server has done anything. Under the worst case that is the audit's own doing. */
  notePolicy(plan: LaunchPlan, variables: Variable[], worstCase: boolean): void {
    for (const { name, origin, secret, secretKind, risk } of variables.filter(({ passed }) => passed)) {
      const level = worstCase || isChosen(origin) ? 'note' : 'warning';
      const isAssumed = worstCase && !isChosen(origin);
      const reaches = isAssumed
        ? 'would reach the server from a host that passes every variable, as this audit assumed'
        : 'reaches the server';
      const says = `${name} (${secretKind}) ${isAssumed ? reaches : 'would reach the server, though you did not choose it'}. It got a decoy`;
      if (secret && !this.chosen.has(name)) this.add({ rule: 'exposed', variable: name, level, says });
      if (risk) this.add({ rule: risk.kind, variable: name, level, says: `${name} ${reaches}: ${risk.label}` });
    }
    mapProfileTexts(plan.profile, ({ field, transport, text, judge }) => {
      const { name, findings } = judge();
      if (transport !== plan.profile.transport || findings.length === 0) return text;
      this.chosen.add(name);
      const place =
        field === 'arguments'
          ? 'an argument, which any process on this machine can read'
          : field === 'endpoint' && 'the URL, which logs and proxies record';
      // One that has no name of its own goes by its place.
      const secret = name === 'argument' || name === 'endpoint' ? 'A secret' : `The secret ${name}`;
      if (place) this.add({ rule: 'argument', variable: name, level: 'warning', says: `${secret} is in ${place}` });
      return text;
    });
  }

  noteLeak(leak: Leak, during: string): Fact | undefined {
    const { variable, where, encoding, entry } = leak;
    if (this.staged.inCalls.has(variable) && !leak.isLogged) return undefined;
    const says = `${this.subject(leak)} appeared in ${where}`;
    return this.add({ rule: 'leaked', variable, detail: where, level: 'error', says, where, encoding, during, entry });
  }

  noteRead({ variable, present, by, file, line, during }: VariableRead): Fact | undefined {
    if (by !== 'server' || !present) return undefined;
    const place = { file, line, during };
    if (variable === null)
      return this.add({
        rule: 'copied',
        level: 'note',
        says: `The whole environment was copied at ${file}:${line}`,
        ...place,
      });
    if (!this.staged.variables.some(({ name, secret }) => secret && name === variable)) return undefined;
    const level = this.chosen.has(variable) ? 'note' : 'warning';
    return this.add({ rule: 'read', variable, level, says: `${variable} was read at ${file}:${line}`, ...place });
  }

  noteFailedCall(name: string, failure: string, entry: number | undefined): void {
    const says = `The call of ${name} failed, so it may not have run its usual course. ${failure.replace(/\.$/, '')}`;
    this.add({ rule: 'call-failed', detail: name, where: name, level: 'warning', says, entry });
  }

  noteGap(watcher: string, reason: string, slight = false): void {
    this.add({
      rule: 'not-watched',
      detail: slight ? `some ${watcher}` : watcher,
      where: watcher,
      level: slight ? 'note' : 'warning',
      says: reason.replace(/\.$/, ''),
    });
  }

  subject({ variable, decoy }: Sighting): string {
    if (decoy) return `The decoy of ${variable}`;
    if (namesFile({ name: variable })) return `The real ${variable}`;
    const wasSwapped = this.staged.swaps.some(({ name }) => name === variable);
    return wasSwapped ? `The real ${variable}, which the server must have found elsewhere,` : variable;
  }

  /** Within one step the order is not known, since reads of variables have no time. */
  private markEscapesBefore(read: Fact): void {
    for (const { fact } of this.found.values())
      if (fact.encoding && fileOf(fact.variable ?? '') === read.variable && fact.during !== read.during)
        fact.beforeRead = true;
  }
}
