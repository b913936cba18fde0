import { createHash } from 'node:crypto';
import type { CheckRule } from '../../shared/check-rules.ts';
import { type CheckFinding, showHidden } from '../../shared/checks.ts';
import { messageOf } from '../../shared/failure.ts';
import { clip, oneLine } from '../../shared/format.ts';
import { byGravity } from '../../shared/reports.ts';

const MOST_OF_A_RULE = 200;

export interface Fault {
  rule: CheckRule;
  level: CheckFinding['level'];
  where: string;
  message: string;
  /** Tells it from other faults of its rule in the same place, where the message varies from time to time. */
  kind?: string;
  entry?: number;
}

/** A check that trips over its input says so, and the others go on. */
export function uncheckedFault(where: string, error: unknown): Fault {
  return { rule: 'unchecked', level: 'warning', where, message: `It could not be checked: ${messageOf(error)}.` };
}

/** Gathers faults. One that repeats is counted, so a flood of them takes no more room than one. */
export class Findings {
  omitted = 0;
  private readonly found = new Map<string, CheckFinding>();
  private readonly counts = new Map<CheckRule, number>();

  add({ rule, level, where, message, kind = message, entry }: Fault): string {
    const key = `${rule}:${clip(where, 300)}:${clip(kind, 300)}`;
    const known = this.found.get(key);
    const count = this.counts.get(rule) ?? 0;
    if (known) known.count++;
    else if (count === MOST_OF_A_RULE) this.omitted++;
    else {
      const shown = (text: string, length: number): string => showHidden(oneLine(clip(text, length)));
      this.counts.set(rule, count + 1);
      // A digest, since what tells findings apart may be text that is masked before it is shown.
      const id = `${rule}:${createHash('sha256').update(key).digest('hex').slice(0, 16)}`;
      this.found.set(key, { id, rule, level, where: shown(where, 200), message: shown(message, 600), count: 1, entry });
    }
    return key;
  }

  /** Takes back one occurrence, by what `add` returned. */
  retract(key: string): void {
    const known = this.found.get(key);
    if (known && --known.count === 0) this.found.delete(key);
  }

  /** The gravest first. */
  static merge(...parts: Findings[]): { findings: CheckFinding[]; omitted: number } {
    return {
      findings: parts.flatMap(({ found }) => [...found.values()]).toSorted(byGravity),
      omitted: parts.reduce((sum, { omitted }) => sum + omitted, 0),
    };
  }
}
