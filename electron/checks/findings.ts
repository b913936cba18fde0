import type { CheckRule } from '../../shared/check-rules.ts';
import { type CheckFinding, showHidden } from '../../shared/checks.ts';
import { clip, oneLine } from '../../shared/format.ts';

const MOST_OF_A_RULE = 200;
const LEVELS = ['error', 'warning', 'note'];

export interface Fault {
  rule: CheckRule;
  level: CheckFinding['level'];
  where: string;
  message: string;
  /** Tells it from other faults of its rule in the same place, where the message varies from time to time. */
  kind?: string;
  entry?: number;
}

/** Gathers faults. One that repeats is counted, so a flood of them takes no more room than one. */
export class Findings {
  omitted = 0;
  private readonly found = new Map<string, CheckFinding>();
  private readonly counts = new Map<CheckRule, number>();

  add({ rule, level, where, message, kind = message, entry }: Fault): string {
    const id = `${rule}:${clip(where, 300)}:${clip(kind, 300)}`;
    const known = this.found.get(id);
    const count = this.counts.get(rule) ?? 0;
    if (known) known.count++;
    else if (count === MOST_OF_A_RULE) this.omitted++;
    else {
      const shown = (text: string, length: number): string => showHidden(oneLine(clip(text, length)));
      this.counts.set(rule, count + 1);
      this.found.set(id, { id, rule, level, where: shown(where, 200), message: shown(message, 600), count: 1, entry });
    }
    return id;
  }

  /** Takes back one occurrence. */
  retract(id: string): void {
    const known = this.found.get(id);
    if (known && --known.count === 0) this.found.delete(id);
  }

  /** The gravest first. */
  static merge(...parts: Findings[]): { findings: CheckFinding[]; omitted: number } {
    return {
      findings: parts
        .flatMap(({ found }) => [...found.values()])
        .toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level)),
      omitted: parts.reduce((sum, { omitted }) => sum + omitted, 0),
    };
  }
}
