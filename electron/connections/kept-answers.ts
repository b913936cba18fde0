// What the server's questions were answered with during each call, so that a saved call can answer them again.
import { compactJson, JsonNode } from '../../shared/json.ts';
import type { Question } from '../../shared/questions.ts';
import { answerFor } from '../protocol/given-answers.ts';

const MOST_CALLS = 200;

function keyOf(method: string, params = '{}'): string {
  const node = JsonNode.of(params);
  const subject = node.get('name') ?? node.get('uri');
  return JSON.stringify([method, subject?.string, compactJson(node.get('arguments')?.raw ?? '{}')]);
}

export class KeptAnswers {
  private readonly underWay = new Set<string[]>();
  private readonly byCall = new Map<string, string[]>();

  /** Those of the latest such call, as JSON with real values. */
  of(method: string, params: string): string[] {
    return this.byCall.get(keyOf(method, params)) ?? [];
  }

  async during<Outcome>(method: string, params: string | undefined, send: () => Promise<Outcome>): Promise<Outcome> {
    const answers: string[] = [];
    this.underWay.add(answers);
    try {
      return await send();
    } finally {
      this.underWay.delete(answers);
      if (this.byCall.size > 0) this.byCall.delete(keyOf(method, params));
      if (answers.length > 0) this.byCall.set(keyOf(method, params), answers);
      for (const oldest of [...this.byCall.keys()].slice(0, -MOST_CALLS)) this.byCall.delete(oldest);
    }
  }

  /** A question does not say which call it is for, so it counts for the newest. */
  async note(question: Question, ask: () => Promise<string>): Promise<string> {
    const answers = [...this.underWay].at(-1) ?? [];
    const place = answers.push(answerFor(question)) - 1;
    const result = await ask();
    answers[place] = answerFor(question, result);
    return result;
  }
}
