// Tries many inputs on one tool, and turns each new fault into a finding with the smallest input that shows it.
import type { FuzzFinding, FuzzRule, ToolTally } from '../../shared/fuzz.ts';
import type { Listed } from '../protocol/session.ts';
import { type VariedInput, VariedInputs } from '../trials/varied-inputs.ts';
import type { Fault, Judge } from './judge.ts';
import { shrink } from './shrinking.ts';
import type { Outcome, Subject } from './subject.ts';

/** How long a server gets to crash after its reply, in ms. */
const AFTERMATH = 50;
/** A step costs a whole time limit for a hang, and a restart for a crash. */
const SHRINKING_STEPS: Partial<Record<FuzzRule, number>> = { hang: 12, crash: 50 };
const USUAL_STEPS = 500;
const MOST_FINDINGS = 20;
const MOST_RECENT = 256;
/** What each restart counts for, and how much of that a place in the input, and a tool, may cause. */
const COSTS: Partial<Record<Outcome['kind'], number>> = { crash: 1, hang: 4, busy: 4 };
/** An answer that progress kept alive past the time limit took as long as a hang. */
const SLOW_COST = 4;
const PLACE_ALLOWANCE = 4;
const TOOL_ALLOWANCE = 24;
/** A schema's own values go into the inputs, and a careless server has a real key among them. */
const OFFERS_TEXT = /"(default|examples?|const|enum)":["[{]/;

interface Setup {
  tool: Listed;
  subject: Subject;
  judge: Judge;
  onFinding: (finding: FuzzFinding) => void;
}

const endsServer = ({ rule }: Fault): boolean => rule === 'crash' || rule === 'hang';

export class ToolFuzzer {
  readonly tally: ToolTally;
  private readonly known = new Set<string>();
  private readonly found = new Set<string>();
  /** By place in the input. */
  private readonly costs = new Map<string, number>();
  private cost = 0;
  /** The inputs since the server last ended, of which any may be the cause of a late crash. */
  private recent: VariedInput[] = [];

  constructor(private readonly setup: Setup) {
    this.tally = { name: String(setup.tool.value.name), inputs: 0, accepted: 0, refused: 0, unjudged: 0 };
  }

  async run(seed: number, runs: number, onInput: () => void): Promise<void> {
    const { tally } = this;
    const { tool, subject, judge } = this.setup;
    const inputs = new VariedInputs(tool.exact().get('inputSchema'), seed);
    for (const input of inputs) {
      if (tally.inputs === runs) break;
      if (this.cost >= TOOL_ALLOWANCE) return void (tally.stoppedEarly = true);
      const sentAt = performance.now();
      const outcome = await subject.send(tool, input.json);
      const isSlow = performance.now() - sentAt > subject.timeout;
      const { unchecked } = judge;
      const faults = await judge.faultsOf(input.json, outcome);
      tally.inputs++;
      if (outcome.kind === 'accepted' || outcome.kind === 'refused') tally[outcome.kind]++;
      if (outcome.kind === 'busy' || judge.unchecked > unchecked) tally.unjudged++;
      if (this.recent.push(input) > MOST_RECENT) this.recent.shift();
      for (const fault of faults) await this.pursue(fault, input);
      if (this.charge(input, COSTS[outcome.kind] ?? (isSlow ? SLOW_COST : 0))) inputs.avoid(input);
      if (COSTS[outcome.kind]) this.recent = [];
      onInput();
    }
    const [last, crash] = [this.recent.at(-1), await subject.lateCrash(AFTERMATH)];
    if (last && crash) for (const fault of await judge.faultsOf(last.json, crash)) await this.pursue(fault, last);
  }

  /** Says whether what the input changed has cost enough. Only a single change can be blamed. */
  private charge({ changed }: VariedInput, cost: number): boolean {
    const [place, another] = changed;
    this.cost += cost;
    if (cost === 0 || another !== undefined) return false;
    if (place === undefined) return true;
    const total = (this.costs.get(place) ?? 0) + cost;
    this.costs.set(place, total);
    return total >= PLACE_ALLOWANCE;
  }

  /** One exit looks like another, so those are told apart by the place that was changed. */
  private isNew(fault: Fault, { changed }: VariedInput): boolean {
    const keys = endsServer(fault) && changed.length > 0 ? changed.map((at) => `${fault.key} ${at}`) : [fault.key];
    if (this.found.size >= MOST_FINDINGS || keys.some((key) => this.known.has(key))) return false;
    for (const key of keys) this.known.add(key);
    return true;
  }

  /** A server that crashes after a reply does so during a later call. Halving finds the cause. */
  private async causeOfLateCrash(): Promise<string | undefined> {
    const { subject, tool } = this.setup;
    const crashes = async (inputs: VariedInput[]): Promise<boolean> => {
      for (const { json } of inputs) if ((await subject.send(tool, json)).kind === 'crash') return true;
      return (await subject.lateCrash(AFTERMATH)) !== undefined;
    };
    // The repeat that was just sent may be about to crash it.
    await subject.lateCrash(AFTERMATH);
    let suspects = this.recent;
    while (suspects.length > 1) {
      const first = suspects.slice(0, suspects.length >> 1);
      suspects = (await crashes(first)) ? first : suspects.slice(first.length);
    }
    return suspects[0]?.json;
  }

  private async pursue(fault: Fault, input: VariedInput): Promise<void> {
    if (!this.isNew(fault, input)) return;
    const { subject, tool, judge } = this.setup;
    const finding: { fault: Fault; json: string; repeats?: boolean } = { fault, json: input.json };
    let lingers = false;
    const fails = async (json: string): Promise<boolean> => {
      const outcome = await subject.send(tool, json);
      const late = lingers ? await subject.lateCrash(AFTERMATH) : undefined;
      const same = (await judge.faultsOf(json, late ?? outcome)).find(({ key }) => key === fault.key);
      if (same) Object.assign(finding, { fault: same, json, repeats: true });
      finding.repeats ??= false;
      return same !== undefined;
    };
    try {
      if (!(await fails(input.json)) && fault.rule === 'crash') {
        lingers = true;
        await fails((await this.causeOfLateCrash()) ?? input.json);
      }
      if (!finding.repeats) return;
      // A valid input stays valid, or shrinking would drift to another fault.
      const { length: most } = await judge.violationsOf(finding.json);
      const stillFails = async (json: string): Promise<boolean> =>
        (await judge.violationsOf(json)).length <= most && fails(json);
      await shrink(finding.json, stillFails, SHRINKING_STEPS[fault.rule] ?? USUAL_STEPS);
    } finally {
      // Also when the server cannot be started again, or the user stops.
      this.report(finding.fault, finding.json, finding.repeats);
    }
  }

  private report({ rule, message, evidence }: Fault, toolArguments: string, repeats?: boolean): void {
    const identity = `${rule} ${toolArguments}`;
    // One slow reply may be the machine's doing.
    if (rule === 'hang' && !repeats) this.tally.unjudged++;
    else if (!this.found.has(identity)) {
      this.found.add(identity);
      const madeUp = !OFFERS_TEXT.test(JSON.stringify(this.setup.tool.value.inputSchema ?? {}));
      this.setup.onFinding({ rule, tool: this.tally.name, toolArguments, message, evidence, repeats, madeUp });
    }
  }
}
