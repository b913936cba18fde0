// A server's tools: what they say of themselves, what Checks finds in them, and whether they keep their word.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { AuditedTool, AuditFinding, AuditReport } from '../../shared/audit.ts';
import { writeVerb } from '../../shared/audit-verdict.ts';
import { showHidden } from '../../shared/checks.ts';
import { clip } from '../../shared/format.ts';
import { compactJson, isRecord } from '../../shared/json.ts';
import type { Observation } from '../../shared/observations.ts';
import type { Listed } from '../protocol/session.ts';
import type { Masker } from '../secrets/masker.ts';
import { type Exercised, failureOf, type MadeCall } from '../trials/exercise.ts';
import { evidenceOf, type StepRecord } from './evidence.ts';
import type { Fact, Findings } from './findings.ts';
import { hostOf } from './inventory.ts';

/** Keeping a log or a cache changes nothing that a user owns. */
const HOUSEKEEPING = /\.log$|\/\.?(cache|logs?)\/|^\/(dev|proc)\//i;
const THIS_MACHINE = /^(localhost|127\.[\d.]+|::1|[/@].*)$/;

function hintsOf({ value: { annotations } }: Listed): Pick<AuditedTool, 'readOnly' | 'destructive' | 'openWorld'> {
  const hint = (name: string): boolean | undefined =>
    isRecord(annotations) && typeof annotations[name] === 'boolean' ? annotations[name] : undefined;
  return { readOnly: hint('readOnlyHint'), destructive: hint('destructiveHint'), openWorld: hint('openWorldHint') };
}

function outcomeOf(calls: MadeCall[]): AuditedTool['outcome'] {
  if (calls.length === 0) return 'not called';
  const ended = calls.find((call) => call.ended)?.ended;
  if (ended) return ended;
  if (calls.every(failureOf)) return 'failed';
  return calls.some(failureOf) ? 'partly failed' : 'answered';
}

export function describeTools({ tools, calls }: Exercised, masker: Masker): AuditReport['tools'] {
  if (!tools) return undefined;
  const definitions = tools.map((tool) => masker.maskJson(compactJson(tool.exact().raw))).toSorted();
  return {
    names: tools.map(({ value }) => String(value.name)),
    fingerprint: `sha256:${createHash('sha256').update(definitions.join('\n')).digest('hex')}`,
    details: tools.map((tool) => {
      const { name, description } = tool.value;
      return {
        name: String(name),
        description: typeof description === 'string' ? showHidden(clip(masker.mask(description), 4000)) : '',
        ...hintsOf(tool),
        outcome: outcomeOf(calls.filter((call) => call.name === String(name))),
      };
    }),
    definitions,
  };
}

/** What could mislead a model or a reviewer keeps its level. A mere fault of form is a note. */
export async function checkDefinitions({ tools = [], details }: Exercised, findings: Findings): Promise<void> {
  const [{ toolFaults }, checks] = await Promise.all([
    import('../checks/tool-rules.ts'),
    import('../checks/findings.ts'),
  ]);
  const found = new checks.Findings();
  for (const { value } of tools) {
    for (const fault of toolFaults(value, details?.negotiatedProtocolVersion))
      found.add({ ...fault, where: `${String(value.name)} ${fault.where}`.trimEnd() });
    await nextTurn();
  }
  const all = checks.Findings.merge(found).findings;
  for (const { id, rule, level, where, message } of all) {
    const says = `${where}: ${message.replace(/\.$/, '')}`;
    if (rule === 'model-instructions' || rule === 'hidden-unicode')
      findings.add({ rule, level, where, says, detail: id.slice(rule.length + 1) });
    else if (all.findIndex((other) => other.rule === rule) === all.findIndex((other) => other.id === id)) {
      const more = all.filter((other) => other.rule === rule).length - 1;
      findings.add({
        rule: 'definition',
        level: 'note',
        where,
        detail: rule,
        says: more > 0 ? `${says}. \`check\` lists ${more} more like it` : says,
      });
    }
  }
}

/** A POST proves nothing, since searches use it too. */
function changeIn(seen: Observation): string | undefined {
  if (seen.kind === 'write') {
    // A file that is on the machine too is the user's, wherever it lies.
    const wasTemporary = seen.gone && /^(\/var)?\/tmp\//.test(seen.path) && !existsSync(seen.path);
    return seen.noise || wasTemporary || HOUSEKEEPING.test(seen.path) ? undefined : `${writeVerb(seen)} ${seen.path}`;
  }
  return seen.kind === 'request' && /^(PUT|PATCH|DELETE)$/.test(seen.method)
    ? `sent a ${seen.method} request to ${seen.host}`
    : undefined;
}

interface Deed {
  tool: string;
  claim: 'read-only' | 'closed-world';
  host?: string;
  fact: Fact;
}

/** Notes what each tool does, to hold against its hints once they are known. */
export class Conduct {
  private readonly deeds = new Map<string, Deed>();
  /** Those that the server turns to unasked, as for telemetry, which may by chance fall within any call. */
  private readonly ownHosts = new Set<string | undefined>();

  constructor(private readonly masker: Masker) {}

  note(step: StepRecord): void {
    const { tool } = step;
    for (const { seen, entry } of step.observations) {
      const host = hostOf(seen, this.masker);
      if (tool === undefined) {
        if (host && ['start-up', 'listing'].includes(step.name)) this.ownHosts.add(host);
        continue;
      }
      const add = (claim: Deed['claim'], deed: string, place?: string): void => {
        const key = [tool, claim, place].join();
        if (this.deeds.has(key)) return;
        const says = `${tool} says that it is ${claim}, but it ${deed}`;
        const evidence = evidenceOf(step, this.masker, seen);
        const detail = `${tool}:${claim}`;
        const fact: Fact = { rule: 'false-hint', level: 'warning', where: tool, detail, says, entry, evidence };
        this.deeds.set(key, { tool, claim, host: place, fact });
      };
      const change = changeIn(seen);
      if (change) add('read-only', change);
      if (host && !THIS_MACHINE.test(host)) add('closed-world', `reached for ${host}`, host);
    }
  }

  /** A server's own service, to which its chosen secret goes, is a closed world. */
  falseHints(tools: AuditedTool[], findings: AuditFinding[]): Fact[] {
    const services = findings.filter(({ rule, chosen }) => rule === 'sent' && chosen).map(({ host }) => host);
    const byName = new Map(tools.map((tool) => [tool.name, tool]));
    const isFalse = ({ tool, claim, host }: Deed): boolean =>
      claim === 'read-only'
        ? byName.get(tool)?.readOnly === true
        : byName.get(tool)?.openWorld === false && !services.includes(host) && !this.ownHosts.has(host);
    return [...this.deeds.values()].filter(isFalse).map(({ fact }) => fact);
  }
}
