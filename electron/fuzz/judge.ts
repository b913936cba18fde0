// Says whether what became of an input is a fault of the tool.
import { describeViolation, type Validation, type Violation } from '../../shared/checks.ts';
import type { FuzzRule } from '../../shared/fuzz.ts';
import { JsonNode } from '../../shared/json.ts';
import { Shape } from '../../shared/schema/shape.ts';
import type { Jobs } from '../checks/jobs.ts';
import type { Reply } from '../protocol/peer.ts';
import type { Listed } from '../protocol/session.ts';
import { asTolerated } from './leniency.ts';
import type { Outcome } from './subject.ts';

/** Languages disagree on the length of a text that has one of these. */
const TWO_UNITS = /[\u{10000}-\u{10ffff}]/u;

export interface Fault {
  rule: FuzzRule;
  /** Two faults with the same key are taken for one. */
  key: string;
  message: string;
  evidence?: string;
}

/** A `format` is only an annotation. */
const binding = ({ violations }: Validation): Violation[] => violations.filter(({ soft }) => !soft);

function faultOf(rule: FuzzRule, { at, message }: Violation, sentence: string): Fault {
  // Which item of a list it is, and which wrong type it has, makes no new fault.
  return { rule, key: `${rule} ${at.replace(/\/\d+/g, '/0')} ${message.replace(/, not \w+$/, '')}`, message: sentence };
}

export class Judge {
  /** How many values the validator gave up on. */
  unchecked = 0;
  private readonly shape: Shape;
  private readonly inputSchema: string;
  private readonly outputSchema: string | undefined;

  constructor(
    tool: Listed,
    private readonly validate: Jobs['validate'],
    private readonly revision: string | undefined,
  ) {
    const schema = tool.exact().get('inputSchema');
    this.shape = Shape.ofArguments(schema);
    this.inputSchema = schema?.raw ?? '{}';
    this.outputSchema = tool.exact().get('outputSchema')?.raw;
  }

  async violationsOf(json: string): Promise<Violation[]> {
    return binding(await this.validate({ schema: this.inputSchema, json, revision: this.revision }));
  }

  async faultsOf(json: string, outcome: Outcome): Promise<Fault[]> {
    if ('message' in outcome) {
      const { kind, message, evidence } = outcome;
      return [{ rule: kind, key: `${kind} ${message}`, message, evidence }];
    }
    if (outcome.kind !== 'accepted') return [];
    const wronglyAccepted = await this.inputFaults(json);
    // A wrong result of a wrong input is the same fault.
    return wronglyAccepted.length > 0 ? wronglyAccepted : this.outputFaults(outcome.reply);
  }

  private async inputFaults(json: string): Promise<Fault[]> {
    if ((await this.violationsOf(json)).length === 0) return [];
    const violations = await this.violationsOf(asTolerated(JsonNode.of(json), this.shape));
    return violations
      .filter(({ message }) => !(message.includes('length') && TWO_UNITS.test(json)))
      .map((violation) =>
        faultOf('accepts-invalid', violation, `It was accepted, though ${describeViolation('input', violation)}.`),
      );
  }

  private async outputFaults({ result }: Reply): Promise<Fault[]> {
    const { outputSchema: schema, revision } = this;
    if (schema === undefined) return [];
    const json = JSON.stringify({ structuredContent: result.structuredContent });
    const validation = await this.validate({ schema, json, isResult: true, revision });
    if (validation.unchecked) this.unchecked++;
    return binding(validation)
      .slice(0, 1)
      .map((violation) => faultOf('output-schema', violation, `${describeViolation('structuredContent', violation)}.`));
  }
}
