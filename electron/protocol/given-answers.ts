// Answers that were written before their questions came, as with --answer.
import { Failure } from '../../shared/failure.ts';
import { isRecord, JsonNode, jsonObject, jsonObjectProblem, tryParseJson } from '../../shared/json.ts';
import { accepted, type Question, sampledText } from '../../shared/questions.ts';
import { encodeTyped, fieldsOf } from '../../shared/tool-arguments.ts';
import type { Answerer } from './client-side.ts';
import { refusal, RPC } from './rpc-errors.ts';

/** Sampling has no result that says no. */
export function refused({ kind }: Question, action: 'decline' | 'cancel'): string {
  if (kind === 'sampling') throw refusal(RPC.rejectedByUser, 'The user rejected the sampling request.');
  return JSON.stringify({ action });
}

function formContent({ params }: Question, answer: string): string {
  if (answer.trimStart().startsWith('{')) {
    const problem = jsonObjectProblem(answer);
    if (problem) throw new Failure('input', `The answer ${problem}.`);
    return answer;
  }
  const fields = fieldsOf(params.get('requestedSchema'));
  const [field] = fields;
  if (!field || fields.length > 1)
    throw new Failure('input', 'This form needs a JSON object as its answer, or accept, decline or cancel.', {
      hint: `Its fields are: ${fields.map(({ name }) => name).join(', ') || 'none'}.`,
    });
  const { json, fault } = encodeTyped(field, answer);
  if (json === undefined) throw new Failure('input', `The answer for ${field.name} ${fault}.`);
  return jsonObject([[field.name, json]]);
}

/** The result that `answer` stands for: a word, a form's content, a model's text, or a whole sampling result. */
export function resultFor(question: Question, answer: string): string {
  if (answer === 'decline' || answer === 'cancel') return refused(question, answer);
  if (question.kind === 'sampling') {
    const whole = tryParseJson(answer);
    return isRecord(whole) && 'role' in whole && 'content' in whole ? answer : sampledText(answer);
  }
  if (answer === 'accept') return accepted(question);
  if (question.kind === 'form') return accepted(question, formContent(question, answer));
  throw new Failure('input', 'A request to visit a page is answered with accept, decline or cancel.');
}

/** The reverse of `resultFor`, as JSON. Without a result, the question was rejected. */
export function answerFor({ kind }: Question, result = '{"action":"decline"}'): string {
  const action = JsonNode.of(result).get('action');
  if (kind === 'sampling') return action?.raw ?? result;
  return JsonNode.of(result).get('content')?.raw ?? action?.raw ?? '"decline"';
}

/** Uses each answer once, in order. Questions after the last go to `otherwise`. */
export function givenAnswers(answers: readonly string[], otherwise: Answerer): Answerer {
  const left = [...answers];
  return async (question, signal) => {
    const answer = left.shift();
    return answer === undefined ? otherwise(question, signal) : resultFor(question, answer);
  };
}
