// Secrets that are typed into a script, and that only its rehearsals tell of: no server has named them here yet.
import { diffArrays } from 'diff';
import { MASKED, placeholderFor } from '../../shared/entries.ts';
import { namedValues, textOf } from '../../shared/json-values.ts';
import { JsonNode } from '../../shared/json.ts';
import type { Step, StepOutcome } from '../../shared/scripts.ts';
import type { NamedSecret } from '../secrets/secret-rules.ts';
import type { OpenRehearsal } from './open-rehearsal.ts';
import { isTypedOut, valuesNamed } from './script-plans.ts';

/** These placeholders stand for what is private, but no secret. */
const NO_SECRET = /^(hidden|user|home|path|cut|unreadable)(\.\d+)?$/;

const wordsOf = (text: string): string[] => text.split(/(?<=\s)/);

/** What `written` has in the place of each placeholder of `recorded`. */
function behindPlaceholders(written: string, recorded: string, member: string): NamedSecret[] {
  // A reference was recorded as its value, so the texts differ there too.
  const changes = written.includes('${') && diffArrays(wordsOf(written), wordsOf(recorded), { maxEditLength: 2000 });
  if (!changes) return behindEach(written, recorded, member);
  return changes.flatMap(({ removed, value }, index) => {
    const next = changes[index + 1];
    return removed && next?.added ? behindEach(value.join(''), next.value.join(''), member) : [];
  });
}

/** For texts that differ in nothing else. */
function behindEach(written: string, recorded: string, member: string): NamedSecret[] {
  const [start = '', ...rest] = recorded.split(MASKED);
  const found: NamedSecret[] = [];
  if (!written.startsWith(start)) return found;
  for (let index = 0, from = start.length; index < rest.length; index += 2) {
    const [name = '', after = ''] = rest.slice(index, index + 2);
    const to = index + 2 === rest.length ? written.length - after.length : written.indexOf(after, from + 1);
    if (to <= from || !written.startsWith(after, to)) break;
    if (!NO_SECRET.test(name)) found.push({ name, member, value: written.slice(from, to), role: 'quiet' });
    from = to + after.length;
  }
  return found;
}

/** Members are paired by position, since a key may be masked too. */
function secretsAt(written: JsonNode, recorded: JsonNode | undefined, member = ''): NamedSecret[] {
  if (!recorded?.raw.includes('[masked:')) return [];
  if (!written.isContainer) return behindPlaceholders(textOf(written) ?? '', recorded.string ?? '', member);
  const others = [...recorded.children()];
  return [...written.children()].flatMap((child, index) =>
    secretsAt(child, others[index], typeof child.key === 'string' ? child.key : member),
  );
}

/** A password is masked under the name of its argument. */
function passwordFieldsOf({ arguments: json }: StepOutcome): string[] {
  return namedValues(json).flatMap(({ name, node }) =>
    !NO_SECRET.test(name) && node.string?.replace(/\.\d+\]$/, ']') === placeholderFor(name) ? name : [],
  );
}

export function secretsMaskedIn(rehearsal: OpenRehearsal, steps: Step[]): NamedSecret[] {
  // A step that has been edited since has no outcome of its own, but its tool takes a password where it did.
  const fields = new Map<string, string[]>();
  for (const outcome of rehearsal.outcomes)
    fields.set(outcome.subject, [...new Set([...(fields.get(outcome.subject) ?? []), ...passwordFieldsOf(outcome)])]);
  return steps
    .flatMap(({ key, subject, arguments: json }) => {
      const outcome = rehearsal.stepFor(key, steps)?.outcome;
      return [
        ...behindPlaceholders(subject, outcome?.subject ?? '', ''),
        ...secretsAt(JsonNode.of(json), outcome && JsonNode.of(outcome.arguments)),
        ...valuesNamed(json, fields.get(subject)),
      ];
    })
    .filter(isTypedOut);
}
